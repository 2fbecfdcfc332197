import numpy as np
import pytest

from rbmcli.data.coding import Coding
from rbmcli.mcmc.diagnostics import Trace
from rbmcli.models.diagnosis import diagnosis, warn_if_unmixed

RATES = np.concatenate([[0, 1], np.geomspace(1e-4, 0.5, 298)])


def trace_of(rows, stride=1):
    energy = rows @ np.random.default_rng(0).normal(size=rows.shape[2])
    return Trace(rows.astype(np.float32), energy, range(0, stride * rows.shape[1], stride))


def independent(chains, draws, rates=RATES, seed=0):
    return np.random.default_rng(seed).random((chains, draws, len(rates))) < rates


def diagnose(rows, stride=1):
    return diagnosis(trace_of(rows, stride), Coding.spins(rows.shape[2]))


@pytest.mark.parametrize("shape", [(1, 500), (4, 100), (32, 20), (500, 10)])
def test_a_perfect_sampler_is_mixed(shape, caplog):
    report = diagnose(independent(*shape))
    assert report["mixed"]
    assert not caplog.text
    assert report["unit_means"][:2] == [-1, 1]
    assert report["unit_stderrs"][:2] == [0, 0]
    assert np.median(report["unit_stderrs"][-5:]) == pytest.approx(np.prod(shape) ** -0.5, rel=0.2)


@pytest.mark.parametrize("rates", [RATES, [0.5], [0.01, 0.02]])
@pytest.mark.parametrize("shape", [(1, 8), (1, 48), (2, 9), (10, 16), (32, 8), (32, 48)])
def test_the_cheap_check_raises_no_false_alarm(shape, rates, caplog):
    for seed in range(20):
        warn_if_unmixed(trace_of(independent(*shape, rates, seed)), "Wait.")
    assert not caplog.text


def test_one_unit_with_two_modes_is_caught(caplog):
    rows = independent(8, 48)
    rows[:4, :, 0] = True
    warn_if_unmixed(trace_of(rows), "Wait.")
    assert caplog.messages == ["The chains have not mixed: R-hat is inf, above 1.3. Wait."]
    assert not diagnose(rows)["mixed"]
    assert "--steps" in caplog.messages[1]


def test_a_single_chain_with_drifting_energy_is_caught(caplog):
    warn_if_unmixed(Trace(independent(1, 48), np.arange(48.0)[None], range(48)), "Wait.")
    assert "R-hat" in caplog.text


@pytest.mark.parametrize(("draws", "warnings"), [(7, 0), (8, 1)])
def test_chains_frozen_apart_are_caught_given_enough_draws(draws, warnings, caplog):
    warn_if_unmixed(trace_of(independent(2, 1).repeat(draws, axis=1)), "Wait.")
    assert caplog.text.count("frozen in different states") == warnings


def test_chains_frozen_together_are_not_mixed():
    report = diagnose(np.ones((4, 100, 3)))
    assert (report["mixed"], report["frozen_chains"]) == (False, 4)
    assert np.isnan([report["ess"], report["energy_stderr"], *report["unit_stderrs"]]).all()


@pytest.mark.parametrize("draws", [1, 9, 30])
def test_too_few_draws_are_not_mixed(draws):
    assert not diagnose(independent(1, draws))["mixed"]


def test_autocorrelation_time_is_in_sweeps():
    rows = independent(16, 1000, [0.5]).repeat(4, axis=1)
    assert diagnose(rows, stride=5)["autocorrelation_time"] == pytest.approx(20, rel=0.15)
