"""python -m benchmarks.run DATA [SUITE...]: print each figure beside its peer's."""

import importlib
import sys
from pathlib import Path

from benchmarks.harness import measure

SUITES = (
    "gibbs",
    "training",
    "annealing",
    "recall",
    "ising",
    "text",
    "startup",
    "digits_example",
    "scaling",
)


def main(data: str, *suites: str) -> None:
    print("| Work | Per | rbmcli | Peer | Peer's time | Ratio |\n|---|---|---|---|---|---|")
    for suite in suites or SUITES:
        for comparison in importlib.import_module(f"benchmarks.{suite}").comparisons(Path(data)):
            print(measure(comparison), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
