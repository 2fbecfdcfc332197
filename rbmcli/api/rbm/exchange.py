"""RBMs from and to other tools."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rbmcli.api.models import write_model
from rbmcli.core.errors import RbmError
from rbmcli.data.coding import Coding
from rbmcli.data.column_types import Categories
from rbmcli.io.exchange.rbm import read_foreign_rbm, write_foreign_rbm
from rbmcli.io.exchange.rbms import write_archive
from rbmcli.io.files import check_output, is_regular, output_name
from rbmcli.io.models import load_model
from rbmcli.io.readers.fasta import DNA, PROTEIN, RNA
from rbmcli.mcmc.path import fit_base_bias
from rbmcli.models.rbm.model import RbmModel
from rbmcli.units.rbm import RBM

log = logging.getLogger(__name__)

# `rbms` has these letters in this order, but numbers the gap first.
ALPHABETS = {"protein": PROTEIN, "dna": DNA, "rna": RNA}
_SUFFIXES = {".npz": "npz", ".mat": "mat", ".h5": "rbms", ".hdf5": "rbms"}


def import_rbm(file: str, output: str, force: bool, command: str, **values: Any) -> None:
    write_model(lambda: _read(file, **values), [file], output, force, command)


def _read(
    source: str, shape: tuple[int, int] | None, format: str | None, alphabet: str | None
) -> RbmModel:
    """`alphabet` names the states of a Potts model: protein, dna, rna or numbers."""
    rbm = read_foreign_rbm(source, format)
    if not rbm.visible.is_binary:
        rbm, coding = _name_states(rbm, alphabet, shape)
    elif alphabet:
        raise RbmError(f"{source} has binary units. Drop --alphabet, which is for Potts models.")
    else:
        coding = Coding.bits(rbm.units, shape)
    return RbmModel(replace(rbm, base_bias=fit_base_bias(rbm)), coding)


def export_rbm(model: str, output: str, to: str | None, force: bool) -> None:
    """Only the parameters are written: no format has a place for the coding of the columns."""
    check_output(output, inputs=[model], force=force)
    if is_regular(output) and not force:  # It may be another tool's whole training run.
        raise RbmError(f"{output} already exists. Choose another -o, or pass --force.")
    loaded = load_model(model, RbmModel)
    if not (format := to or _SUFFIXES.get(Path(output).suffix.lower())):
        raise RbmError(f"Name a format for {output_name(output)}: --to, or .npz, .mat or .h5.")
    _check_units(loaded.machine, format)
    if format == "rbms":
        write_archive(output, _in_rbms_order(loaded))
    else:
        write_foreign_rbm(output, loaded.machine, format)


def _name_states(
    rbm: RBM, alphabet: str | None, shape: tuple[int, int] | None
) -> tuple[RBM, Coding]:
    sites, states = len(rbm.visible.widths), int(rbm.visible.widths[0])
    if alphabet is None:
        alphabet = "protein" if states == len(PROTEIN) else "numbers"
        log.info("the %d states are read as %s (--alphabet changes that)", states, alphabet)
    names, layout = tuple(map(str, range(states))), "table"
    if alphabet != "numbers":
        names, layout = tuple(ALPHABETS[alphabet]), "fasta"
        if len(names) != states:
            raise RbmError(f"--alphabet {alphabet} has {len(names)} states, the model {states}.")
        rbm = _rotate_states(rbm, -1)
    blocks = (Categories(sites, names),)
    return rbm, Coding(sites, tuple(range(sites)), blocks, shape=shape, layout=layout)


def _in_rbms_order(model: RbmModel) -> RBM:
    lists = {block.categories for block in model.coding.blocks if isinstance(block, Categories)}
    if len(lists) == 1 and next(iter(lists)) in map(tuple, ALPHABETS.values()):
        return _rotate_states(model.machine, 1)
    if any(names != tuple(map(str, range(len(names)))) for names in lists):
        orders = "; ".join(sorted(", ".join(names) for names in lists))
        log.info("rbms will know the categories by their places, from 0: %s", orders)
    return model.machine


def _rotate_states(rbm: RBM, places: int) -> RBM:
    by_site = np.arange(rbm.units).reshape(len(rbm.visible.widths), -1)
    order = np.roll(by_site, places, axis=1).ravel()
    return rbm.with_parameters(rbm.weights[order], rbm.visible.bias[order], rbm.hidden.bias)


def _check_units(rbm: RBM, format: str) -> None:
    if not rbm.hidden.is_binary:
        raise RbmError(f"The {format} format holds only binary hidden units.")
    kinds = sorted({block.name for block in rbm.visible.blocks})
    is_potts = kinds == ["categorical"] and len(set(rbm.visible.widths)) == 1
    if rbm.visible.is_binary or (is_potts and format == "rbms"):
        return
    potts = ", or columns with equally many categories" if format == "rbms" else ""
    remedy = "Use --to rbms." if is_potts else "Read the model file itself, which is plain HDF5."
    raise RbmError(
        f"The {format} format holds only binary units{potts}, "
        f"and this model has {' and '.join(kinds)} units. {remedy}"
    )
