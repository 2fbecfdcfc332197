"""The published MNIST model and rows that several benchmarks use."""

from pathlib import Path

from rbmcli.core.rows import Rows
from rbmcli.io.data import read_dataset
from rbmcli.io.foreign_rbm import read_foreign_rbm
from rbmcli.rbm.model import RBM


def published_model(data: Path) -> RBM:
    return read_foreign_rbm(str(data / "mnist" / "cd25_500.h5"))


def digits(data: Path, split: str) -> Rows:
    return read_dataset(f"{data}/mnist/binarized.h5:{split}").rows
