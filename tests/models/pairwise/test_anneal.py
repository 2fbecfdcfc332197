import itertools

import numpy as np
import pytest
from scipy.sparse import csr_array, diags_array

from rbmcli.backends.cpu.annealing.annealer import Annealer
from rbmcli.backends.cpu.annealing.block import ReplicaBlock
from rbmcli.core import workers
from rbmcli.models.pairwise import annealing
from rbmcli.models.pairwise.annealing import Search, anneal
from rbmcli.models.pairwise.ising import Ising

DRAWS = {
    "signs": (np.int8, lambda rng, size: rng.integers(-1, 2, size) * 1.0),
    "sevenths": (np.int8, lambda rng, size: rng.choice([-6, -4, 0, 9], size) / 7),
    "hundreds": (np.int16, lambda rng, size: rng.integers(-300, 300, size) / 4),
    "millions": (np.int32, lambda rng, size: rng.integers(-(10**6), 10**6, size) * 1.0),
    "tiny reals": (np.int32, lambda rng, size: rng.normal(0, 1e-30, size)),
}


def network(kind, units=11, storage=np.asarray):
    rng, draw = np.random.default_rng(0), DRAWS[kind][1]
    upper = np.triu(draw(rng, (units, units)), 1)
    return Ising(storage(upper + upper.T), draw(rng, units))


def energies(ising, states):
    weights, spins = csr_array(ising.weights).toarray(), np.asarray(states, float)
    return -0.5 * np.einsum("ri,ij,rj->r", spins, weights, spins) + spins @ ising.thresholds


def all_energies(ising):
    return energies(ising, list(itertools.product([-1, 1], repeat=ising.units)))


def annealer(ising):
    return Annealer(ising.weights, ising.thresholds)


def best_states(block):
    return np.array([block.best_state(lane) for lane in range(64)])


@pytest.mark.parametrize("order", ["fixed", "random"])
@pytest.mark.parametrize("storage", [np.asarray, csr_array])
@pytest.mark.parametrize("kind", DRAWS)
def test_finds_the_enumerated_ground_state(kind, storage, order):
    ising = network(kind, storage=storage)
    result = anneal(ising, Search(steps=200, chains=5, order=order), seed=1)
    assert annealer(ising)._ising.all_up.dtype == DRAWS[kind][0]
    np.testing.assert_allclose(result.energies, all_energies(ising).min(), rtol=1e-12)
    np.testing.assert_allclose(result.energies, energies(ising, result.states), rtol=1e-12)


@pytest.mark.parametrize("kind", DRAWS)
def test_states_are_distinct_sorted_local_minima(kind):
    ising = network(kind, units=40)
    result = anneal(ising, Search(states=70, steps=1, chains=70), seed=1)
    assert len(np.unique(result.states, axis=0)) == len(result.states) > 10
    assert (np.diff(result.energies) >= 0).all()
    costs = result.states * ising.fields(result.states)
    assert costs.min() >= -1e-7 * abs(ising.weights).max()


def test_hits_and_mean_count_each_chain_once():
    result = anneal(network("millions", units=40), Search(states=70, steps=1, chains=70), seed=1)
    assert result.hits.sum() == result.chains == 70
    assert result.mean_energy == pytest.approx(np.average(result.energies, weights=result.hits))


@pytest.mark.parametrize("leaves", [126, 127, 32766, 32767])
def test_the_largest_field_of_each_width_does_not_overflow(leaves):
    hub, others = np.zeros(leaves, int), np.arange(1, leaves + 1)
    star = csr_array((np.ones(leaves), (hub, others)), shape=(leaves + 1, leaves + 1))
    thresholds = np.r_[-1.0, np.zeros(leaves)]
    result = anneal(Ising(star + star.T, thresholds), Search(steps=3, chains=64), seed=1)
    assert result.energies[0] == -leaves - 1
    assert -leaves - 1 <= result.mean_energy <= -leaves + 1


@pytest.mark.parametrize("kind", ["signs", "hundreds", "millions"])
def test_running_energies_stay_exact(kind):
    ising = network(kind, units=300)
    problem = annealer(ising)
    block = problem.block(1, shuffled=True)
    block.sweep(problem.temperatures(range(5), 5))
    gained = energies(ising, best_states(block)) - energies(ising, np.ones((1, 300)))
    np.testing.assert_array_equal(2 * problem.unit * block.best_levels, gained)


@pytest.mark.parametrize(("weight", "width"), [(-1, np.int8), (3, np.int8), (99, np.int16)])
def test_counting_neighbours_equals_summing_equal_couplings(weight, width):
    rng = np.random.default_rng(0)
    upper = np.triu(rng.random((70, 70)) < 0.3, 1) * float(weight)
    graph = annealer(Ising(upper + upper.T, rng.integers(-2, 3, 70) * 1.0))._ising
    assert graph.unweighted
    assert graph.all_up.dtype == width
    blocks = [ReplicaBlock(each, 1, False) for each in (graph, graph._replace(unweighted=False))]
    for block in blocks:
        block.sweep(np.full(5, abs(weight), np.float32))
    np.testing.assert_array_equal(*map(best_states, blocks))
    np.testing.assert_array_equal(*(block.best_levels for block in blocks))


def test_keeps_the_best_state_of_a_chain_that_moves_on():
    ising = network("hundreds", units=6)
    problem = annealer(ising)
    block = problem.block(1, shuffled=False)
    block.sweep(np.full(3000, 5 * problem.hot, np.float32))
    assert (energies(ising, best_states(block)) == all_energies(ising).min()).all()


@pytest.mark.parametrize("kind", ["signs", "hundreds", "tiny reals"])
def test_a_constant_temperature_gives_the_boltzmann_mean_energy(kind):
    ising, count = network(kind, units=7), 40
    problem, levels = annealer(ising), all_energies(ising)
    temperature = 1.5 * problem.hot
    weights = np.exp(-(levels - levels.min()) / (temperature * problem.unit))
    means = []
    for stream in range(count):
        block = problem.block(stream, shuffled=False)
        block.sweep(np.full(100, temperature, np.float32))
        means.append(energies(ising, block._replicas.down.T | 1).mean())
    error = np.std(means, ddof=1) / np.sqrt(count)
    assert abs(np.mean(means) - np.average(levels, weights=weights)) < 4 * error


def test_domain_walls_on_a_ring_meet_in_fixed_order():
    ring = diags_array([1.0] * 4, offsets=[-29, -1, 1, 29], shape=(30, 30)).tocsr()
    assert anneal(Ising(ring, np.zeros(30)), Search(), seed=1).hits[0] == 128


def test_a_network_with_no_couplings():
    assert anneal(Ising(np.zeros((1, 1)), np.zeros(1)), Search(steps=2), 1).energies == [0]
    lone = anneal(Ising(csr_array((3, 3)), np.array([2.0, -0.5, 1])), Search(steps=2), 1)
    assert lone.states.tolist() == [[-1, 1, -1]]


def test_warns_of_couplings_too_small_to_count(caplog):
    annealer(Ising(network("signs").weights, np.r_[1e12, np.zeros(10)]))
    assert "too small beside the largest" in caplog.text


@pytest.mark.parametrize("order", ["fixed", "random"])
def test_threads_and_call_sizes_change_nothing(order, with_threads, monkeypatch):
    ising, search = network("signs", units=60), Search(states=20, steps=9, chains=200, order=order)
    one = with_threads(1, lambda: anneal(ising, search, 1))
    monkeypatch.setattr(workers, "WORK_PER_CALL", 1)
    np.testing.assert_equal(with_threads(3, lambda: anneal(ising, search, 1)), one)
    assert anneal(ising, search, 2).mean_energy != one.mean_energy


@pytest.fixture
def sweep_clock(monkeypatch):
    """A clock on which each sweep of a block takes a second."""

    class Clock:
        now = 0

        def monotonic(self):
            return self.now

    def sweep(block, temperatures, real=ReplicaBlock.sweep):
        clock.now += temperatures.size
        real(block, temperatures)

    clock = Clock()
    monkeypatch.setattr(annealing, "time", clock)
    monkeypatch.setattr(ReplicaBlock, "sweep", sweep)
    return clock


def test_rounds_grow_and_the_last_fits_the_time(sweep_clock):
    result = anneal(network("signs"), Search(chains=10, time_limit=16 + 32 + 64 + 100), 1)
    assert (sweep_clock.now, result.chains, result.longest) == (212, 40, 100)


def test_a_round_that_is_too_long_is_cut_short(sweep_clock, monkeypatch):
    monkeypatch.setattr(workers, "WORK_PER_CALL", 1)
    result = anneal(network("signs"), Search(steps=10**12, chains=10, time_limit=30), 1)
    assert (result.chains, result.longest) == (10, 30)
