import os
import threading

import h5py
import numpy as np
import pytest

from rbmcli.core.errors import RbmError
from rbmcli.io.files import check_output, replacing, seekable


def test_a_failure_leaves_the_old_file_alone(tmp_path):
    target = tmp_path / "out"
    target.write_text("old")

    def run_out_of_space():
        with replacing(target) as path:
            path.write_text("half")
            raise OSError(28, "full")

    with pytest.raises(RbmError, match=r"Cannot write .*out: No space left"):
        run_out_of_space()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_replacing_follows_a_link_and_keeps_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch()
    real.chmod(0o640)
    link.symlink_to(real)
    with replacing(link) as path:
        path.write_text("new")
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o640)


def test_a_fifo_is_written_into_and_spooled_from(tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)

    def produce():
        with replacing(fifo) as path:
            path.write_text("through")

    threading.Thread(target=produce, daemon=True).start()
    with seekable(str(fifo)) as copy:
        assert copy.read_text() == "through"
    assert fifo.is_fifo()


def test_a_dash_is_standard_output(capsysbinary):
    with replacing("-") as path:
        path.write_bytes(b"\x00\xff")
    assert capsysbinary.readouterr().out == b"\x00\xff"


def test_outputs_are_checked_before_any_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with h5py.File("model.h5", "w") as file:
        file.attrs["format"] = np.bytes_("rbmcli")
    h5py.File("data.h5", "w").close()
    refusals = {
        "model.h5": "holds a model",
        "./data.h5": "also an input",
        "absent/out.csv": "does not exist",
        ".": "is a folder",
    }
    for target, message in refusals.items():
        with pytest.raises(RbmError, match=message):
            check_output(target, inputs=["data.h5:train"])
    check_output("model.h5", force=True)
    check_output("data.h5", inputs=["-"])
