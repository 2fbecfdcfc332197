"""Steps up the centered gradient, written on the RBM's own conditionals."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rbmcli.backends import step_rule
from rbmcli.backends.array.chains import ArrayChains
from rbmcli.backends.protocol import Minibatch, NegativePhase
from rbmcli.core.arrays import Array, Floats, Tensor, on_host
from rbmcli.core.group import group

if TYPE_CHECKING:
    from rbmcli.backends.array.backend import ArrayBackend

_PARAMETERS = ("weights", "visible_bias", "hidden_bias", "precision")


class _Phase(NamedTuple):
    """Rows of both layers, and each one's signed share of the gradient."""

    shares: Tensor
    visible: Tensor
    hidden: Tensor
    squares: Tensor  # of the visible units

    def sums(self) -> tuple[Tensor, ...]:
        """The mean of what multiplies each of the parameters in −E."""
        shares, visible, hidden, squares = self
        return (
            (visible.T * shares) @ hidden,
            shares @ visible,
            shares @ hidden,
            shares @ squares / -2,
        )


class ArrayLearner:
    def __init__(self, held: "ArrayBackend", minibatch: Minibatch) -> None:
        self._held, self._minibatch, self._sweeps = held, minibatch, 0
        rbm, own, mean = held.current, minibatch.own_rows, minibatch.data_mean
        self._own_rows, blank = slice(own.start, own.stop), np.zeros(rbm.units)
        self._data, self._chains = (
            ArrayChains(held, keys, blank) for keys in np.split(minibatch.own_keys(), [len(own)])
        )
        self._chain_shares: Floats = np.full(len(minibatch.own_chains), 1 / minibatch.chains)
        centering = float(minibatch.centered)
        self._visible_offset = held.put(centering * mean)
        self._running = {
            f"{name}_{order}_moment": held.put(np.zeros(part.shape))
            for name, part in zip(_PARAMETERS, rbm.parameters, strict=True)
            for order in ("first", "second")
        } | {"hidden_offset": centering * rbm.hidden_means(held.put(mean[None]))[0, :]}

    def learn(
        self,
        batches: Array,
        rules: Sequence[step_rule.StepRule],
        negative: NegativePhase,
        meanwhile: Callable[[], object] = tuple,
    ) -> None:
        for batch, rule in zip(batches, rules, strict=True):
            missing = np.isnan(batch[self._own_rows])
            rows = np.where(missing, on_host(self._visible_offset), batch[self._own_rows])
            self._data.step = self._chains.step = self._sweeps
            self._sweeps += max(negative.sweeps, step_rule.FILLING_SWEEPS)
            data = self._data_phase(rows, missing)
            phases = [data, self._model_phase(rows, negative), *self._label_phases(data)]
            gaps = (sum(parts) for parts in zip(*map(_Phase.sums, phases), strict=True))
            self._step(rule, *map(self._over_group, (*gaps, data.shares @ data.hidden)))
            negative = negative.continued

    def rows(self) -> Floats:
        return self._chains.rows()

    def offsets(self) -> tuple[Floats, Floats]:
        return on_host(self._visible_offset), on_host(self._running["hidden_offset"])

    def save(self) -> dict[str, Array]:
        arrays = self._running | dict(zip(_PARAMETERS, self._held.current.parameters, strict=True))
        return {name: on_host(array) for name, array in arrays.items()} | {
            "chains": self.rows(),
            "chain_fields": self._chains.state().hidden_field,
            "sweeps": np.array(self._sweeps),
        }

    def restore(self, saved: dict[str, Array]) -> None:
        put = self._held.put
        self._running = {name: put(saved[name]) for name in self._running}
        weights, visible, hidden = (put(saved[name]) for name in _PARAMETERS[:3])
        self._held.current = self._held.current.with_parameters(
            weights, visible, hidden, saved["precision"]
        )
        self._chains.set_rows(saved["chains"])
        self._sweeps = int(saved["sweeps"])

    def _phase(self, shares: Tensor, rows: Tensor) -> _Phase:
        return _Phase(shares, rows, self._held.current.hidden_means(rows), rows * rows)

    def _data_phase(self, rows: Floats, missing: Array) -> _Phase:
        self._data.set_rows(rows)
        self._data.free = missing
        self._data.advance(step_rule.FILLING_SWEEPS if missing.any() else 0)
        shares = self._held.put(self._minibatch.shares[self._own_rows])
        return self._phase(shares, self._data.visible)

    def _model_phase(self, batch: Floats, negative: NegativePhase) -> _Phase:
        chains, rbm, put = self._chains, self._held.current, self._held.put
        if (start := batch if negative.at_batch else negative.start) is not None:
            chains.set_rows(start)
        chains.advance(negative.sweeps)
        if negative.shares is not None:
            self._chain_shares = negative.shares
        shares = -put(self._chain_shares)
        if negative.hidden is None:
            return self._phase(shares, chains.visible)
        hidden = put(negative.hidden)
        squares = rbm.visible.mean_square(rbm.visible_field(hidden))
        return _Phase(shares, chains.visible, hidden, squares)

    def _label_phases(self, data: _Phase) -> Iterator[_Phase]:
        """Each row with its own label, less the row with every label, weighed by the posterior."""
        if not (weight := self._minibatch.label_weight):
            return
        rbm, xp = self._held.current, self._held.xp
        classes = rbm.visible.blocks[-1].size
        rest, count = data.visible[:, : rbm.units - classes], data.visible.shape[0]
        labels = (self._held.put(np.tile(label, (count, 1))) for label in np.eye(classes))
        guesses = [xp.concat([rest, label], axis=1) for label in labels]
        scores = xp.stack([-rbm.free_energy(rows) for rows in guesses], axis=1)
        surprise = data.visible[:, rbm.units - classes :] - rbm.visible.blocks[-1].mean(scores)
        for label, rows in enumerate(guesses):
            yield self._phase(weight * data.shares * surprise[:, label], rows)

    def _over_group(self, own: Tensor) -> Tensor:
        if group().size == 1:
            return own
        group().add_up(total := on_host(own))
        return self._held.put(total)

    def _step(self, rule: step_rule.StepRule, *sums: Tensor) -> None:
        pairs, visible_gap, hidden_gap, precision_gap, activity = sums
        rbm, xp = self._held.current, self._held.xp
        below, above = self._visible_offset, self._running["hidden_offset"]
        pairs = pairs - below[:, None] * hidden_gap - visible_gap[:, None] * above
        slopes = (
            pairs - rule.l2 * rbm.weights - rule.l1 * xp.sign(rbm.weights),
            visible_gap,
            hidden_gap + rule.sparsity_cost * (rule.sparsity - activity),
            precision_gap,
        )
        weights, visible, hidden, precision = (
            self._step_for(name, slope, rule)
            for name, slope in zip(_PARAMETERS, slopes, strict=True)
        )
        self._held.current = rbm.with_parameters(
            rbm.weights + weights,
            rbm.visible.bias + visible - weights @ above,
            rbm.hidden.bias + hidden - below @ weights,
            (rbm.visible.precisions + on_host(precision)).clip(
                step_rule.LEAST_PRECISION, step_rule.MOST_PRECISION
            ),
        )
        if self._minibatch.centered:
            self._running["hidden_offset"] = above + step_rule.OFFSET_RATE * (activity - above)

    def _step_for(self, name: str, slope: Tensor, rule: step_rule.StepRule) -> Tensor:
        running, first, second = self._running, f"{name}_first_moment", f"{name}_second_moment"
        direction = running[first] = rule.momentum * running[first] + (1 - rule.momentum) * slope
        if rule.adam:
            running[second] = (
                step_rule.ADAM_MEMORY * running[second] + (1 - step_rule.ADAM_MEMORY) * slope**2
            )
            direction = direction / (running[second] ** 0.5 + step_rule.ADAM_EPSILON)
        return rule.rate * direction
