"""Replica exchange: each chain is a ladder of replicas, and neighbours swap their states."""

from typing import Generic, Protocol, TypeVar

import numpy as np

from rbmcli.backends.protocol import Counts
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.seeds import uniforms

_UNSEEN, _RISING, _FALLING = range(3)


class Ladders(Protocol):
    """Rung 0 mixes at once, and the last rung is the model. `lower` names pairs of rungs."""

    @property
    def rungs(self) -> int: ...

    @property
    def work(self) -> float: ...

    def sweep(self) -> None: ...

    def swap_log_odds(self, lower: Integers) -> Floats:
        """[chain, pair]: the change in log-probability if the pair's states were swapped."""

    def swap(self, lower: Integers, accepted: Array) -> None: ...

    def rows(self, rung: int) -> Floats: ...


Kind = TypeVar("Kind", bound=Ladders)


class Exchange(Generic[Kind]):
    """A sweep moves every replica, then offers swaps to the even pairs and to the odd ones."""

    def __init__(self, ladders: Kind, keys: Array) -> None:
        self.ladders, self.keys = ladders, keys
        self.step = 0
        self._swaps = np.zeros(ladders.rungs - 1)
        # Where each rung's replica is heading: up since it left rung 0, or down from the top.
        self._heading = np.full((len(keys), ladders.rungs), _UNSEEN)
        self._round_trips = 0

    @property
    def work(self) -> float:
        return self.ladders.work

    def advance(self, sweeps: int) -> None:
        for _ in range(sweeps):
            self.ladders.sweep()
            chances = uniforms(self.keys, self.step, len(self._swaps))
            for first in range(min(2, len(self._swaps))):
                self._offer(np.arange(first, len(self._swaps), 2), chances[:, first::2])
            self.step += 1

    def rows(self) -> Floats:
        return self.ladders.rows(-1)

    def counts(self) -> Counts:
        offered = self.step * len(self.keys)
        return {"offered": offered, "swaps": self._swaps.copy(), "round_trips": self._round_trips}

    def _offer(self, lower: Integers, chances: Floats) -> None:
        accepted = np.log(chances) <= self.ladders.swap_log_odds(lower)
        self.ladders.swap(lower, accepted)
        self._swaps[lower] += accepted.sum(axis=0)
        heading = self._heading
        swap_columns(heading, lower, accepted)
        self._round_trips += int((heading[:, 0] == _FALLING).sum())
        heading[:, 0] = _RISING
        heading[heading[:, -1] == _RISING, -1] = _FALLING


def swap_columns(table: Array, lower: Integers, accepted: Array) -> None:
    below, above = table[:, lower], table[:, lower + 1]
    table[:, lower] = np.where(accepted, above, below)
    table[:, lower + 1] = np.where(accepted, below, above)
