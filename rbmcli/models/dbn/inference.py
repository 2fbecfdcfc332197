"""What a stack says about rows: features, labels, and a lower bound on their log-probability."""

from dataclasses import replace

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.seeds import generator
from rbmcli.data.rows import Batch
from rbmcli.models.dbn.network import DBN, by_layer
from rbmcli.models.rbm.inference.gaps import Averaging
from rbmcli.models.rbm.inference.labels import labelled_free_energy
from rbmcli.models.rbm.inference.rows import Inference
from rbmcli.units.binary import sigmoid, softplus

BOUND_DRAWS = 8


class DbnInference(Inference):
    """The top RBM's answers about the probabilities that a row gives the layer under it."""

    def __init__(self, dbn: DBN) -> None:
        super().__init__(dbn.top, dbn.label_units > 0, Averaging())
        self._dbn = dbn

    def reconstruction(self, batch: Batch) -> Floats:
        return self._dbn.lowered(super().reconstruction(batch))

    def completion(self, batch: Batch) -> Floats:
        raise RbmError("Filling missing cells needs a single RBM, not a deep belief network.")

    def _unlabelled(self, batch: Batch) -> Floats:
        return super()._unlabelled(replace(batch, values=self._dbn.lifted(batch.values)))


def bound_terms(dbn: DBN, batch: Batch, seed: int, draws: int = BOUND_DRAWS) -> Floats:
    """For each row v, the mean of log p(v, h) − log q(h | v) + log Z over draws of h from q.

    Z is the top RBM's. The draws follow from the seed and the row's number.
    """
    sizes = dbn.sizes[1:-1]
    numbers = range(batch.start, batch.start + len(batch.values))
    rngs = [generator(seed, "bound", number) for number in numbers]
    total = np.zeros(len(rngs))
    for _ in range(draws):
        chances = np.array([rng.random(sum(sizes)) for rng in rngs])
        total += _log_ratio(dbn, batch.values, by_layer(chances, sizes))
    return total / draws


def _log_ratio(dbn: DBN, rows: Floats, chances: list[Floats]) -> Floats:
    (below, label), ratio = dbn.split(rows), np.zeros(len(rows))
    for link, chance in zip(dbn.links, chances, strict=True):
        up = link.up.hidden_field(below)
        above = (chance < sigmoid(up)).astype(np.float64)
        down, layer = link.down.visible_field(above), link.below
        ratio += (down * below).sum(axis=1) - layer.own_energy(below) - layer.log_normaliser(down)
        ratio -= (up * above - softplus(up)).sum(axis=1)
        below = above
    if dbn.label_units:
        return ratio - labelled_free_energy(dbn.top, np.hstack([below, label]))
    return ratio - dbn.top.free_energy(below)
