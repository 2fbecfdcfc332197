"""Time and peak memory at 1× and 10× the data: python -m benchmarks.large DATA."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import click

ROWS, SAMPLES = 60_000, 100_000
SCALES = (1, 10)
READING = (
    "train {data} --epochs 1 --hidden 32 --gibbs-steps 1 --seed 1 --force -o trained.h5",
    "evaluate {data}",
    "score {data} -o out.npy",
    "transform {data} -o out.npy",
    "convert {data} -o out.npy",
)
SAMPLING = "sample -n {samples} --steps 1 --seed 1 -o out.npy"
# Few enough hidden units for an exact log Z to take no time beside the rows.
SMALL_MODEL = "train {data} --updates 100 --hidden 12 --seed 1"


class Cost(NamedTuple):
    seconds: float  # of CPU, which other work on the machine disturbs least
    megabytes: float


def make_files(data: Path, folder: Path) -> None:
    """MNIST's digits, repeated and sorted by class, and a few of them to compile kernels on."""
    import h5py
    import numpy as np

    with h5py.File(data / "mnist" / "grey.h5") as file:
        order = np.argsort(file["train/labels"][()], kind="stable")
        images = (file["train/images"][()] > 127).reshape(len(order), -1)[order].view(np.uint8)
    for count in (ROWS // 100, *(ROWS * scale for scale in SCALES)):
        rows = images[np.arange(count) * len(images) // count]
        np.save(folder / f"{count}.npy", rows)
        with h5py.File(folder / f"{count}.h5", "w") as file:
            file["rows"] = rows


def measure(line: str, folder: Path) -> Cost:
    command = [sys.executable, "-m", "rbmcli", "rbm", *line.split(), "--quiet"]
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise click.ClickException(f"`rbm {line}` failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(usage.ru_utime + usage.ru_stime, peak / 1e6)


def compare(line: str, suffix: str, folder: Path) -> str:
    """A row of the table."""
    small, large = (
        measure(line.format(data=f"{ROWS * scale}.{suffix}", samples=SAMPLES * scale), folder)
        for scale in SCALES
    )
    cells = (
        f"`{line.split()[0]}`",
        suffix,
        *(f"{cost.seconds:.1f} s" for cost in (small, large)),
        *(f"{cost.megabytes:.0f} MB" for cost in (small, large)),
        f"{large.megabytes / small.megabytes - 1:+.0%}",
    )
    return f"| {' | '.join(cells)} |"


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    """Measure the commands that stream. DATA holds mnist/grey.h5. Needs 2 GB of temporary disk."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child's peak memory starts at its parent's, so this process must never hold the rows.
        with ProcessPoolExecutor(1) as maker:
            maker.submit(make_files, data, folder).result()
        for line in (SMALL_MODEL, *READING, SAMPLING):
            measure(line.format(data=f"{ROWS // 100}.h5", samples=10), folder)
        click.echo("| Command | Input | CPU, 1× | CPU, 10× | Memory, 1× | Memory, 10× | Growth |")
        click.echo("|---|---|---|---|---|---|---|")
        for line in READING:
            for suffix in ("h5", "npy"):
                click.echo(compare(line, suffix, folder))
        click.echo(compare(SAMPLING, "none", folder))


if __name__ == "__main__":
    main()
