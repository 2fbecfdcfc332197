import numpy as np
import pytest

from rbmcli.core.errors import RbmError
from rbmcli.rbm.exact import exact_log_z
from rbmcli.rbm.model import RBM
from rbmcli.rbm.partition import find_log_z
from tests import reference
from tests.models import parameters, random_rbm


@pytest.mark.parametrize("shape", [(1, 1), (7, 3), (3, 7), (12, 11)])
@pytest.mark.parametrize("scale", [0, 1, 100])
def test_exact_log_z_matches_brute_force(shape, scale):
    rbm = random_rbm(*shape, scale)
    assert exact_log_z(rbm) == pytest.approx(reference.log_z(*parameters(rbm)), rel=1e-10)


def test_exact_log_z_with_weights_of_plus_and_minus_100():
    rbm = RBM.binary(*(100 * np.sign(part) for part in parameters(random_rbm(9, 6))))
    assert exact_log_z(rbm) == pytest.approx(reference.log_z(*parameters(rbm)), rel=1e-10)


def test_probabilities_sum_to_one():
    rbm = random_rbm(6, 40)
    log_p = -rbm.free_energy(reference.all_states(6)) - exact_log_z(rbm)
    assert np.exp(log_p).sum() == pytest.approx(1)


def test_a_large_model_is_refused_by_the_exact_method():
    with pytest.raises(RbmError, match="too large to enumerate"):
        exact_log_z(random_rbm(60, 50))


def test_ais_brackets_the_exact_value():
    rbm = random_rbm(70, 10, scale=0.5)
    estimate = find_log_z(rbm, "ais", seed=0)
    assert abs(estimate.value - exact_log_z(rbm)) < 4 * estimate.stderr < 0.2
