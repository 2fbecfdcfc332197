import shutil
from pathlib import Path

import numpy as np
import pytest

from rbmcli.core.errors import RbmError
from rbmcli.data import rows, spool
from rbmcli.io.models import load_model
from rbmcli.io.reading import read_dataset
from rbmcli.models.rbm.model import RbmModel

DATA = Path(__file__).parents[2] / "data"


def test_rows_on_disk_train_to_the_same_weights_as_rows_in_memory(run, monkeypatch):
    shutil.copy(DATA / "digits.h5", ".")
    line = "rbm train digits.h5 --hidden 8 --updates 60 --seed 1"
    run(f"{line} -o memory.h5")
    monkeypatch.setattr(rows, "IN_MEMORY_BYTES", 100)
    assert isinstance(read_dataset("digits.h5").rows._stored, spool.SpooledRows)
    run(f"{line} -o disk.h5")
    memory, disk = (load_model(name, RbmModel) for name in ("memory.h5", "disk.h5"))
    assert disk.history["best_update"] > 0
    assert disk.history["digests"] == memory.history["digests"]
    assert np.array_equal(disk.machine.weights, memory.machine.weights)


@pytest.mark.parametrize("in_memory", [0, 4, 100])
def test_reads_and_writes_may_alternate(in_memory):
    with spool.Spool(in_memory=in_memory) as held:
        assert held.write(b"abc") == slice(0, 3)
        assert held.read(0, 1) == b"a"
        assert held.write(b"def") == slice(3, 6)
        assert held.read(2, 5) == b"cde"
        assert held.on_disk == (in_memory < 6)


def test_a_full_disk_names_the_data_and_the_remedy():
    message = r"temporary copy of rows\.csv: No space left.*TMPDIR"
    with (
        pytest.raises(RbmError, match=message),
        spool.Spool("rows.csv", path=Path("/dev/full")) as held,
    ):
        held.write(b"abc")
