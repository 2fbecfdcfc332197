"""The plain data in pandas' pickles is read, and nothing in them is run."""

import pickle
from pathlib import Path

import h5py
import numpy as np
import pytest

from rbmcli.core.errors import RbmError
from rbmcli.io.readers import open_table
from rbmcli.io.readers.pickles import Opaque, plain_data
from rbmcli.io.reading import ReadOptions

PROTOCOLS = range(pickle.HIGHEST_PROTOCOL + 1)


class Touch:
    """Makes a file if it is ever unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(
    "value",
    [
        [None, True, False],
        [0, -1, 255, 70_000, 2**70, 0.25],
        ["", "größe", "a\nb", "x" * 300],
        [[], [1], [[2, 3], ["a"]]],
        list(range(2500)),  # appended in several batches
        [[str(n) for n in range(300)]] * 2,  # the second is a reference to the first
    ],
)
def test_plain_values_come_back(value, protocol):
    assert plain_data(pickle.dumps(value, protocol)) == value


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("length", range(5))
def test_tuples_become_lists(length, protocol):
    items = list(range(length))
    assert plain_data(pickle.dumps(["a", tuple(items), "z"], protocol)) == ["a", items, "z"]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_array_of_objects_gives_its_shape_and_items(protocol):
    array = np.array([["a", None], [1.5, "a"]], object)
    _, shape, _, _, items = plain_data(pickle.dumps(array, protocol))
    assert (shape, items) == ([2, 2], ["a", None, 1.5, "a"])


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_other_objects_are_opaque_and_never_built(tmp_path, protocol):
    content = pickle.dumps([1, Touch(tmp_path / "ran"), {"a": 1, "b": 2}, {3}, 2], protocol)
    first, *others, last = plain_data(content)
    assert (first, last) == (1, 2)
    assert [type(other) for other in others] == [Opaque] * 3
    assert not (tmp_path / "ran").exists()


def read_series(path, content):
    """The cells of a pandas series whose values are this pickle."""
    with h5py.File(path, "w") as file:
        group = file.create_group("series")
        group.attrs["pandas_type"], group["index"] = "series", np.arange(3)
        values = group.create_dataset("values", (1,), h5py.vlen_dtype(np.uint8))
        values[0], values.attrs["PSEUDOATOM"] = np.frombuffer(content, np.uint8), "object"
    with open_table(path, ReadOptions()) as table:
        return next(table.chunks).cells.ravel().tolist()


def test_a_pandas_column_of_texts_is_read(tmp_path):
    content = pickle.dumps(np.array(["red", None, "blue"], object))
    assert read_series(tmp_path / "data.h5", content) == ["red", "", "blue"]


def test_a_pandas_column_of_objects_is_refused(tmp_path):
    content = pickle.dumps(np.array(["red", Touch(tmp_path / "ran"), "blue"], object))
    with pytest.raises(RbmError, match="pickled objects, which are never loaded"):
        read_series(tmp_path / "data.h5", content)
    assert not (tmp_path / "ran").exists()


def test_a_truncated_pickle_is_refused(tmp_path):
    content = pickle.dumps(np.array(["red", None, "blue"], object))
    for end in range(1, len(content), 7):
        with pytest.raises(RbmError, match="pandas table that cannot be read"):
            read_series(tmp_path / "data.h5", content[:end])
