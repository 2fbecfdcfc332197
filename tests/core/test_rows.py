import numpy as np
import pytest
from numpy.testing import assert_array_equal

from rbmcli.core.errors import RbmError
from rbmcli.core.rows import Rows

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


@pytest.mark.parametrize("values", [[[1, -1]], [[np.nan]], [0, 1]])
def test_only_a_matrix_of_bits_is_packed(values):
    with pytest.raises(RbmError, match="0s and 1s"):
        Rows.from_array(values)
