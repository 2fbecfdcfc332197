"""python -m benchmarks.reproduce DATA [NAME...]: train with the commands and print the results."""

import json
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.cluster.vq import kmeans, vq

from rbmcli.io.reading import ReadOptions, read_dataset

DENSITY_TARGETS = {"nltcs": -6.05, "mushrooms": -10.8, "dna": -91.0}
# Each file's options for `hopfield import`, and its best known objective.
PROBLEMS = {
    "G1.txt": ("", 11624),
    "G11.txt": ("", 564),
    "G14.txt": ("", 3064),
    "G22.txt": ("", 13359),
    "bqp50-1.sparse": ("", -2098),
    "gka1b.sparse": ("", -133),
    "bqp50_1.qubo": ("--maximize", 2098),
}


def output_of(program: str, *arguments: object) -> str:
    command = [str(Path(sys.executable).with_name(program)), *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


rbm, hopfield = partial(output_of, "rbm"), partial(output_of, "hopfield")


def train(data: object, model: Path, *options: object) -> str:
    start = time.monotonic()
    rbm("train", data, "-o", model, "--force", "--seed", 1, *options)
    return f"{time.monotonic() - start:.0f} s"


def likelihood(test: object, model: Path) -> str:
    report = json.loads(rbm("evaluate", test, "-m", model, "--json"))
    doubt = "" if report["reliable"] else ", not reliable"
    return f"{report['log_likelihood']:.2f} ± {report['log_z_stderr']:.2f}{doubt}"


def density(name: str, data: Path, model: Path) -> Iterator[tuple[str, ...]]:
    rows, valid, test = (
        f"{data}/density/{name}.{part}.data" for part in ("train", "valid", "test")
    )
    took = train(rows, model, "--valid", valid)
    yield name, "`--valid`", took, likelihood(test, model), str(DENSITY_TARGETS[name])


def mnist(options: str, target: str, data: Path, model: Path) -> Iterator[tuple[str, ...]]:
    file = data / "mnist" / "binarized.h5"
    took = train(f"{file}:train", model, *shlex.split(options))
    yield "MNIST", f"`{options}`", took, likelihood(f"{file}:test", model), target


def labelled_mnist(options: str, target: str, data: Path, model: Path) -> Iterator[tuple[str, ...]]:
    file = data / "mnist" / "grey.h5"
    took = train(
        f"{file}:train/images", model, "--labels", f"{file}:train/labels", *options.split()
    )
    test = f"{file}:test/images", "--labels", f"{file}:test/labels"
    report = json.loads(rbm("evaluate", *test, "-m", model, "--max-steps", 1000, "--json"))
    yield "MNIST, labelled", f"`{options}`", took, f"{1 - report['accuracy']:.2%} wrong", target


def imputation(data: Path, model: Path) -> Iterator[tuple[str, ...]]:
    """Errors on a fifth of the test bits, as a share of those of each column's commonest value."""
    rows, test = (
        np.loadtxt(data / "density" / f"mushrooms.{part}.data", delimiter=",")
        for part in ("train", "test")
    )
    rng = np.random.default_rng(0)
    seen, gaps, filled = (model.with_name(f"{name}.npy") for name in ("seen", "gaps", "filled"))
    hidden = rng.random(test.shape) < 0.2
    np.save(gaps, np.where(hidden, np.nan, test))
    baseline = (test != (rows.mean(axis=0) > 0.5))[hidden].sum()
    for share in (0, 0.2):
        np.save(seen, np.where(rng.random(rows.shape) < share, np.nan, rows))
        took = train(seen, model)
        rbm("impute", gaps, "-m", model, "-o", filled)
        errors = f"{(np.load(filled) != test).sum() / baseline:.3f} of the mode's errors"
        yield f"mushrooms, {share:.0%} missing in training", "defaults", took, errors, "0.333"


def genomes(data: Path, model: Path) -> Iterator[tuple[str, ...]]:
    """The samples' shares of the data's three clusters: 3-means on two principal components."""
    file = data / "genomes" / "805_SNP_1000G_real.hapt.gz"
    rows = read_dataset(file, ReadOptions(ignore="1,2")).rows.take(slice(None))
    mean = rows.mean(axis=0)
    axes = np.linalg.eigh(np.cov(rows.T))[1][:, -2:]
    centres, _ = kmeans((rows - mean) @ axes, 3, seed=0)

    def shares(points: np.ndarray) -> np.ndarray:
        return np.bincount(vq((points - mean) @ axes, centres)[0], minlength=3) / len(points)

    def percentages(points: np.ndarray) -> str:
        return ", ".join(f"{share:.1%}" for share in shares(points)[np.argsort(-shares(rows))])

    pairs, samples = np.triu_indices(rows.shape[1], 1), model.with_name("samples.npy")
    for options in ("", "--method pcd"):
        took = train(file, model, "--ignore", "1,2", *options.split())
        rbm("sample", model, "-n", 10_000, "--seed", 1, "-o", samples)
        drawn = np.load(samples)
        match = np.corrcoef(np.cov(drawn.T)[pairs], np.cov(rows.T)[pairs])[0, 1]
        found = f"{percentages(drawn)}; pairs {match:.3f}"
        yield "genomes", f"`{options}`" if options else "defaults", took, found, percentages(rows)


def kunitz(data: Path, model: Path) -> Iterator[tuple[str, ...]]:
    """The share of true contacts among the 25 strongest couplings of sites 5 or more apart."""
    options = "--hidden 100 --updates 10000"
    took = train(data / "protein" / "Kunitz_domain_MSA.fasta", model, *options.split())
    lines = rbm("couplings", model, "--min-separation", 5, "--seed", 1).splitlines()
    i, j = np.loadtxt(lines[1:26], int, delimiter=",", usecols=(0, 1)).T
    contacts = np.loadtxt(data / "protein" / "Kunitz_contact_map.txt")[i - 1, j - 1] != 0
    yield "Kunitz", f"`{options}`", took, f"{contacts.mean():.0%} contacts", "85%"


def maxcut(data: Path, model: Path) -> Iterator[tuple[str, ...]]:
    options = "--time-limit 20"
    for name, (sense, best_known) in PROBLEMS.items():
        hopfield("import", data / "graphs" / name, "-o", model, "--force", *sense.split())
        start = time.monotonic()
        best = json.loads(hopfield("anneal", model, "--seed", 1, "--json", *options.split()))
        took = f"{time.monotonic() - start:.0f} s"
        found = f"{best['objective']:.12g}, by {best['hits']} chains"
        yield name, f"`{options}`", took, found, str(best_known)


RUNS = {
    **{name: partial(density, name) for name in DENSITY_TARGETS},
    "mnist": partial(mnist, "--hidden 500 --time-limit 300", "-86.34"),
    "mnist-long": partial(mnist, "--hidden 500 --time-limit 660 --valid-share 0", "-84.5"),
    "mnist-labels": partial(labelled_mnist, "--epochs 15", "3%"),
    "mnist-deep": partial(labelled_mnist, "--hidden 500,500 --time-limit 600", "1.8%"),
    "imputation": imputation,
    "genomes": genomes,
    "kunitz": kunitz,
    "maxcut": maxcut,
}


def main(data: str, *names: str) -> None:
    print("| Data | Options | Training | Result | Target |\n|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for name in names or RUNS:
            for cells in RUNS[name](Path(data), Path(folder) / "model.h5"):
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
