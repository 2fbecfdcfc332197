"""Making probes: flip some of a pattern's bits, and hide others."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.seeds import resolve_seed, stream_key
from rbmcli.data.rows import Batch

_PROBES_AT_ONCE = 1024


@dataclass(frozen=True)
class Damage:
    """The shares of each row's cells to flip and to hide. No cell gets both."""

    flip: float = 0.0
    mask: float = 0.0


def corrupt(bits: Floats, damage: Damage, seed: int, first_row: int = 0) -> Floats:
    """Damage a copy of rows of 0, 1 and NaN (unknown). Only known cells are chosen.

    A row's result depends only on the seed and its number, which counts from `first_row`.
    """
    rows, units = bits.shape
    stream = np.random.PCG64(stream_key(seed, "corrupt"))
    stream.advance(first_row * units)  # Each cell takes one draw.
    draws = np.random.Generator(stream).random((rows, units))
    order = np.argsort(draws + np.isnan(bits), axis=1)
    flips, masks = _count(damage.flip, units), _count(damage.mask, units)
    flipped, masked = order[:, :flips], order[:, flips : flips + masks]
    probes, row = bits.copy(), np.arange(rows)[:, None]
    probes[row, flipped] = 1 - bits[row, flipped]
    probes[row, masked] = np.nan
    return probes


def _count(share: float, units: int) -> int:
    """Round halves up, taking the share as typed: in binary, 0.145 × 100 falls short of 14.5."""
    return math.floor(Fraction(str(share)) * units + Fraction(1, 2))


def corrupt_rows(
    batches: Iterable[Batch], damage: Damage, repeat: int = 1, seed: int | None = None
) -> Iterator[Batch]:
    """`repeat` probes in a row from each pattern, in batches of bounded size."""
    seed = resolve_seed(seed)
    for batch in batches:
        total = len(batch.values) * repeat
        for first in range(0, total, _PROBES_AT_ONCE):
            rows = [probe // repeat for probe in range(first, min(first + _PROBES_AT_ONCE, total))]
            start = batch.start * repeat + first
            probes = corrupt(batch.values[rows], damage, seed, start)
            names = batch.names and tuple(batch.names[row] for row in rows)
            yield Batch(start, probes, names, batch.kept and [batch.kept[row] for row in rows])
