"""Reading what a run learns from: rows, their weights, and held-out rows."""

import logging
from dataclasses import replace

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.data.coding import Coding
from rbmcli.data.table import Table
from rbmcli.io.reading import Dataset, ReadOptions, Source, Typing, read_dataset, read_numbers
from rbmcli.models.rbm.sequences.sites import UNKNOWN, Sites, identity_weights
from rbmcli.training.data import TrainingData
from rbmcli.units.layer import Layer

log = logging.getLogger(__name__)

FASTA_IDENTITY = 0.8
_MISSING = 255  # The letter of a missing cell, which like a gap matches only its own kind.


def read_training_data(
    source: Source,
    reading: ReadOptions,
    valid: Source | None,
    weights: Source | None,
    typing: Typing | None = None,
    valid_labels: str | Table | None = None,
    identity: float | None = None,
) -> TrainingData:
    data = read_dataset(source, reading, typing=typing or Typing(), allow_missing=True)
    log.info("read %d rows: %s", len(data.rows), data.coding.describe())
    held_out = None if valid is None else _read_valid(valid, reading, data.coding, valid_labels)
    given = row_weights(data, weights, identity, "sequences")
    if held_out is None:
        return TrainingData(data.coding, data.rows, given)
    valid_weights = row_weights(held_out, None, identity, "held-out sequences")
    return TrainingData(data.coding, data.rows, given, held_out.rows, valid_weights)


def row_weights(
    data: Dataset, weights: Source | None, identity: float | None, what: str
) -> Floats | None:
    """None if the rows count equally. `what` names them in the log."""
    given = None if weights is None else _read_weights(weights, len(data.rows))
    by_identity = _sequence_weights(data, identity, what)
    if given is None or by_identity is None:
        return by_identity if given is None else given
    return by_identity * given


def _read_valid(
    source: Source, reading: ReadOptions, coding: Coding, labels: str | Table | None
) -> Dataset:
    if labels:
        reading = replace(reading, labels=labels)
    elif coding.label and coding.label.column is None:
        raise RbmError("--labels holds only the labels of DATA. Give --valid-labels too.")
    return read_dataset(source, reading, coding=coding, allow_missing=True)


def _read_weights(source: Source, rows: int) -> Floats:
    weights = read_numbers(source)
    if weights.size != rows or min(weights.shape) > 1:
        raise RbmError(f"--weights holds {weights.size} numbers for {rows} rows. Give one a row.")
    if weights.min() < 0 or not weights.any():
        raise RbmError("--weights must not be negative, and some must be above zero.")
    return weights.ravel() / float(weights.max())


def _sequence_weights(data: Dataset, identity: float | None, what: str) -> Floats | None:
    """They stop groups of near-copies from dominating a family of sequences.

    None if rows count equally: at an identity of 0, and by default for all but FASTA.
    """
    if identity is None and data.coding.layout == "fasta":
        identity = FASTA_IDENTITY
    if not identity:
        return None
    sites = Sites.of(Layer.for_coding(data.coding), len(data.coding.columns))
    if len(sites) < len(data.coding.columns) or np.diff(sites.edges).max() > _MISSING:
        raise _not_letters()
    letters = np.concatenate([_letters(sites, chunk) for chunk in data.rows.chunks()])
    weights = identity_weights(letters, identity)
    log.info(
        "weighted at %g%% identity, %d %s count as %.1f (--identity 0 counts each once)",
        *(100 * identity, len(weights), what, weights.sum()),
    )
    return weights


def _letters(sites: Sites, rows: Floats) -> Array:
    if (rows % 1 > 0).any():
        raise _not_letters()
    states = sites.current(rows)
    return np.where(states == UNKNOWN, _MISSING, states - sites.edges[:-1]).astype(np.uint8)


def _not_letters() -> RbmError:
    return RbmError(
        f"--identity compares columns of bits or of up to {_MISSING} categories, and this data has "
        "others. Leave it out, or change the columns with --ignore, --units or --binarize."
    )
