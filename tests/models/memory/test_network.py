import dataclasses

import h5py
import numpy as np
import pytest

from rbmcli.core.errors import RbmError
from rbmcli.data.coding import Coding
from rbmcli.io.models import load_model, save_model
from rbmcli.models.memory.learning import learn_memory
from rbmcli.models.pairwise.model import PairwiseModel
from tests import reference_hopfield as reference

PATTERNS = np.random.default_rng(0).choice([-1, 1], (10, 49))


@pytest.mark.parametrize("rule", ["hebb", "projection"])
def test_weights_and_energies_equal_the_reference(rule):
    thresholds = np.linspace(-1, 2, 49)
    network = learn_memory(PATTERNS, rule, thresholds)
    weights = getattr(reference, rule)(PATTERNS)
    np.testing.assert_allclose(network.weights, np.array(weights, float), rtol=0, atol=1e-14)
    states = np.random.default_rng(1).choice([-1, 1], (3, 49))
    expected = [reference.energy(weights, thresholds, state) for state in states.tolist()]
    np.testing.assert_allclose(network.recall_energy(states), expected, rtol=0, atol=1e-12)


def test_projection_ignores_duplicates_and_inverses():
    repeated = learn_memory(np.vstack([PATTERNS, PATTERNS[:3], -PATTERNS[5:]]))
    np.testing.assert_allclose(repeated.weights, learn_memory(PATTERNS).weights, atol=1e-14)
    assert repeated.stable_patterns().all()


def test_stable_patterns_are_the_reference_fixed_points():
    weights = reference.hebb(PATTERNS)
    expected = [reference.recall(weights, [0] * 49, row, "async")[2] == 0 for row in PATTERNS]
    assert set(expected) == {True, False}
    assert learn_memory(PATTERNS, "hebb").stable_patterns().tolist() == expected


def test_a_unit_that_alone_tells_two_patterns_apart_is_isolated():
    twin = PATTERNS[0] * np.where(np.arange(49) == 7, -1, 1)
    network = learn_memory(np.vstack([PATTERNS, twin]))
    assert np.flatnonzero(network.isolated_units()).tolist() == [7]
    assert network.stable_patterns().all()


def test_hebb_sums_are_exact_after_saving(tmp_path):
    path, names = str(tmp_path / "model.h5"), tuple("abcdefghiæ")
    save_model(path, PairwiseModel(learn_memory(PATTERNS, "hebb", 2 / 49, names), Coding.spins(49)))
    sums = PATTERNS.T @ PATTERNS - 10 * np.eye(49, dtype=int)
    with h5py.File(path) as file:
        assert file.attrs["kind"] == b"hopfield"
        np.testing.assert_array_equal(file["weights"], sums / 49)
        np.testing.assert_array_equal(file["thresholds"], np.full(49, 2 / 49))
        np.testing.assert_array_equal(file["patterns"], PATTERNS)
    loaded = load_model(path, PairwiseModel).machine
    assert (loaded.memories.rule, loaded.memories.names) == ("hebb", names)
    np.testing.assert_array_equal(loaded.couplings.matrix, sums)
    assert set(loaded.couplings.off_below) == set(loaded.couplings.on_above) == {2}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"patterns": np.empty((0, 4))}, "no patterns"),
        ({"patterns": [[0, 1]]}, "−1 and"),
        ({"rule": "oja"}, "projection, hebb"),
        ({"thresholds": np.nan}, "finite"),
        ({"thresholds": 1e308}, "finite"),
        ({"names": ["a"]}, "1 names for 10 patterns"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause):
    with pytest.raises(RbmError, match=cause):
        learn_memory(**{"patterns": PATTERNS} | arguments)


@pytest.mark.parametrize(
    ("weights", "cause"),
    [(np.eye(49), "diagonal"), (np.eye(49, k=1), "symmetric"), (np.zeros((3, 3)), "size")],
)
def test_impossible_weights_are_refused(weights, cause):
    with pytest.raises(RbmError, match=cause):
        dataclasses.replace(learn_memory(PATTERNS), weights=weights)
