import numpy as np
import pytest

from rbmcli.models.memory.verdict import judge

PATTERNS = np.random.default_rng(0).choice([-1, 1], (9, 500)).astype(np.int8)


def verdict_on(state, patterns=PATTERNS):
    return tuple(column.item() for column in judge(np.array([state], np.int8), patterns))


def test_a_pattern_and_its_inverse():
    assert verdict_on(PATTERNS[4]) == (4, 1, "stored")
    assert verdict_on(-PATTERNS[4]) == (4, -1, "inverse")


def test_a_stored_inverse_counts_as_stored():
    assert verdict_on(-PATTERNS[0], np.vstack([PATTERNS, -PATTERNS[:1]])) == (9, 1, "stored")


def test_one_wrong_bit_is_spurious():
    state = PATTERNS[2] * np.where(np.arange(500) == 0, -1, 1)
    assert verdict_on(state) == (2, 0.996, "spurious")


@pytest.mark.parametrize("signs", [[1, 1, 1], [1, -1, 0, 1], [1, 1, -1, 1, -1], [1] * 7])
def test_majority_votes_are_mixtures(signs):
    state = np.sign(signs @ PATTERNS[: len(signs)])
    assert verdict_on(state)[2] == "mixture"
    state[0] *= -1
    assert verdict_on(state)[2] == "spurious"


def test_fewer_than_three_patterns_have_no_mixture():
    assert verdict_on(np.maximum(*PATTERNS[:2]), PATTERNS[:2])[2] == "spurious"
