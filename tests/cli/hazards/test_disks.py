"""Full disks, read-only folders, and processes that share a file or a pipe."""

import select
import signal
from pathlib import Path

import numpy as np
import pytest

from rbmcli.io.models import load_model
from rbmcli.models.rbm.model import RbmModel
from tests.processes import PATIENCE, finish, wait_until

TRAIN = "rbm train rows.npy --hidden 8 --seed 1 --learning-rate 0.001 --valid-share 0 --threads 1"


@pytest.fixture(autouse=True)
def _files(run):
    np.save("rows.npy", np.random.default_rng(0).random((20, 100)) < 0.5)
    run(f"{TRAIN} --updates 2")
    run("hopfield store rows.npy")


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def one_line_error(result):
    (line,) = result.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    "line", ["rbm convert rows.npy", "hopfield store rows.npy -o -", "rbm info"]
)
def test_a_full_standard_output_is_an_error(processes, line):
    with Path("/dev/full").open("w") as full:
        result = processes.run(line, status=1, stdout=full)
    assert "No space left" in result.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("line", "output", "room"),
    [
        ("rbm convert rows.npy", "old.csv", 1000),
        ("rbm convert rows.npy", "old.npz", 1000),
        ("rbm convert rows.npy", "old.h5", 3000),  # The rows' spool fits, and the HDF5 does not.
        ("hopfield store rows.npy", "hopfield.h5", 100),
        ("hopfield store rows.npy", "hopfield.h5", 20_000),
        (f"{TRAIN} --updates 2", "rbm.h5", 4000),
    ],
)
def test_a_full_disk_leaves_the_old_file(processes, run, line, output, room):
    line = f"{line} -o {output} --force -q"
    run(line)
    before = files()
    result = processes.run(line, status=1, file_limit=room)
    assert one_line_error(result) == f"Error: Cannot write {output}: File too large."
    assert files() == before


def test_no_room_to_spool_a_piped_model(processes):
    with Path("rbm.h5").open() as model:
        result = processes.run("rbm info -", status=1, stdin=model, file_limit=1000)
    assert "temporary copy of standard input" in one_line_error(result)


def test_no_room_to_spool_training_data(processes):
    np.save("rows.npy", np.random.default_rng(0).random((7000, 100)))
    result = processes.run(f"{TRAIN} --force -q", status=1, file_limit=1000)
    assert "temporary copy of the data" in one_line_error(result)


@pytest.mark.parametrize("line", [f"{TRAIN} --updates 1000000000", "rbm convert rows.npy"])
def test_a_read_only_folder_is_refused_before_any_work(processes, line):
    Path("locked").mkdir(0o555)
    result = processes.run(f"{line} -o locked/new.h5", status=1)
    assert "locked is not writable" in one_line_error(result)


def test_a_training_run_shuts_out_other_writers_and_not_readers(processes):
    checkpoint, old = Path("rbm.h5.checkpoint"), Path("rbm.h5").read_bytes()
    first = processes.start(f"{TRAIN} --force --updates 1000000000 --checkpoint-every 0.001")
    wait_until(checkpoint.exists, first)
    for line in (f"{TRAIN} --updates 2", "hopfield store rows.npy -o rbm.h5"):
        second = processes.run(f"{line} --force -q", status=1)
        assert "Another run is writing rbm.h5" in one_line_error(second)

    versions = set()

    def read_many_versions():
        versions.add(load_model(str(checkpoint), RbmModel).machine.weights.tobytes())
        return len(versions) == 20

    wait_until(read_many_versions, first)
    processes.run(f"rbm info {checkpoint}")
    first.send_signal(signal.SIGINT)
    finish(first, 130)
    assert Path("rbm.h5").read_bytes() == old


@pytest.mark.parametrize("line", ["rbm score --free-energy", "hopfield recall --seed 1"])
def test_each_row_of_a_slow_producer_is_answered_before_the_next(processes, run, line):
    rows = run("rbm convert rows.npy").stdout.splitlines(keepends=True)[:3]
    process = processes.start(line)
    for row, expected in zip(rows, run(line, "".join(rows)).stdout.splitlines(True), strict=True):
        process.stdin.write(row)
        process.stdin.flush()
        assert select.select([process.stdout], [], [], PATIENCE)[0]
        assert process.stdout.readline() == expected
    assert finish(process).stdout == ""
