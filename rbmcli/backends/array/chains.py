"""Block Gibbs chains, written on the RBM's own conditionals."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Self

import numpy as np

from rbmcli.backends.protocol import Bases, ChainState, Counts
from rbmcli.core.arrays import Array, Floats, Integers, Tensor, on_host
from rbmcli.core.seeds import uniforms
from rbmcli.units.layer import Layer
from rbmcli.units.rbm import RBM

if TYPE_CHECKING:
    from rbmcli.backends.array.backend import ArrayBackend


class ArrayChains:
    def __init__(
        self,
        held: "ArrayBackend",
        keys: Array,
        start: Floats | None = None,
        free: Array | None = None,
        bases: Bases | None = None,
    ) -> None:
        self._held, self._keys, self.free = held, keys, free
        self.betas, self.step = np.ones(len(keys), np.float32), 0
        self.base_numbers = bases.numbers.copy() if bases else np.zeros(len(keys), int)
        self._bases = [*map(held.base_of, bases.mixture.components)] if bases else [None]
        self.work = len(keys) * held.sweep_work
        self._hidden = held.put(np.zeros((len(keys), held.current.hidden_units)))
        self.set_rows(np.zeros(held.current.units) if start is None else start)
        if start is None:
            # At beta 0 the units are independent, so one sweep is an exact draw.
            self.betas[:] = 0
            self.advance(1)
            self.betas[:] = 1

    def rows(self) -> Floats:
        return on_host(self.visible).astype(np.float32)

    def all_units(self) -> Floats:
        return np.hstack([self.rows(), on_host(self._hidden)])

    def counts(self) -> Counts:
        return {}

    def set_rows(self, rows: Floats) -> None:
        shape = len(self._keys), self._held.current.units
        self.visible = self._held.put(np.broadcast_to(rows, shape).astype(np.float64))

    def adopt(self, other: Self, chosen: Array) -> None:
        mask = self._held.put(chosen[:, None])
        self.visible = self._held.xp.where(mask, other.visible, self.visible)

    def state(self) -> ChainState:
        rbm, visible, hidden = self._held.current, self.visible, self._hidden
        parts = visible, hidden, rbm.visible_field(hidden), rbm.hidden_field(visible)
        return ChainState(*map(on_host, parts))

    def restore(self, state: ChainState) -> None:
        self.visible, self._hidden = map(self._held.put, state[:2])

    def advance(self, sweeps: int) -> None:
        xp = self._held.xp
        for _ in range(sweeps):
            self._hidden = self._each(self.betas, self.visible, self._draw_hidden)
            drawn = self._each(self.betas, self._hidden, self._draw_visible)
            if self.free is not None:
                drawn = xp.where(self._held.put(self.free), drawn, self.visible)
            # Rows leave as float32, and chains that are saved and restored must not change.
            self.visible = xp.astype(xp.astype(drawn, xp.float32), xp.float64)
            self.step += 1

    def anneal(self, betas: Floats) -> Floats:
        log_weights = np.zeros(len(self.betas))
        for beta in betas:
            log_weights += self.log_ratios(np.full(len(self.betas), beta))
            self.betas[:] = beta
            self.advance(1)
        return log_weights

    def log_ratios(self, betas: Floats) -> Floats:
        now, then = (
            self._each(each, self.visible, lambda rbm, rows, _: rbm.free_energy(rows))
            for each in (self.betas, betas.astype(np.float32))
        )
        return on_host(now - then)

    def _draw_hidden(self, rbm: RBM, visible: Tensor, chains: Integers) -> Tensor:
        return self._draw(rbm.hidden, rbm.hidden_field(visible), chains, 2 * self.step)

    def _draw_visible(self, rbm: RBM, hidden: Tensor, chains: Integers) -> Tensor:
        return self._draw(rbm.visible, rbm.visible_field(hidden), chains, 2 * self.step + 1)

    def _draw(self, layer: Layer, field: Tensor, chains: Integers, half: int) -> Tensor:
        return layer.draw(field, 1 - uniforms(self._keys[chains], half, layer.size).astype("f8"))

    def _each(
        self, betas: Floats, rows: Tensor, find: Callable[[RBM, Tensor, Integers], Tensor]
    ) -> Tensor:
        """find(the RBM at a beta and base, the rows there, their numbers), in the chains' order."""
        held, xp = self._held, self._held.xp
        numbers = self.base_numbers * (betas < 1)
        groups = {
            (float(beta), base): np.flatnonzero((betas == beta) & (numbers == base))
            for beta in np.unique(betas)
            for base in np.unique(numbers[betas == beta])
        }
        parts = [
            find(held.at_beta(beta, self._bases[base]), xp.take(rows, held.put(at), axis=0), at)
            for (beta, base), at in groups.items()
        ]
        if len(parts) == 1:
            return parts[0]
        order = np.argsort(np.concatenate(list(groups.values())))
        return xp.take(xp.concat(parts), held.put(order), axis=0)
