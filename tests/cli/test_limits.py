from pathlib import Path

import h5py
import numpy as np
import pytest

from rbmcli.core import limits


@pytest.fixture
def files(run, monkeypatch):
    monkeypatch.setattr(limits, "memory_at_hand", lambda: 2 * 10**8)
    np.save("small.npy", np.eye(8, dtype=np.uint8))
    np.save("wide.npy", np.eye(2, 5000, dtype=np.uint8))
    np.savez("w.npz", weights=np.ones((8, 2)), visible_bias=np.ones(8), hidden_bias=np.ones(2))
    Path("graph.txt").write_text("16000000 1\n1 2 1\n")
    with h5py.File("hollow.h5", "w") as file:
        file.create_dataset("x", (10**9, 1000), float, chunks=(1, 100))[0, 0] = 1
    with Path("hollow.npy").open("wb") as stream:
        header = {"shape": (10**9, 1000), "fortran_order": True, "descr": "<f8"}
        np.lib.format.write_array_header_1_0(stream, header)


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rbm train small.npy --hidden 100000000", "over the limit of 16,777,216"),
        ("rbm train wide.npy --hidden 1000000", "over the limit of 4,294,967,296"),
        ("rbm train wide.npy --hidden 10000", "200 MB is at hand. Lower --hidden"),
        ("rbm train small.npy --method pcd --chains 1000000000", "Lower --chains"),
        ("rbm train hollow.h5", "never written"),
        ("rbm train hollow.npy", "declares an array of 1,000,000,000 x 1,000"),
        ("rbm markov wide.npy", "fewer states"),
        ("hopfield store wide.npy", "5,000 x 5,000 weights"),
        ("hopfield fit wide.npy", "5,000 x 5,000 weights"),
        ("hopfield capacity --units 5000", "5,000 x 5,000 weights"),
        ("hopfield import graph.txt", "16,000,000 variables"),
    ],
)
def test_an_oversized_request_is_refused(run, line, message):
    assert message in run(line, status=1).stderr


@pytest.mark.usefixtures("files")
def test_too_many_chains_or_states_are_refused(run):
    run("hopfield store small.npy")
    run("rbm import w.npz")
    many = "-n 2000000000"
    assert "Lower --chains" in run(f"rbm sample {many} --chains 1000000000", status=1).stderr
    assert "Lower --chains" in run(f"hopfield sample {many} --chains 1000000000", status=1).stderr
    assert "Lower -n" in run(f"hopfield anneal {many}", status=1).stderr


def test_the_tightest_control_group_bounds_the_memory(tmp_path, monkeypatch):
    (tmp_path / "job/step").mkdir(parents=True)
    (tmp_path / "own").write_text("0::/job/step\n")
    (tmp_path / "job/step/memory.max").write_text("max\n")
    monkeypatch.setattr(limits, "_CGROUPS", tmp_path)
    monkeypatch.setattr(limits, "_OWN_CGROUP", tmp_path / "own")
    assert limits.memory_at_hand() > 1000
    (tmp_path / "job/memory.max").write_text("1000\n")
    assert limits.memory_at_hand() == 0
