"""Weights that stop groups of near-copies from dominating a family of sequences."""

import logging

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.io.reading import Dataset
from rbmcli.models.rbm.sequences.sites import UNKNOWN, Sites, identity_weights
from rbmcli.units.layer import Layer

log = logging.getLogger(__name__)

FASTA_IDENTITY = 0.8
_MISSING = 255  # The letter of a missing cell, which like a gap matches only its own kind.


def sequence_weights(
    data: Dataset, identity: float | None, what: str = "sequences"
) -> Floats | None:
    """None if rows count equally: at an identity of 0, and by default for all but FASTA."""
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
