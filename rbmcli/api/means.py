"""From the means of units to what a user reads: likeliest values, probabilities and names."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.data.coding import Coding
from rbmcli.data.column_types import Block, Categories, Greys, Numbers, Spins
from rbmcli.data.rows import Batch


def likeliest(batches: Iterable[Batch], coding: Coding) -> Iterator[Batch]:
    """From means to each cell's most probable value. Numbers and greys keep their means."""
    for batch in batches:
        parts = [_likeliest(block, batch.values[:, at]) for block, _, at in coding.spans()]
        yield replace(batch, values=np.hstack(parts, dtype=np.float32))


def _likeliest(block: Block, means: Floats) -> Floats:
    if isinstance(block, Categories):
        best = means.reshape(len(means), block.count, -1).argmax(axis=2, keepdims=True)
        return np.reshape(best == np.arange(block.width), means.shape)
    if isinstance(block, Numbers) or (isinstance(block, Greys) and block.threshold is None):
        return means
    return np.where(means > 0, 1, -1) if isinstance(block, Spins) else np.where(means > 0.5, 1, 0)


def probabilities(batches: Iterable[Batch], coding: Coding) -> Iterator[Batch]:
    """From means to the probability that each unit is on. Numbers get their own scale back."""
    for batch in batches:
        parts = [_probabilities(block, batch.values[:, at]) for block, _, at in coding.spans()]
        yield replace(batch, values=np.hstack(parts))


def _probabilities(block: Block, means: Floats) -> Floats:
    if isinstance(block, Numbers):
        return np.asarray(means * block.scales + block.means)
    return (means + 1) / 2 if isinstance(block, Spins) else means


def probability_headings(coding: Coding) -> list[str] | None:
    """COLUMN, or COLUMN=CATEGORY. Columns without names need them only if they are spread out."""
    if not coding.names and not any(isinstance(block, Categories) for block in coding.blocks):
        return None
    return unit_names(coding, "column_")


def unit_names(coding: Coding, prefix: str = "") -> list[str]:
    """A column without a name goes by its number, after the prefix."""
    names = list(coding.names or (f"{prefix}{column + 1}" for column in coding.columns))
    names += [coding.label.name] if coding.label else []
    units = []
    for block, columns, _ in coding.spans():
        endings = [f"={c}" for c in block.categories] if isinstance(block, Categories) else [""]
        units += [name + ending for name in names[columns] for ending in endings]
    return units
