"""Every reader gives back the table that was written, or raises RbmError."""

import gzip
import io

import h5py
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import sparse
from scipy.io import savemat

from rbmcli.core.errors import RbmError
from rbmcli.io.readers import arrays
from rbmcli.io.reading import read_dataset, read_numbers

quick = settings(
    max_examples=15,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def saved(save):
    def content(bits):
        save(stream := io.BytesIO(), bits)
        return stream.getvalue()

    return content


def save_hdf5(stream, bits):
    with h5py.File(stream, "w", libver="latest") as file:
        file.create_dataset("x", data=bits, fletcher32=True)


def lines(bits, letters, between="", before="", after="\n"):
    rows = (between.join(letters[bit] for bit in row) for row in bits)
    return "".join(before + row + after for row in rows).encode()


def idx(bits):
    return b"\0\0\x08\x02" + np.array(bits.shape, ">u4").tobytes() + bits.tobytes()


def glyphs(bits):
    return b"\n".join(lines(row.reshape(2, -1), ".#") for row in bits)


npy = saved(np.save)
CHECKSUMMED = {
    "h5": saved(save_hdf5),
    "npz": saved(np.savez),
    "packed.npz": saved(np.savez_compressed),
    "sparse.npz": saved(lambda stream, bits: sparse.save_npz(stream, sparse.csr_array(bits))),
    "npy.gz": lambda bits: gzip.compress(npy(bits), mtime=0),
    "idx.gz": lambda bits: gzip.compress(idx(bits), mtime=0),
    "csv.gz": lambda bits: gzip.compress(lines(bits, "01", ","), mtime=0),
    "mat": saved(lambda stream, bits: savemat(stream, {"x": bits.T}, do_compression=True)),
}
SIZED = CHECKSUMMED | {
    "npy": npy,
    "columns.npy": lambda bits: npy(np.asfortranarray(bits)),
    "idx": idx,
    "plain.mat": saved(lambda stream, bits: savemat(stream, {"x": bits.T})),
    "png": saved(lambda stream, bits: Image.fromarray(255 * bits).save(stream, "png")),
}
FORMATS = SIZED | {
    "csv": lambda bits: lines(bits, "01", ","),
    "txt": lambda bits: lines(bits, "01"),
    "glyphs": glyphs,
}


@st.composite
def tables(draw):
    shape = draw(st.integers(9, 20)), draw(st.sampled_from([4, 6, 8]))
    return np.random.default_rng(draw(st.integers(0, 999))).integers(0, 2, shape, np.uint8)


def read_back(folder, suffix, content):
    """The values in order, or None if the file is refused."""
    (path := folder / f"data.{suffix}").write_bytes(content)
    try:
        return read_dataset(str(path)).rows.take(slice(None)).ravel().tolist()
    except RbmError:
        return None


@pytest.mark.parametrize("suffix", FORMATS)
@quick
@given(bits=tables(), place=st.integers(0, 2**32), change=st.integers(1, 255))
def test_a_file_is_read_truly_or_refused(tmp_path, suffix, bits, place, change):
    content, values = bytearray(FORMATS[suffix](bits)), bits.ravel().tolist()
    assert read_back(tmp_path, suffix, content) == values

    place = np.random.default_rng(place).integers(len(content))
    if (cut := read_back(tmp_path, suffix, content[:place])) is not None:
        # Text does not state its length, so its first part is a sound file.
        assert cut == (values if suffix in SIZED else values[: len(cut)])

    content[place] ^= change
    changed = read_back(tmp_path, suffix, content)
    if suffix in CHECKSUMMED:
        assert changed in (None, values)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_column_major_arrays_are_read_in_chunks(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(arrays, "CHUNK_CELLS", 20)
    values = np.arange(66.0).reshape(11, 2, 3)
    (tmp_path / "x").write_bytes(pack(npy(np.asfortranarray(values))))
    assert np.array_equal(read_numbers(str(tmp_path / "x")), values.reshape(11, 6))


def test_a_second_array_in_an_npy_file_is_not_dropped(tmp_path):
    (tmp_path / "x.npy").write_bytes(2 * npy(np.eye(3)))
    with pytest.raises(RbmError, match="several arrays"):
        read_numbers(str(tmp_path / "x.npy"))


@pytest.mark.parametrize(("suffix", "place", "value"), [("plain.mat", 177, 164), ("idx", 9, 251)])
def test_a_false_type_or_width_is_refused(tmp_path, suffix, place, value):
    content = bytearray(FORMATS[suffix](np.eye(12, 6, dtype=np.uint8)))
    content[place] = value
    assert read_back(tmp_path, suffix, content) is None


def write_source(path, rows=4):
    with h5py.File(path, "w") as file:
        file["x"] = np.ones((rows, 3))


def virtual(file, source):
    write_source(source)
    layout = h5py.VirtualLayout((4, 3), float)
    layout[:] = h5py.VirtualSource(source.name, "x", (4, 3))
    file.create_virtual_dataset("x", layout)


def linked(file, source):
    write_source(source)
    file["x"], file["labels"] = h5py.ExternalLink(source.name, "x"), np.zeros(4)


def raw(file, source):
    np.ones((4, 3)).tofile(source)
    file.create_dataset("x", (4, 3), float, external=str(source))


@pytest.mark.parametrize(
    ("refer", "spoil"),
    [
        *((refer, lambda source: source.unlink()) for refer in (virtual, linked, raw)),
        *((refer, lambda source: source.write_bytes(b"1")) for refer in (virtual, linked, raw)),
        (virtual, lambda source: write_source(source, rows=2)),
    ],
)
def test_a_lost_source_is_an_error_and_not_zeros(tmp_path, refer, spoil):
    with h5py.File(path := str(tmp_path / "data.h5"), "w") as file:
        refer(file, tmp_path / "source")
    assert read_numbers(path).tolist() == [[1, 1, 1]] * 4
    spoil(tmp_path / "source")
    with pytest.raises(RbmError, match=r"takes its values from .*source"):
        read_numbers(path)
