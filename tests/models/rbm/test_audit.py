from dataclasses import replace

import numpy as np
import pytest
from numba import njit

from rbmcli.backends.cpu.ising import metropolis
from rbmcli.backends.cpu.ising.proposals import KINDS, propose
from rbmcli.core.errors import RbmError
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.finite import audit
from rbmcli.models.rbm.audit import rbm_subject
from rbmcli.units.rbm import RBM
from tests import reference
from tests.machines import parameters, random_rbm
from tests.statistics import bits_fit, draw_bits

METHODS = [Method("gibbs"), Method("pt"), *(Method("metropolis", kind) for kind in KINDS)]


@pytest.fixture(autouse=True)
def fewer_transitions(monkeypatch):
    monkeypatch.setattr(audit, "TRANSITIONS", 2**17)


def with_isolated_unit():
    weights, visible_bias, hidden_bias = parameters(random_rbm(3, 2, scale=1.5))
    weights[0] = visible_bias[0] = 0
    return RBM.binary(weights, visible_bias, hidden_bias)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rbm", [random_rbm(4, 3, 2), random_rbm(3, 2, 0), with_isolated_unit()])
def test_every_sampler_is_ergodic_and_exact(method, rbm):
    report = audit.audit(rbm_subject(rbm, method, seed=0))
    assert report["ergodic"]
    assert report["kernel_agrees"]
    if method.name == "metropolis":
        found, exact = report["stationary"], reference.joint_distribution(*parameters(rbm)).ravel()
    else:
        found = np.reshape(report["stationary"], (-1, 2**rbm.units)).sum(axis=0)
        exact = reference.visible_distribution(*parameters(rbm))
    assert found == pytest.approx(exact, rel=1e-9)
    assert report["detailed_balance"] or method.name == "pt"


@pytest.mark.parametrize("method", METHODS)
def test_a_kernel_at_a_slightly_wrong_temperature_is_caught(method):
    rbm = random_rbm(3, 2, scale=2)
    wrong = rbm_subject(rbm.at_temperature(1.1), method, seed=0)
    report = audit.audit(replace(rbm_subject(rbm, method, seed=0), sweep=wrong.sweep))
    assert report["stationary_error"] < 1e-12
    assert not report["kernel_agrees"]
    assert not report["passed"]


def test_trajectory_tempering_is_ergodic_and_exact():
    rbm = replace(random_rbm(3, 2, scale=2), base_bias=np.ones(3))
    ladder = tuple(rbm.with_parameters(*parameters(random_rbm(3, 2, seed=n))) for n in (1, 2))
    report = audit.audit(rbm_subject(replace(rbm, ladder=ladder), Method("ptt"), seed=0))
    assert report["passed"]
    top = np.reshape(report["stationary"], (64, 8)).sum(axis=0)
    assert top == pytest.approx(reference.visible_distribution(*parameters(rbm)))


def test_the_informed_proposal_is_wrong_without_its_hastings_correction(monkeypatch):
    @njit
    def uncorrected(proposal, couplings, chain, key, work):
        return propose(proposal, couplings, chain, key, work)[0], 0.0

    subject = rbm_subject(random_rbm(3, 2, scale=2), Method("metropolis", "informed"), seed=0)
    exact = reference.joint_distribution(*parameters(random_rbm(3, 2, scale=2))).ravel()
    start = draw_bits(exact, 20_000)
    assert bits_fit(subject.sweep(start, range(len(start))), exact)
    monkeypatch.setattr(metropolis, "propose", uncorrected)
    for name in ("_sweep_chain", "sweep"):
        monkeypatch.setattr(metropolis, name, njit(getattr(metropolis, name).py_func))
    assert not bits_fit(subject.sweep(start, range(len(start))), exact)


@pytest.mark.parametrize("method", METHODS)
def test_a_large_model_is_refused(method):
    with pytest.raises(RbmError, match="too large to enumerate"):
        rbm_subject(random_rbm(784, 500), method, seed=0)
