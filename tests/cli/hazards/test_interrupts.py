"""Ctrl-C during work that would otherwise take hours."""

import select
import signal
from pathlib import Path

import numpy as np
import pytest

from tests.processes import PATIENCE, finish

MANY = 10**12
TRAIN = "rbm train rows.npy --seed 1 --valid-share 0"
ENDLESS_AIS = f"--method ais --precision 1e-9 --max-steps {MANY}"
CASES = [
    ("", f"{TRAIN} --updates {MANY}"),
    *(
        (f"{TRAIN} --hidden 30 --updates 5", f"rbm {line}")
        for line in (
            f"sample --steps {MANY} --sampler gibbs",
            f"sample --steps {MANY} --sampler metropolis",
            f"sample --steps {MANY} --sampler pt",
            f"evaluate rows.npy {ENDLESS_AIS}",
            "evaluate rows.npy --method exact",
        )
    ),
    (f"{TRAIN} --hidden 8 --updates 50 --method ptt", f"rbm sample --steps {MANY} --sampler ptt"),
    *(
        ("hopfield store rows.npy", f"hopfield {line}")
        for line in (
            f"sample --steps {MANY}",
            "evaluate rows.npy --method exact",
            f"anneal --steps {MANY}",
        )
    ),
    # Wide enough for a second thread to take some of the probes.
    ("hopfield store wide.npy", f"hopfield recall wide.npy --temperature 1 --max-sweeps {MANY}"),
]


@pytest.mark.parametrize(("preparation", "line"), CASES, ids=[line for _, line in CASES])
def test_ctrl_c_ends_long_work(processes, run, preparation, line):
    rng = np.random.default_rng(0)
    np.save("rows.npy", rng.random((10, 38)) < 0.5)
    np.save("wide.npy", rng.random((100, 300)) < 0.5)
    if preparation:
        run(preparation)
    launch = [Path(__file__).with_name("announce.py")]
    process = processes.start(f"{line} --threads 2 -q", launch=launch)
    assert select.select([process.stdout], [], [], PATIENCE)[0]
    assert process.stdout.readline() == "working\n", process.stderr.read()
    process.send_signal(signal.SIGINT)
    finish(process, 130)
