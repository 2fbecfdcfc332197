import numpy as np
import pytest
from scipy import stats

from rbmcli.api.hopfield.capacity import capacity
from rbmcli.models.memory.capacity import Experiment, mean_interval, share_interval
from rbmcli.models.memory.theory import retrieval_overlap


@pytest.mark.parametrize(("temperature", "overlap"), [(0, 1), (0.5, 0.9575), (0.8, 0.7104), (1, 0)])
def test_theory_at_vanishing_load(temperature, overlap):
    assert retrieval_overlap(0, temperature) == pytest.approx(overlap, abs=1e-4)


def test_theory_has_the_published_critical_point():
    assert retrieval_overlap(0.1379, 0) == pytest.approx(0.967, abs=0.002)
    assert retrieval_overlap(0.138, 0) == 0


def test_theory_solves_the_equations_in_their_usual_form():
    load, temperature = 0.04, 0.5
    m, q = 1.0, 1.0
    z, weights = np.polynomial.hermite_e.hermegauss(100)
    for _ in range(500):
        r = q / (1 - (1 - q) / temperature) ** 2
        spins = np.tanh((m + np.sqrt(load * r) * z) / temperature)
        m, q = np.average(spins, weights=weights), np.average(spins**2, weights=weights)
    assert m > 0.5
    assert retrieval_overlap(load, temperature) == pytest.approx(m, abs=1e-6)


def test_hebbian_recall_collapses_where_projection_holds():
    below, above = capacity(Experiment(units=1024, trials=8), "load", [0.1, 0.2], seed=0)
    assert below.overlap_low > 0.98
    assert above.overlap_high < 0.7
    assert above.recalled_high < below.recalled_low
    (held,) = capacity(Experiment(units=100, rule="projection", trials=2), "load", [0.3], seed=0)
    assert (held.overlap, held.recalled, held.theory) == (1, 1, None)


def test_one_pattern_follows_the_mean_field_curve():
    units, probes = 500, 3 * 20
    for point in capacity(Experiment(units, trials=3), "temperature", [0.5, 0.8], seed=0):
        spread = 1 - point.theory**2
        variance = spread / (1 - spread / point.temperature) / units
        assert abs(point.overlap - point.theory) < 4 * np.sqrt(variance / probes)


def test_overlap_is_with_the_probes_own_pattern():
    near, far = capacity(Experiment(units=100, trials=2), "noise", [0.2, 0.8], seed=0)
    assert (near.overlap, far.overlap, far.recalled) == (1, -1, 0)


def test_a_point_does_not_depend_on_the_others():
    experiment = Experiment(units=60, trials=2)
    assert capacity(experiment, "load", [0.2, 0.3], 5)[1:] == capacity(experiment, "load", [0.3], 5)


def test_the_overlap_interval_is_students():
    overlaps = np.random.default_rng(0).uniform(0, 1, (6, 20))
    expected = stats.ttest_1samp(overlaps.mean(axis=1), 0).confidence_interval()
    assert mean_interval(overlaps)[1:] == pytest.approx(tuple(expected))


def test_the_share_interval_covers_when_networks_differ():
    rng, repeats = np.random.default_rng(0), 1000
    draws = rng.random((repeats, 10, 20)) < rng.beta(1.4, 0.6, (repeats, 10, 1))
    covered = np.mean([low <= 0.7 <= high for _, low, high in map(share_interval, draws)])
    assert abs(covered - 0.95) < 4 * np.sqrt(0.95 * 0.05 / repeats)
