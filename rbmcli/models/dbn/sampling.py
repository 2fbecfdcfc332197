"""Sampling a stack: chains run in the top RBM, and each row is one draw down from there."""

from dataclasses import dataclass, replace

import numpy as np

from rbmcli.backends.protocol import Chains, Counts
from rbmcli.core.arrays import Floats
from rbmcli.core.seeds import generator
from rbmcli.mcmc.chains import Sampler
from rbmcli.models.dbn.network import DBN, by_layer


def descending(dbn: DBN, top: Sampler, seed: int) -> Sampler:
    """A sampler of rows of data, from one of the top RBM."""
    return replace(top, start=lambda numbers: _Descent(dbn, top.start(numbers), numbers, seed))


@dataclass
class _Descent:
    dbn: DBN
    chains: Chains
    numbers: range
    seed: int
    sweeps: int = 0

    @property
    def work(self) -> float:
        return self.chains.work

    def advance(self, sweeps: int) -> None:
        self.chains.advance(sweeps)
        self.sweeps += sweeps

    def rows(self) -> Floats:
        links, sizes = self.dbn.links, self.dbn.sizes[:-2]
        rngs = (generator(self.seed, "descent", number, self.sweeps) for number in self.numbers)
        chances = by_layer(np.array([rng.random(sum(sizes)) for rng in rngs]), sizes)
        states, label = self.dbn.split(self.chains.rows())
        for link, chance in zip(links[::-1], chances[::-1], strict=True):
            states = link.below.draw(link.down.visible_field(states), chance)
        return np.hstack([states, label], dtype=np.float32)

    def counts(self) -> Counts:
        return self.chains.counts()
