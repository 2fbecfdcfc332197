import arviz
import numpy as np
import pytest

from rbmcli.data.coding import Coding
from rbmcli.io.writers.traces import write_trace
from rbmcli.mcmc.diagnostics import Trace, split_r_hat


def test_arviz_opens_a_trace_and_finds_the_same_r_hat(tmp_path):
    random = np.random.default_rng(0)
    rows = (random.random((4, 30, 4)) < 0.3).astype(np.float32)
    trace = Trace(rows, random.normal(size=(4, 30)), range(100, 190, 3))
    write_trace(str(tmp_path / "trace.nc"), trace, Coding.spins(4))
    posterior = arviz.from_netcdf(tmp_path / "trace.nc").posterior
    assert posterior.units.dims == ("chain", "draw", "unit")
    assert posterior.draw.values.tolist() == list(trace.sweeps)
    np.testing.assert_array_equal(posterior.units, 2 * rows - 1)
    r_hat = arviz.rhat(posterior)
    assert float(r_hat.energy) == pytest.approx(split_r_hat(trace.energy))
    np.testing.assert_allclose(r_hat.units, split_r_hat(rows))
