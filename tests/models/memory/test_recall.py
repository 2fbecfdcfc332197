import itertools
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rbmcli.core import workers
from rbmcli.core.errors import RbmError
from rbmcli.models.memory.learning import learn_memory
from rbmcli.models.memory.memories import Memories
from rbmcli.models.memory.network import Dynamics
from rbmcli.models.memory.recall import Recall, recall
from rbmcli.models.pairwise.ising import Ising
from tests import reference_hopfield as reference

FIXED = Dynamics(order="fixed")
UPDATES = pytest.mark.parametrize("update", ["async", "sync"])


def spins(seed, *shape):
    return np.random.default_rng(seed).choice([-1, 1], shape)


def assert_matches_reference(network, weights, thresholds, probes, dynamics, clamped=None):
    result = recall(network, probes, dynamics, clamped=clamped)
    tolerance = 0 if network.memories.rule == "hebb" else 1e-9
    for row, probe in enumerate(probes):
        held = () if clamped is None else np.flatnonzero(clamped[row]).tolist()
        state, status, sweeps = reference.recall(
            weights, thresholds, probe, dynamics.update, dynamics.max_sweeps, tolerance, held
        )
        assert result.state[row].tolist() == state
        assert (result.status[row], result.sweeps[row]) == (status, sweeps)
        expected = reference.energy(weights, thresholds, state)
        assert result.energy[row] == pytest.approx(expected, rel=1e-12, abs=1e-12)
    return result


def assert_same(first, second):
    for one, other in zip(first, second, strict=True):
        np.testing.assert_array_equal(one, other)


@UPDATES
@pytest.mark.parametrize(("units", "count"), [(1, 1), (3, 2), (10, 8), (17, 4), (37, 30), (67, 6)])
def test_hebb_equals_the_exact_reference(update, units, count):
    patterns, probes = spins(1, count, units), spins(2, 4, units)
    # Halves of 1/N: the whole ones can tie, and the others fall between two sums.
    halves = np.random.default_rng(3).integers(-6, 7, units)
    thresholds = [Fraction(int(half), 2 * units) for half in halves]
    network = learn_memory(patterns, "hebb", [float(level) for level in thresholds])
    dynamics = Dynamics(update, "fixed")
    assert_matches_reference(network, reference.hebb(patterns), thresholds, probes, dynamics)


@UPDATES
@pytest.mark.parametrize(("units", "count"), [(7, 2), (33, 9), (101, 40)])
def test_projection_equals_the_float64_reference(update, units, count):
    patterns, probes = spins(4, count, units), spins(5, 8, units)
    thresholds = np.random.default_rng(6).normal(0, 0.1, units)
    network = learn_memory(patterns, "projection", thresholds)
    weights = reference.projection(patterns)
    assert_matches_reference(network, weights, thresholds, probes, Dynamics(update, "fixed"))


@UPDATES
def test_clamped_units_never_change(update):
    patterns, probes, clamped = spins(7, 3, 21), spins(8, 6, 21), spins(9, 6, 21) > 0
    network, weights = learn_memory(patterns, "hebb"), reference.hebb(patterns)
    dynamics = Dynamics(update, "fixed")
    result = assert_matches_reference(network, weights, [0] * 21, probes, dynamics, clamped)
    assert (result.state == probes)[clamped].all()


@pytest.mark.parametrize("rule", ["hebb", "projection"])
def test_clamped_units_resist_any_threshold(rule):
    network = learn_memory(spins(7, 3, 21), rule, 1e300 * spins(8, 21))
    probes, clamped = spins(9, 6, 21), spins(10, 6, 21) > 0
    result = recall(network, probes, Dynamics(), clamped=clamped)
    assert (result.state == np.where(clamped, probes, -np.sign(network.thresholds))).all()
    assert (result.status == "converged").all()


@UPDATES
def test_the_sweep_limit_is_reported_only_if_the_state_would_still_change(update):
    patterns, probes = spins(10, 3, 20), spins(11, 20, 20)
    network, weights = learn_memory(patterns, "hebb"), reference.hebb(patterns)
    dynamics = Dynamics(update, "fixed", max_sweeps=1)
    result = assert_matches_reference(network, weights, [0] * 20, probes, dynamics)
    assert {"limit", "converged"} <= set(result.status)


@pytest.mark.parametrize("rule", ["hebb", "projection"])
@UPDATES
def test_a_tied_unit_keeps_its_state(rule, update):
    # The first unit agrees with each other unit in one pattern and differs in the other.
    network = learn_memory([[1, 1, 1, -1, 1], [-1, 1, 1, -1, 1]], rule)
    result = recall(network, network.memories.patterns, Dynamics(update))
    assert (result.state == network.memories.patterns).all()
    assert result.sweeps.tolist() == [0, 0]


@pytest.mark.parametrize("spin", [-1, 1])
@pytest.mark.parametrize(("threshold", "others_on"), [(0.07, 53), (0.29, 64), (-0.57, 21)])
def test_a_decimal_threshold_ties_with_its_sum(spin, threshold, others_on):
    assert threshold * 100 != 2 * others_on - 99 == round(threshold * 100)
    network = learn_memory(np.ones((1, 100)), "hebb", threshold)
    probe = [[spin] + [1] * others_on + [-1] * (99 - others_on)]
    result = recall(network, probe, FIXED, clamped=np.arange(100) > 0)
    assert result.state[0, 0] == spin


@pytest.mark.parametrize(("copies", "kind"), [(2047, "int16"), (2048, "int32")])
def test_sums_at_the_edge_of_their_type_do_not_overflow(copies, kind):
    pattern = spins(12, 1, 17)
    network = learn_memory(np.repeat(pattern, copies, axis=0), "hebb")
    assert network.couplings.matrix.dtype == kind
    weights = [[copies * weight for weight in row] for row in reference.hebb(pattern)]
    assert_matches_reference(network, weights, [0] * 17, spins(13, 6, 17), FIXED)


@pytest.mark.parametrize("copies", [2**21 + 1, 2**40 + 1])
def test_sums_too_large_for_float32_stay_exact(copies):
    patterns = spins(14, 9, 13)
    weights = [[copies * weight for weight in row] for row in reference.hebb(patterns)]
    network = Ising(np.array(weights, float), np.zeros(13), memories=Memories(patterns, "hebb"))
    assert_matches_reference(network, weights, [0] * 13, spins(15, 6, 13), FIXED)


@pytest.mark.parametrize("rule", ["hebb", "projection"])
@pytest.mark.parametrize("threshold", [1e6, -1e300])
def test_a_huge_threshold_decides_every_unit(rule, threshold):
    network = learn_memory(spins(16, 2, 9), rule, threshold)
    assert (recall(network, spins(17, 5, 9), FIXED).state == -np.sign(threshold)).all()


def test_synchronous_updates_report_a_two_cycle_where_asynchronous_ones_settle():
    network = learn_memory([[1, 1]], "hebb")
    assert recall(network, [[1, -1]], Dynamics("sync")).status.tolist() == ["cycle"]
    assert recall(network, [[1, -1]], Dynamics("async")).status.tolist() == ["converged"]


def test_random_order_is_uniform_and_fresh_for_each_sweep():
    patterns, probe, rows = spins(3, 3, 5), [1, -1, 1, -1, 1], 40_000
    thresholds = [Fraction(n, 10) for n in (3, -5, 1, 3, -1)]
    weights = reference.hebb(patterns)
    orders = list(itertools.permutations(range(5)))
    exact = Counter({tuple(probe): 1.0})
    network = learn_memory(patterns, "hebb", [float(level) for level in thresholds])
    for sweeps in (1, 2):
        before, exact = exact, Counter()
        for (state, chance), order in itertools.product(before.items(), orders):
            exact[tuple(reference.sweep(weights, thresholds, state, order))] += chance / len(orders)
        result = recall(network, np.tile(probe, (rows, 1)), Dynamics(max_sweeps=sweeps), seed=1)
        seen = Counter(map(tuple, result.state.tolist()))
        assert len(exact) > 1
        assert set(seen) <= set(exact)
        for state, chance in exact.items():
            assert abs(seen[state] / rows - chance) < 4.5 * np.sqrt(chance * (1 - chance) / rows)


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.integers(0, 2**32), st.integers(1, 24), st.integers(1, 8))
def test_sweeps_never_raise_the_energy_and_end_at_a_fixed_point(seed, units, count):
    thresholds = np.random.default_rng(seed).integers(-3, 4, units) / units
    probes = spins(seed + 1, 10, units)
    for rule in ("hebb", "projection"):
        network = learn_memory(spins(seed, count, units), rule, thresholds)
        results = [recall(network, probes, Dynamics(max_sweeps=n), seed) for n in (1, 2, 100)]
        energies = [network.recall_energy(probes), *(result.energy for result in results)]
        assert (np.diff(energies, axis=0) <= 0).all()
        assert (results[-1].status == "converged").all()
        assert (network.couplings.updated(results[-1].state) == results[-1].state).all()


@pytest.mark.parametrize("rule", ["hebb", "projection"])
@UPDATES
def test_threads_batches_and_call_lengths_change_nothing(rule, update, with_threads, monkeypatch):
    network = learn_memory(spins(18, 12, 75), rule, 0.02)
    probes, dynamics = spins(19, 600, 75), Dynamics(update)
    whole = with_threads(1, lambda: recall(network, probes, dynamics, 5))
    assert_same(whole, with_threads(2, lambda: recall(network, probes, dynamics, 5)))
    monkeypatch.setattr(workers, "WORK_PER_CALL", 1)
    part = recall(network, probes[570:], dynamics, 5, first_row=570)
    assert_same(Recall._make(column[570:] for column in whole), part)


def test_the_seed_chooses_the_order():
    network, probes = learn_memory(spins(20, 12, 75), "hebb"), spins(21, 20, 75)
    first, second = (recall(network, probes, Dynamics(), seed).state for seed in (1, 2))
    assert (first != second).any()


def test_no_probes_give_no_results():
    result = recall(learn_memory([[1, -1]]), np.empty((0, 2)), Dynamics())
    assert [len(column) for column in result] == [0] * 8


@pytest.mark.parametrize(
    ("probes", "cause"), [([[1, 1, 1]], "3 units"), ([[1, 0]], "−1 and"), ([[1, np.nan]], "−1 and")]
)
def test_bad_probes_are_refused(probes, cause):
    with pytest.raises(RbmError, match=cause):
        recall(learn_memory([[1, -1]]), probes, Dynamics())
