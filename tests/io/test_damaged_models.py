from dataclasses import replace

import h5py
import numpy as np
import pytest
from scipy.sparse import csr_array

from rbmcli.core.errors import RbmError
from rbmcli.data.coding import Coding
from rbmcli.io.model_file import read_model_file, write_model_file
from rbmcli.io.models import load_model, save_model
from rbmcli.models.base import CodedModel
from rbmcli.models.memory.learning import learn_memory
from rbmcli.models.pairwise.ising import Ising
from rbmcli.models.pairwise.model import PairwiseModel
from rbmcli.models.rbm.model import RbmModel
from tests.machines import random_rbm

SPINS = [[1, -1, 1, -1], [1, 1, -1, -1]]
MACHINES = {
    "rbm": replace(random_rbm(4, 3), ladder=(random_rbm(4, 3),)),
    "hebb": learn_memory(SPINS, "hebb"),
    "dense": learn_memory(SPINS, "polynomial"),
    "sparse": Ising(csr_array(1 - np.eye(4)), np.zeros(4)),
}


@pytest.fixture(params=MACHINES)
def path(request, tmp_path):
    path = tmp_path / f"{request.param}.h5"
    kind = RbmModel if request.param == "rbm" else PairwiseModel
    save_model(str(path), kind(MACHINES[request.param], Coding.bits(4)))
    return path


def loaded(path):
    model = load_model(str(path), CodedModel)
    arrays, settings = model.machine.to_parts()
    return {name: array.tolist() for name, array in arrays.items()}, settings, model.coding


def test_a_flipped_bit_is_refused_or_changes_nothing(path):
    sound, expected, refused = path.read_bytes(), loaded(path), 0
    for bit in np.random.default_rng(0).choice(8 * len(sound), 100):
        content = bytearray(sound)
        content[bit // 8] ^= 1 << bit % 8
        path.write_bytes(content)
        try:
            assert loaded(path) == expected
        except RbmError:
            refused += 1
    assert refused


def test_any_truncation_is_called_damage(path):
    sound = path.read_bytes()
    for size in range(8, len(sound), 211):
        path.write_bytes(sound[:size])
        with pytest.raises(RbmError, match="damaged"):
            loaded(path)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda array: array[..., :-1], "shape|size|malformed"),
        (lambda array: array[None], "shape|table|malformed"),
        (lambda array: array.astype(np.float16), "type"),
        (lambda array: array.astype("S8"), "type"),
        (lambda array: array * np.nan, "not finite"),
    ],
)
def test_a_faulty_array_is_refused_even_with_a_true_checksum(path, spoil, message):
    contents = read_model_file(str(path))
    for name, array in contents.arrays.items():
        if array.size:
            arrays = contents.arrays | {name: spoil(array)}
            write_model_file(str(path), replace(contents, arrays=arrays))
            with pytest.raises(RbmError, match=f"not a valid model.*({message})"):
                loaded(path)


@pytest.mark.parametrize("part", ["model", "coding", "history"])
def test_malformed_metadata_is_refused(path, part):
    contents = read_model_file(str(path))
    write_model_file(str(path), replace(contents, metadata=contents.metadata | {part: [1]}))
    with pytest.raises(RbmError, match="not a valid model"):
        loaded(path)


@pytest.mark.parametrize("path", ["sparse"], indirect=True)
@pytest.mark.parametrize(("name", "values"), [("indices", [99] * 12), ("indptr", [0, 99, 0, 0, 0])])
def test_sparse_weights_cannot_point_outside_themselves(path, name, values):
    contents = read_model_file(str(path))
    contents.arrays[f"weights/{name}"] = np.array(values)
    write_model_file(str(path), contents)
    with pytest.raises(RbmError, match="sparse weights are malformed"):
        loaded(path)


@pytest.mark.parametrize("path", ["rbm"], indirect=True)
@pytest.mark.parametrize("link", [h5py.SoftLink("/"), h5py.ExternalLink("other.h5", "/"), None])
def test_links_are_refused(path, link):
    with h5py.File(path, "r+") as file:
        file["extra"] = link or file["/"]
    with pytest.raises(RbmError, match="link"):
        loaded(path)
