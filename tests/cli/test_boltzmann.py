import json
import os
import sys

import numpy as np
import pytest
from scipy.sparse import csr_array

from rbmcli.api.evaluation import _input_has_data
from rbmcli.data.coding import Coding
from rbmcli.io.models import save_model
from rbmcli.mcmc.finite import audit
from rbmcli.models.pairwise.ising import Ising
from rbmcli.models.pairwise.model import PairwiseModel

CRITICAL = 1 / 0.4406867935
# Kaufman's log Z and energy a spin of the periodic square lattice, by its side.
KAUFMAN = {4: (15.52191546, -1.565624), 8: (60.14178079, -1.491589)}
PROPOSALS = [f"metropolis --proposal {name}" for name in ("single", "multiple", "informed")]
RING_LOG_Z = np.log((2 * np.cosh(0.4)) ** 4 + (2 * np.sinh(0.4)) ** 4)


def ring(size):
    return np.roll(np.eye(size), 1, axis=0) + np.roll(np.eye(size), -1, axis=0)


def lattice(side):
    return csr_array(np.kron(ring(side), np.eye(side)) + np.kron(np.eye(side), ring(side)))


def save(weights):
    units = weights.shape[0]
    save_model("hopfield.h5", PairwiseModel(Ising(weights, np.zeros(units)), Coding.spins(units)))


def report(run, line, **more):
    return json.loads(run(f"hopfield {line} --json", **more).stdout)


@pytest.mark.parametrize("sampler", ["gibbs", "pt", *PROPOSALS])
def test_the_ring_has_its_exact_energy_with_every_sampler(run, sampler):
    save(ring(4))
    options = "--temperature 2.5 -n 64 --steps 600 --seed 1 --diagnose -o rows.csv"
    found = report(run, f"sample --sampler {sampler} {options}")
    assert found["mixed"]
    assert abs(found["energy_mean"] + 1.7037) < 4 * found["energy_stderr"] < 0.15


@pytest.mark.parametrize("side", KAUFMAN)
def test_the_critical_ferromagnet_matches_kaufman(run, side):
    save(lattice(side))
    log_z, energy = KAUFMAN[side]
    found = report(run, f"evaluate --temperature {CRITICAL} --method ais")
    assert found["reliable"]
    assert abs(found["log_z"] - log_z) < 4 * found["log_z_stderr"]
    options = f"--temperature {CRITICAL} -n 64 --seed 1 --diagnose -o rows.csv --trace trace.nc"
    found = report(run, f"sample {options}")
    assert abs(found["energy_mean"] - side**2 * energy) < 4 * found["energy_stderr"]


def test_a_small_network_is_enumerated_and_needs_no_data(run):
    save(lattice(4))
    found = report(run, f"evaluate --temperature {CRITICAL}")
    assert (found["method"], found["rows"], found["log_likelihood"]) == ("exact", None, None)
    assert found["log_z"] == pytest.approx(KAUFMAN[4][0], abs=1e-7)


def test_piped_rows_get_their_likelihoods(run):
    save(ring(4))
    found = report(run, "evaluate --temperature 2.5", input="1,1,1,1\n1,1,-1,-1\n")
    assert found["rows"] == 2
    assert found["log_likelihood"] == pytest.approx(0.8 - RING_LOG_Z)
    assert found["pseudo_log_likelihood"] == pytest.approx(-2 * np.log(2 + 2 * np.exp(-1.6)))


@pytest.mark.parametrize("content", [b"", b"1,1\n"])
def test_looking_into_a_pipe_consumes_nothing(monkeypatch, content):
    reader, writer = os.pipe()
    os.write(writer, content)
    os.close(writer)
    with os.fdopen(reader) as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        assert _input_has_data() == bool(content)
        assert stream.buffer.read() == content


def test_the_audit_says_that_fixed_order_metropolis_would_fail_on_the_ring(run, monkeypatch):
    monkeypatch.setattr(audit, "TRANSITIONS", 2**15)
    save(ring(4))
    found = report(run, "audit --sampler metropolis --temperature 2.5 --seed 1")
    assert (found["passed"], found["ergodic"], found["fixed_order_ergodic"]) == (True, True, False)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("audit", "2^64 states"),
        ("evaluate --method exact", "Use --method ais"),
        ("sample --temperature 1e-300", "Raise --temperature"),
    ],
)
def test_what_is_out_of_reach_is_refused(run, line, message):
    save(lattice(8))
    assert message in run(f"hopfield {line}", status=1).stderr
