import numpy as np
import pytest
from numpy.testing import assert_allclose

from rbmcli.mcmc.finite.markov import analyse
from rbmcli.mcmc.finite.transitions import distribution_after, metropolis_hastings, path
from tests.statistics import fits


def cycle(size):
    return np.roll(np.eye(size), 1, axis=1)


def birth_death(size, up, down):
    moves = up * np.eye(size, k=1) + down * np.eye(size, k=-1)
    return moves + np.diag(1 - moves.sum(axis=1))


@pytest.mark.parametrize("size", [1, 2, 3, 7])
def test_cycle(size):
    found = analyse(cycle(size))
    assert (found.irreducible, found.period, found.ergodic) == (True, size, size == 1)
    assert (found.detailed_balance, found.spectral_gap) == (size <= 2, size == 1)
    assert_allclose(found.stationary, 1 / size)


def test_lazy_cycle():
    found = analyse((cycle(9) + np.eye(9)) / 2)
    assert found.spectral_gap == pytest.approx(1 - np.cos(np.pi / 9))


def test_birth_death_chain_with_strong_drift():
    found = analyse(birth_death(200, 0.05, 0.45))
    assert_allclose(found.stationary[0], 8 / 9 * 9.0 ** -np.arange(200), rtol=1e-10)
    assert found.detailed_balance
    assert found.spectral_gap == pytest.approx(0.5 - 0.3 * np.cos(np.pi / 200))


@pytest.mark.parametrize("rate", [0.1, 1e-15, 1e-200])
def test_weak_coupling(rate):
    found = analyse(birth_death(2, rate, 3 * rate))
    assert found.ergodic
    assert_allclose(found.stationary, [[0.75, 0.25]], rtol=1e-12)
    assert_allclose(found.spectral_gap, 4 * rate, rtol=1e-12)


def test_wells_joined_by_a_route_too_unlikely_for_a_float():
    tiny = 1e-200
    matrix = np.diag([tiny, tiny, 0.5, 1], 1) + np.diag([1, 0.5, tiny, 3 * tiny], -1)
    matrix += np.diag(1 - matrix.sum(axis=1))
    order = [0, 4, 1, 3, 2]
    found = analyse(matrix[np.ix_(order, order)])
    assert_allclose(found.stationary[0, :2], [0.75, 0.25], rtol=1e-11)
    assert found.detailed_balance


def test_a_tiny_circulation_breaks_detailed_balance():
    assert not analyse(np.eye(3) + 1e-30 * cycle(3) + 2e-30 * cycle(3).T).detailed_balance


def test_gamblers_ruin():
    matrix = birth_death(4, 0.5, 0.5)
    matrix[[0, 3]] = np.eye(4)[[0, 3]]
    report = analyse(matrix).report()
    assert (report["classes"], report["closed_classes"]) == ([[1], [2, 3], [4]], [[1], [4]])
    assert report["stationary"] == [[1, 0, 0, 0], [0, 0, 0, 1]]
    assert (report["ergodic"], report["spectral_gap"]) == (False, 0)
    assert_allclose(distribution_after(matrix, 1, 10**30), [2 / 3, 0, 0, 1 / 3])


def test_one_absorbing_state():
    found = analyse([[0.75, 0.25], [0, 1]])
    assert (found.report()["stationary"], found.spectral_gap) == ([0, 1], 0.25)


@pytest.mark.parametrize("steps", [0, 1, 5, 38])
def test_two_state_distribution(steps):
    second = 0.25 * (1 - 0.96**steps)
    assert_allclose(distribution_after(birth_death(2, 0.01, 0.03), 0, steps), [1 - second, second])


def test_metropolis_hastings_corrects_an_asymmetric_proposal():
    proposal = np.random.default_rng(0).dirichlet(np.ones(5), 5)
    proposal[0] = [0.5, 0, 0.2, 0.2, 0.1]  # 1 -> 0 is one-way
    target = np.array([0.1, 0.2, 0, 0.3, 0.4])
    matrix, _ = metropolis_hastings(proposal, target)
    assert matrix[1, 0] == 0
    assert_allclose(matrix.sum(axis=1), 1)
    assert_allclose(analyse(matrix).stationary, [target])


def test_metropolis_hastings_leaves_a_stretch_of_zero_weights():
    matrix, _ = metropolis_hastings(birth_death(4, 0.5, 0.5), np.array([0, 0, 0.5, 0.5]))
    assert_allclose(analyse(matrix).stationary, [[0, 0, 0.5, 0.5]])


def test_rounding_does_not_hide_a_period():
    star = np.array([[0, 0.3, 0.7], [1, 0, 0], [1, 0, 0]])
    assert analyse(metropolis_hastings(star, np.array([0.5, 0.15, 0.35]))[0]).period == 2


def test_a_path_follows_the_matrix():
    matrix = birth_death(3, 0.2, 0.7)
    states = np.concatenate(list(path(matrix, 2, 40_000, np.random.default_rng(0))))
    assert (len(states), states[0]) == (40_000, 2)
    assert all(fits(states[1:][states[:-1] == state], matrix[state]) for state in range(3))
