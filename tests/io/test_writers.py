import csv

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import from_cell, printable, to_cell
from rbmcli.data.coding import Coding
from rbmcli.data.column_types import PIXELS, SPINS, Bits
from rbmcli.data.spelling import decode_cells
from rbmcli.io.reading import read_dataset, read_numbers, stream_rows
from rbmcli.io.writers import Writer
from rbmcli.io.writers.cells import CodedRows, RowScores

VALUES = np.array([[1, 0, 0, 1], [0, 1, 1, 1], [1, np.nan, 0, 0]], np.float32)
FOUR = (0, 1, 2, 3)
GLYPHS = Coding(4, FOUR, (Bits(4),), shape=(2, 2), layout="glyphs")
AWKWARD = Coding(4, FOUR, (Bits(4, SPINS),), names=("=SUM(A1)", "\x1b[31m", 'a,"b"', "# é\\x1b"))


@pytest.mark.parametrize("suffix", ["csv", "txt", "h5", "npy", "npz"])
@pytest.mark.parametrize(
    "coding", [Coding.bits(4), Coding(4, FOUR, (Bits(4, PIXELS),)), GLYPHS, AWKWARD]
)
def test_what_is_written_reads_back(tmp_path, coding, suffix):
    target = str(tmp_path / f"out.{suffix}")
    with Writer(target, CodedRows(coding)) as writer:
        writer.write(VALUES[:2])
        writer.write(VALUES[2:])
    with stream_rows(target, allow_missing=True) as rows:
        assert_array_equal(np.concatenate([batch.values for batch in rows]), VALUES)
    assert rows.coding.levels == coding.levels
    assert rows.coding.names == (None if suffix == "npy" else coding.names)
    assert rows.coding.shape == (None if suffix == "csv" else coding.shape)


def test_standard_output_uses_the_data_s_own_text(capsys):
    with Writer("-", CodedRows(GLYPHS)) as writer:
        writer.write(VALUES[2:], names=["A"])
        assert capsys.readouterr().out == "> A\n#?\n..\n\n"
    with Writer(
        "-", CodedRows(Coding(4, FOUR, (Bits(4, SPINS),), tuple("abcd")), ["id"])
    ) as writer:
        writer.write(VALUES[2:], kept=[["@p"]])
    assert capsys.readouterr().out == "a,b,c,d,id\n1,?,-1,-1,'@p\n"


def test_hdf5_holds_samples_names_and_kept_cells(tmp_path):
    with Writer(str(tmp_path / "out.h5"), CodedRows(GLYPHS)) as writer:
        writer.write(VALUES[:1], kept=[["p"]])
        writer.write(VALUES[1:2], names=["B"], kept=[["longer"]])
    with h5py.File(tmp_path / "out.h5") as file:
        assert (file["samples"].shape, file["samples"].dtype) == ((2, 2, 2), np.uint8)
        assert file["names"][:].tolist() == [b"", b"B"]
        assert file["kept"][:].tolist() == [[b"p"], [b"longer"]]
    assert len(read_dataset(tmp_path / "out.h5").rows) == 2


@pytest.mark.parametrize("suffix", ["csv", "h5", "npy", "npz"])
def test_numbers_read_back(tmp_path, suffix):
    with Writer(str(tmp_path / f"out.{suffix}"), RowScores()) as writer:
        writer.write(np.array([-1.25]))
        writer.write(np.array([1e-20]))
    assert read_numbers(tmp_path / f"out.{suffix}").ravel().tolist() == [-1.25, 1e-20]


def test_numbers_are_bare_with_kept_cells_after(capsys):
    with Writer("-", RowScores()) as writer:
        writer.write(np.array([-1 / 3]), kept=[["a,b", "-2"]])
    assert capsys.readouterr().out == '-0.3333333333,"a,b",-2\n'


def test_an_unknown_suffix_is_refused_on_entry(tmp_path):
    with pytest.raises(RbmError, match="--to"), Writer(str(tmp_path / "a.xlsx"), CodedRows(GLYPHS)):
        pass
    assert not list(tmp_path.iterdir())


def test_cells_for_json():
    assert decode_cells(VALUES[2:], Coding.spins(4)) == [[1, None, -1, -1]]


@settings(derandomize=True, max_examples=200, database=None, deadline=None)
@given(
    st.text("=+-@'\",\\x1b5c \t\n\x1b\x9b\u202eé", min_size=1).filter(lambda t: t == t.strip(" "))
)
def test_any_text_is_harmless_and_round_trips(text):
    ((cell,),) = csv.reader([to_cell(text)])
    assert from_cell(cell) == text
    assert cell.isprintable()
    assert printable(text).isprintable()
    assert cell[0] not in "=+-@" or cell[1:].isdecimal()
