"""The installed commands, in a real shell."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

DATA = Path(__file__).parents[2] / "data"


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipelines")
    shutil.copytree(DATA, folder / "data")
    shutil.copy(DATA / "digits.h5", folder / "data.h5")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(line, status=0):
        command = ["bash", "-o", "pipefail", "-c", line]
        result = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        assert result.returncode == status, result.stderr
        return result

    run("rbm train data.h5 --updates 200")
    run("hopfield store data/letters.txt")
    return run


def test_samples_are_scored_in_a_pipe(shell):
    scores = [float(x) for x in shell("rbm sample -n 500 | rbm score | sort -g").stdout.split()]
    assert len(scores) == 500
    assert -100 < scores[0] < scores[-1] < 0


def test_a_model_passes_through_a_pipe(shell):
    rows = shell("rbm train data.h5 --updates 50 -o - | rbm sample - -n 5").stdout.split()
    assert [len(row.split(",")) for row in rows] == [64] * 5


def test_noisy_letters_are_recalled_in_a_pipe(shell):
    line = "hopfield corrupt data/letters.txt --flip 0.02 --seed 1 | hopfield recall --seed 1"
    assert shell(line).stdout.split() == (DATA / "letters.txt").read_text().split()


def test_a_closed_pipe_exits_141_in_silence(shell):
    result = shell("rbm sample -n 100000 --steps 1 --seed 1 | head -1", status=141)
    assert result.stderr == ""


@pytest.mark.parametrize(
    "line", ["rbm --help", "rbm info", "hopfield info", "hopfield corrupt data.h5 --flip 0.1"]
)
def test_light_commands_do_not_import_numba(shell, line):
    imports = shell(f"PYTHONPROFILEIMPORTTIME=1 {line}").stderr
    assert "click" in imports
    assert "numba" not in imports
