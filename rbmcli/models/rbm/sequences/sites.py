"""Rows as sequences of discrete sites: how alike they are, and what changing one site does."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rbmcli.backends import cpu
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.models.rbm.inference.labels import with_label
from rbmcli.models.rbm.single_changes import SingleChanges
from rbmcli.units.layer import Layer

UNKNOWN = -1


@dataclass(frozen=True)
class Sites:
    """Discrete columns of a layer. Their states are numbered in one run, site after site.

    In state s, unit units[s] has the value values[s], and the site's other units are 0.
    """

    columns: Integers
    edges: Integers  # site i has the states from edges[i] up to edges[i + 1]
    units: Integers
    values: Floats

    @classmethod
    def of(cls, layer: Layer, columns: int) -> "Sites":
        """The discrete ones among the first so many columns."""
        found: list[tuple[int, int, float]] = []
        column = 0
        for block, at in layer.spans():
            states = block.states()
            for start in range(at.start, at.stop, block.width):
                if states is not None and column < columns:
                    found += [(column, start + abs(s).argmax(), s.sum()) for s in states]
                column += 1
        owners, units, values = np.array(found).reshape(-1, 3).T
        chosen, starts = np.unique(owners.astype(np.int64), return_index=True)
        return cls(chosen, np.append(starts, len(found)), units.astype(np.int64), values)

    def __len__(self) -> int:
        return len(self.columns)

    @cached_property
    def owners(self) -> Integers:
        """The site of each state."""
        return np.repeat(np.arange(len(self)), np.diff(self.edges))

    def current(self, rows: Floats) -> Integers:
        """Each row's state at each site. A missing cell, or a probability, is UNKNOWN."""
        states = np.full((len(rows), len(self)), UNKNOWN)
        row, state = np.nonzero(rows[:, self.units] == self.values)
        states[row, self.owners[state]] = state
        return states


def identity_weights(letters: Array, identity: float) -> Floats:
    """1 / the number of rows, itself included, that match a row at this share of sites or more.

    `letters` is bytes, [row, site].
    """
    least = math.ceil(identity * letters.shape[1] * (1 - 1e-12))  # 0.07 * 100 is just above 7.
    return np.asarray(1 / cpu.similar_rows(letters, least))


def mutation_gains(changes: SingleChanges, rows: Floats, label_units: int = 0) -> Floats:
    """The gains of rows whose label, in the last units, may be missing and is summed out."""
    rbm, unlabelled = changes.rbm, np.isnan(rows[:, -1])
    gains = np.empty(rows.shape)
    if not unlabelled.all():
        gains[~unlabelled] = changes.gains(rows[~unlabelled])
    if unlabelled.any():
        guesses = [with_label(rbm, rows[unlabelled], label) for label in np.eye(label_units)]
        joint = np.array([-rbm.free_energy(guess) for guess in guesses])
        posterior = joint - np.logaddexp.reduce(joint)
        each = np.array([changes.gains(guess) for guess in guesses])
        gains[unlabelled] = np.logaddexp.reduce(posterior[..., None] + each)
    return gains
