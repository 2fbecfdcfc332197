import gzip
import subprocess
import sys

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from rbmcli.core.errors import RbmError
from rbmcli.io.readers import arrays
from rbmcli.io.reading import ReadOptions, read_dataset, read_numbers

IMAGES = np.random.default_rng(0).integers(0, 2, (9, 2, 3))
FLAT = IMAGES.reshape(9, 6)


@pytest.fixture(autouse=True)
def small_chunks_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(arrays, "CHUNK_CELLS", 24)


def save_hdf5(content, attributes=None, **options):
    with h5py.File("data.h5", "w", **options) as file:
        for key, array in content.items():
            file.create_dataset(key, data=array).attrs.update(attributes or {})


def assert_reads_images(source, shape=(2, 3), **options):
    data = read_dataset(source, ReadOptions(**options))
    assert_array_equal(data.rows.take(slice(None)), FLAT)
    assert data.coding.shape == shape


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["?", "u1", ">i4", ">f8", "f2"])
def test_every_container_and_type(tmp_path, dtype, order):
    images = IMAGES.astype(dtype, order=order)
    save_hdf5({"group/images": images, "labels": np.arange(9)})
    np.save("data.npy", images)
    np.savez_compressed("data.npz", images=images, labels=np.arange(9))
    for name in ("data.h5", "data.npy", "data.npz"):
        (tmp_path / "zipped").write_bytes(gzip.compress((tmp_path / name).read_bytes()))
        assert_reads_images(name)
        assert_reads_images("zipped")
    assert_reads_images("data.h5:/group/images")
    assert_reads_images(images)


def test_a_stated_image_shape():
    save_hdf5({"x": FLAT}, {"image_shape": (3, 2)})
    assert_reads_images("data.h5", (3, 2))


@pytest.mark.parametrize(
    ("shown", "shape"), [(FLAT, None), (FLAT.T, None), (np.moveaxis(IMAGES, 0, -1), (2, 3))]
)
def test_matlab_axes(shown, shape, caplog):
    save_hdf5({"x": shown.T}, {"MATLAB_class": "double"}, userblock_size=512)
    assert_reads_images("data.h5", shape)
    assert "read as 9 samples" in caplog.text
    assert len(read_numbers("data.h5")) == len(shown)


def test_shape_settles_which_matlab_axis_holds_samples():
    save_hdf5({"x": FLAT[:2].T}, {"MATLAB_class": "double"})
    data = read_dataset("data.h5", ReadOptions(shape=(1, 6)))
    assert_array_equal(data.rows.take(slice(None)), FLAT[:2])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("data.h5", r"several arrays.*a \(9x6\), b \(9x6\)"),
        ("data.h5:c", 'no numeric array "c"'),
        ("data.h5:b", r"data.h5:b, row 1, column \d: \"7\""),
        ("absent.h5:a", "No such file"),
    ],
)
def test_wrong_array_choices(source, message):
    save_hdf5({"a": FLAT, "b": 7 * FLAT})
    with pytest.raises(RbmError, match=message):
        read_dataset(source)


def test_models_pandas_files_and_pickles_are_not_data():
    save_hdf5({"frame/block0_values": FLAT})
    with h5py.File("data.h5", "a") as file:
        file["frame"].attrs["pandas_type"] = "frame"
    with h5py.File("model.h5", "w") as file:
        file.attrs["format"] = np.bytes_("rbmcli")
    np.save("objects.npy", FLAT.astype(object))
    for name, message in {
        "data.h5": "pandas",
        "model.h5": "a model",
        "objects.npy": "plain",
    }.items():
        with pytest.raises(RbmError, match=message):
            read_dataset(name)


@pytest.mark.parametrize("name", ["data.h5", "data.npy", "data.npz"])
@pytest.mark.parametrize("end", [20, -20])
def test_truncated_files(tmp_path, name, end):
    save_hdf5({"x": FLAT})
    np.save("data.npy", FLAT)
    np.savez("data.npz", FLAT)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:end])
    with pytest.raises(RbmError, match=name):
        read_dataset(name)


def test_the_data_path_does_not_load_numba():
    code = "import sys, rbmcli.io.reading, rbmcli.io.writers; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_an_archive_with_unknown_compression(tmp_path):
    np.savez("data.npz", FLAT)
    content = bytearray((tmp_path / "data.npz").read_bytes())
    content[content.index(b"PK\x01\x02") + 10] = 77  # the directory entry's method
    (tmp_path / "data.npz").write_bytes(content)
    with pytest.raises(RbmError, match="cannot be unpacked"):
        read_dataset("data.npz")
