from pathlib import Path

import h5py
import numpy as np
import pytest

from rbmcli.core.errors import RbmError
from rbmcli.data.coding import Coding
from rbmcli.io.models import load_model, save_model
from rbmcli.models.rbm.model import RbmModel
from tests.machines import random_rbm


@pytest.fixture
def saved(tmp_path):
    path = str(tmp_path / "model.h5")
    save_model(path, RbmModel(random_rbm(6, 3), Coding.bits(6, (2, 3)), {"command": "é"}))
    return path


def test_a_model_comes_back_whole(saved):
    model = load_model(saved, RbmModel)
    assert np.array_equal(model.machine.weights, random_rbm(6, 3).weights)
    assert (model.coding.shape, model.history) == ((2, 3), {"command": "é"})


def test_an_edited_weight_fails_the_checksum(saved):
    with h5py.File(saved, "r+") as file:
        file["weights"][0, 0] += 1e-9
    with pytest.raises(RbmError, match="checksum"):
        load_model(saved, RbmModel)


def test_a_truncated_file_is_called_damaged(saved):
    Path(saved).write_bytes(Path(saved).read_bytes()[:-10])
    with pytest.raises(RbmError, match="damaged"):
        load_model(saved, RbmModel)


def test_a_newer_format_asks_for_an_upgrade(saved):
    with h5py.File(saved, "r+") as file:
        file.attrs["format_version"] = 2
    with pytest.raises(RbmError, match="Upgrade"):
        load_model(saved, RbmModel)
