"""Exchange with other tools."""

from typing import Any

from rbmcli import api
from rbmcli.cli.flags import MODEL, argument, command, data
from rbmcli.cli.terminal import command_line
from rbmcli.options.common import QUIET, RBM_MODEL
from rbmcli.options.exchange import ALPHABET, FROM_RBM, TO_RBM
from rbmcli.options.output import ANY_FILE, FORCE, NAMED_FILE, NEW_RBM, TO_TABLE
from rbmcli.options.reading import KEEP, READING, SHAPE


@command(data(), ANY_FILE, TO_TABLE, FORCE, *READING, KEEP, QUIET)
def convert(**values: Any) -> None:
    """Write DATA as HDF5, npy, npz or CSV, with its values unchanged.

    Example: rbm convert data/digits.h5 -o digits.csv
    """
    api.convert(**values)


@command(argument("file"), FROM_RBM, ALPHABET, *NEW_RBM, SHAPE, QUIET)
def import_(**values: Any) -> None:
    """Make a model from another tool's npz, MATLAB or HDF5 file.

    The arrays are weights, visible_bias and hidden_bias, or have the names that Hinton's code,
    scikit-learn or the rbms package gives them. Of an rbms archive the last update is read,
    unless one is named, as in FILE:update_100.

    Example: rbm import published.npz --shape 28x28
    """
    api.import_rbm(command=command_line(), **values)


@command(MODEL, RBM_MODEL, NAMED_FILE, TO_RBM, FORCE, QUIET)
def export(**values: Any) -> None:
    """Write a model's parameters for NumPy, MATLAB, scikit-learn or the rbms package.

    Example: rbm export rbm.h5 -o weights.npz
    """
    api.export_rbm(**values)
