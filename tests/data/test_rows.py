import numpy as np
from numpy.testing import assert_array_equal

from rbmcli.data.rows import Rows

BITS = np.random.default_rng(0).integers(0, 2, (2500, 13))


def test_packed_rows_agree_with_the_plain_array():
    rows, picks = Rows.from_array(BITS), np.array([7, 2499, 7, 0])
    assert (len(rows), rows.units, rows.take(picks).dtype) == (2500, 13, np.float32)
    assert_array_equal(rows.take(picks), BITS[picks])
    assert_array_equal(np.concatenate(list(rows.chunks(999))), BITS)
    assert_array_equal(rows.subset(picks).take([1]), BITS[[2499]])
    assert_array_equal(rows.mean(), BITS.mean(axis=0))


def test_digest_follows_contents_and_width_but_not_storage():
    digest = Rows.from_array(BITS).digest()
    assert Rows.from_array(np.asfortranarray(BITS, float)).digest() == digest
    assert Rows.from_array(BITS[::-1]).digest() != digest
    assert Rows.from_array(np.pad(BITS, [(0, 0), (0, 1)])).digest() != digest


def test_values_of_any_kind_come_back_exactly_alone_and_joined():
    kinds = np.array([[[0, 1]], [[0.2, 1]], [[0.123, 1]], [[-1, np.nan]]], np.float32)
    for count in range(1, 5):
        rows = Rows.concatenate([Rows.from_array(values) for values in kinds[:count]])
        assert np.array_equal(rows.take(slice(None)), kinds[:count, 0], equal_nan=True)
        assert rows.is_bits == (count == 1)
