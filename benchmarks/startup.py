"""A whole warm `rbm sample`, beside the least that any program on the same libraries takes."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Comparison

DIGITS = Path(__file__).parents[1] / "data" / "digits.h5"
BARE_SCRIPT = """
import h5py
import numba
import numpy


@numba.njit(cache=True)
def first(values):
    return values[0]


first(numpy.ones(1))
"""


def comparisons(data: Path) -> Iterator[Comparison]:
    """The harness's first round fills Numba's cache and Python's, for both sides."""
    makers = {
        "cd25_500": ("import", data / "mnist" / "cd25_500.h5"),
        "8×8 digits": ("train", DIGITS, "--epochs", "1", "--seed", "1"),
    }
    with TemporaryDirectory() as folder:
        script, model = Path(folder) / "bare.py", Path(folder) / "rbm.h5"
        script.write_text(BARE_SCRIPT)
        ours, peer = (
            partial(_rbm, "sample", model, "-n", "1", "--steps", "1"),
            partial(_run, script),
        )
        for name, maker in makers.items():
            _rbm(*maker, "-o", model, "--force")
            work = f"`rbm sample -n 1 --steps 1`, {name}"
            yield Comparison(work, "a bare Numba script", "run", ours, peer, 1, 1)


def _rbm(*arguments: str | Path) -> None:
    _run("-m", "rbmcli", "rbm", *arguments, "--quiet")


def _run(*arguments: str | Path) -> None:
    # An installed package has its bytecode, which a checkout must be allowed to write.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, *arguments]
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
