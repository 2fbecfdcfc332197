"""Weights, mutations and couplings against their definitions."""

import itertools

import numpy as np
import pytest
from scipy.special import logsumexp

from rbmcli.models.rbm.sequences.couplings import (
    coupling_norms,
    product_corrected,
    signed_couplings,
)
from rbmcli.models.rbm.sequences.sites import Sites, identity_weights, mutation_gains
from rbmcli.models.rbm.single_changes import SingleChanges
from rbmcli.units.binary import Binary
from rbmcli.units.categorical import Categorical
from rbmcli.units.layer import Layer
from rbmcli.units.spin import Spin
from tests.machines import typed_rbm


def model(*blocks, hidden=5, scale=1.0):
    layer, rng = Layer(blocks), np.random.default_rng(1)
    return typed_rbm(
        *(rng.normal(0, scale, s) for s in [(layer.size, hidden), layer.size, hidden]), layer
    )


def enumerated(rbm):
    """Every state, and its unnormalised log-probability with an axis for each column."""
    values = [b.states() for b in rbm.visible.blocks for _ in range(b.size // b.width)]
    rows = np.array([np.concatenate(row) for row in itertools.product(*values)])
    hidden = np.logaddexp(0, rows @ rbm.weights + rbm.hidden.bias).sum(axis=1)
    return rows, (rows @ rbm.visible.bias + hidden).reshape([len(v) for v in values])


def pair_table(log_p, i, j):
    return log_p.mean(axis=tuple(set(range(log_p.ndim)) - {i, j}))


@pytest.mark.parametrize(("rows", "sites", "percent"), [(2100, 5, 80), (60, 300, 55), (9, 3, 100)])
def test_weights_count_similar_rows(rows, sites, percent, with_threads):
    letters = np.random.default_rng(0).integers(0, 2, (rows, sites), np.uint8)
    similar = [(100 * (letters == row).sum(axis=1) >= percent * sites).sum() for row in letters]
    assert len(set(similar)) > 1
    for threads in (1, 3):
        weights = with_threads(threads, lambda: identity_weights(letters, percent / 100))
        np.testing.assert_array_equal(weights, 1 / np.array(similar))


@pytest.mark.parametrize(("hidden", "scale"), [(5, 1.0), (300, 15.0)])
def test_signed_couplings_are_second_differences(hidden, scale):
    rbm, steps = model(Binary(2), Spin(2), hidden=hidden, scale=scale), np.array([1, 1, 2, 2])
    rows, log_p = enumerated(rbm)
    found = signed_couplings(rbm, Sites.of(rbm.visible, 4), rows, steps)
    for i, j in itertools.combinations(range(4), 2):
        (a, b), (c, d) = pair_table(log_p, i, j)
        assert found[i, j] == found[j, i] == pytest.approx((a - b - c + d) / steps[i] / steps[j])


def test_norms_are_of_zero_sum_tables_without_gaps(with_threads):
    rbm = model(Categorical(8, 4), Spin(1), Categorical(3, 3))
    rows, log_p = enumerated(rbm)
    counted = [np.array(c, bool) for c in ([0, 1, 1, 1], [1, 1, 1, 0], [1, 1], [1, 1, 1])]
    arguments = rbm, Sites.of(rbm.visible, 4), rows, np.concatenate(counted)
    found = with_threads(1, lambda: coupling_norms(*arguments))
    np.testing.assert_array_equal(found, with_threads(3, lambda: coupling_norms(*arguments)))
    for i, j in itertools.combinations(range(4), 2):
        table = pair_table(log_p, i, j)[counted[i]][:, counted[j]]
        table = table - table.mean(axis=0) - table.mean(axis=1)[:, None] + table.mean()
        assert found[i, j] == found[j, i] == pytest.approx(np.linalg.norm(table))


def test_average_product_correction():
    norms = np.array([[0, 1, 2], [1, 0, 3], [2, 3, 0]], float)
    corrected = product_corrected(norms)[np.triu_indices(3, 1)]
    assert corrected == pytest.approx([1 - 1.5 * 2 / 2, 2 - 1.5 * 2.5 / 2, 3 - 2 * 2.5 / 2])


def test_a_missing_label_is_summed_out_of_mutations():
    rbm = model(Binary(2), Categorical(3, 3))
    log_p = enumerated(rbm)[1]
    rows = np.array([[0, 1, np.nan, np.nan, np.nan], [0, 1, 0, 0, 1]])
    gains = mutation_gains(SingleChanges(rbm), rows, label_units=3)
    for found, table in zip(gains, (logsumexp(log_p, axis=2), log_p[..., 2]), strict=True):
        assert found[:2] == pytest.approx([table[1, 1] - table[0, 1], table[0, 0] - table[0, 1]])
