"""Real jobs of two ranks."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from rbmcli.io.models import load_model
from rbmcli.models.rbm.model import RbmModel
from tests.machines import masses, planted

BIN = Path(sys.executable).parent
DATA = Path(__file__).parents[2] / "data"
TRAIN = "rbm train digits.h5 --hidden 12 --gibbs-steps 3 --seed 1"


@pytest.fixture(autouse=True)
def _data(run):
    shutil.copytree(DATA, ".", dirs_exist_ok=True)


def command(line):
    program, *arguments = line.split()
    return [BIN / "mpiexec", "-n", "2", BIN / program, *arguments, "--mpi"]


def job(line, text=None):
    return subprocess.run(command(line), input=text, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    "line",
    [
        "rbm sample -n 150 --steps 20 --seed 1",
        "rbm sample -n 300 --chains 70 --steps 5 --thin 1 --sampler pt --seed 1",
        "rbm evaluate digits.h5 --method ais --max-steps 200",
        "hopfield anneal -n 3 --steps 20 --seed 1 --json",
    ],
)
def test_two_ranks_print_the_same_bytes_as_one_process(run, line):
    run(f"{TRAIN} --updates 100" if line.startswith("rbm") else "hopfield store letters.txt")
    result = job(line)
    assert result.returncode == 0, result.stderr
    assert result.stdout == run(line).stdout


def test_two_ranks_train_as_well_as_one_from_standard_input(run):
    def likelihood(model):
        return json.loads(run(f"rbm evaluate digits.h5 -m {model} --json").stdout)["log_likelihood"]

    rows = "\n".join(run("rbm convert digits.h5 --to csv").stdout.split()[:400])
    line = "rbm train --hidden 12 --gibbs-steps 3 --updates 1500 --valid-share 0"
    alone = []
    for seed in range(4):
        run(f"{line} --seed {seed} --force", rows)
        alone.append(likelihood("rbm.h5"))
    assert job(f"{line} --seed 0 -o two.h5", rows).returncode == 0
    spread = max(alone) - min(alone)
    assert spread < 0.6  # against a gain of 4 nats over independent pixels
    assert min(alone) - spread < likelihood("two.h5") < max(alone) + spread


def test_two_ranks_weigh_clusters_and_sample_them_as_one_does(run):
    rows, centres, own = planted([0.8, 0.15, 0.05], count=500)
    np.save("rows", rows)
    result = job("rbm train rows.npy --hidden 6 --updates 1200 --valid-share 0 --seed 1")
    assert "3 clusters" in result.stderr
    found = masses(load_model("rbm.h5", RbmModel).machine, centres)
    assert found == pytest.approx(np.bincount(own) / len(own), abs=0.02)
    line = "rbm sample -n 400 --steps 40 --seed 1"
    assert job(line).stdout == run(line).stdout


def test_labels_from_a_pipe_reach_every_rank():
    Path("rows.csv").write_text("0,1\n1,0\n0,1\n1,1\n")
    result = job("rbm train rows.csv --labels - --hidden 2 --updates 5", "a\nb\na\nb\n")
    assert result.returncode == 0, result.stderr
    assert load_model("rbm.h5", RbmModel).coding.label


def test_bad_input_is_reported_once_and_ends_the_job():
    result = job("rbm train", "0,1\n0,1,1\n0,1\n")
    assert result.returncode == 1
    assert result.stderr.count("line 2") == 1


def test_a_killed_rank_ends_the_job_and_leaves_a_checkpoint_that_resumes(run):
    line = f"{TRAIN} --updates 10000000 --checkpoint-every 0.05"
    with subprocess.Popen(command(line), stdout=subprocess.DEVNULL) as process:
        while not Path("rbm.h5.checkpoint").exists() and process.poll() is None:
            time.sleep(0.05)
        (proxy,) = children(process.pid)
        os.kill(int(children(proxy)[-1]), signal.SIGKILL)
        assert process.wait(timeout=60) != 0
    done = load_model("rbm.h5.checkpoint", RbmModel).history["updates"]
    run(f"rbm train digits.h5 --resume --updates {done + 10}")


def children(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
