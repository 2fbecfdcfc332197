"""The parameters being learnt, and the centered gradient step that moves them."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.group import group
from rbmcli.core.workers import share, thread_count
from rbmcli.kernels import gradient, phases, updates
from rbmcli.kernels.labels import contrast_labels
from rbmcli.kernels.layout import aligned_zeros, from_panels, padded, to_panels, to_words
from rbmcli.kernels.optimisers import Moments, Rule
from rbmcli.kernels.packed import new_scratch
from rbmcli.kernels.screen import blank_screen
from rbmcli.kernels.simd import PANEL
from rbmcli.kernels.team import new_team
from rbmcli.mcmc.chains import chain_keys
from rbmcli.rbm.gibbs import new_state, pack, sweep_work
from rbmcli.rbm.model import RBM

FILLING_SWEEPS = 5
OFFSET_RATE = 0.01
# Each thread streams all the weights for its rows, so it needs at least this many.
_FEWEST_ROWS_A_THREAD = 16
_NO_RULE = Rule(0, 0, False, 0, 0)
_NO_BATCHES, _NO_BITS = (np.empty((0, 0, 0), kind) for kind in (np.float32, np.uint8))


class Learner:
    """Steps as if units were measured from their means, which makes learning indifferent to
    which value of a bit is called 1. The offsets are folded into the biases at every step.

    For each update, `load` a batch and perhaps set `model_rows`, then `observe` and `step`.
    Or `stream` makes many updates in one call, with the same result.
    `label_weight` scales an added gradient of log p(label | the rest).
    """

    def __init__(
        self,
        start: RBM,
        data_mean: Floats,
        data_shares: Floats,
        model_rows: int,
        seed: int,
        label_weight: float = 0,
    ) -> None:
        assert start.base_bias is not None
        self.start = start
        self.model = model = pack(start, start.base_bias)
        visible, hidden = model.visible_bias.size, model.hidden_bias.size
        # Each process of the group takes its part of the batch, and of the model's rows.
        own = group().shard(range(len(data_shares)))
        self.own_chains = group().shard(range(model_rows))
        self._batch_size, self._chains = len(data_shares), model_rows
        self._own_data = slice(own.start, own.stop)
        split, rows = len(own), len(own) + len(self.own_chains)
        first_key = own.start + self.own_chains.start
        self.label_weight = float(label_weight)
        label_rows = 2 * split if label_weight else 0
        values = aligned_zeros(rows + label_rows, visible)
        state = new_state(model, chain_keys(seed, "training", range(first_key, first_key + rows)))
        self.state = state._replace(visible=values[:rows])
        self.data_rows, self.model_rows = np.split(values[:rows, : start.units], [split])
        shares = [
            data_shares[self._own_data],
            np.full(rows - split, -1 / model_rows),
            np.zeros(label_rows),
        ]
        self.phases = phases.Phases(
            visible=values,
            hidden=aligned_zeros(hidden // PANEL, len(values), PANEL),
            shares=np.concatenate(shares, dtype=np.float32),
            data_rows=split,
            hidden_units=start.hidden_units,
        )
        sums = [visible, visible, hidden, hidden, model.to_hidden.size * (group().size > 1)]
        self._sums = aligned_zeros(sum(sums))
        gaps = np.split(self._sums, np.cumsum(sums[:-1]))
        self.centering = gradient.Centering(
            visible_offset=padded(data_mean),
            hidden_offset=padded(start.hidden_means(data_mean[None])[0]),
            visible_gap=gaps[0],
            square_gap=gaps[1],
            hidden_gap=gaps[2],
            data_hidden=gaps[3],
            pairs=gaps[4].reshape(-1, visible, PANEL),
            visible_shift=aligned_zeros(visible),
            hidden_shifts=aligned_zeros(visible // PANEL, hidden),
            offset_rate=OFFSET_RATE,
        )
        sizes = (model.to_hidden.size, visible, hidden, visible)
        self.optimiser = gradient.Optimiser(*(Moments(*aligned_zeros(2, size)) for size in sizes))
        self._screen = blank_screen(model).for_chains(rows)
        self._sweeps = np.zeros((), np.int64)
        self._filling, self._model_rows_are_means = 0, False

    def uncenter(self) -> None:
        """Step up the plain gradient from now on."""
        self.centering.visible_offset[:] = self.centering.hidden_offset[:] = 0
        self.centering = self.centering._replace(offset_rate=0.0)

    def load(self, rows: Floats, whole: bool = False) -> None:
        """Missing cells start at their means, and are then drawn given the rest of their row."""
        rows = rows[self._own_data]
        self.data_rows[:], self._filling = rows, 0
        if not whole and (missing := np.isnan(rows)).any():
            np.copyto(self.data_rows, self.centering.visible_offset[: rows.shape[1]], where=missing)
            self.state.free[: len(rows)], self._filling = to_words(missing), FILLING_SWEEPS

    def observe(self, sweeps: int, *, fresh: bool) -> None:
        """Sweep `model_rows`, which are `fresh` if they were just set, and measure both phases."""
        model, state, step = self.model, self.state, int(self._sweeps)
        self._run(self._observing(sweeps), self._moves(sweeps, fresh))

        def contrast(start: int, stop: int) -> None:
            contrast_labels(model, state, self.phases, start, stop, step, self.label_weight)

        if self.label_weight:
            labels = int(np.diff(model.layer.blocks[-1, 1:3])[0])
            share(contrast, len(self.data_rows), 100 * labels * self.phases.hidden.size / 4)
        self._sweeps += max(sweeps, FILLING_SWEEPS)

    def weigh_model_rows(self, shares: Floats, hidden: Floats | None) -> None:
        """Replace the model phase's shares. With `hidden` states, its rows are their means."""
        rows = slice(len(self.data_rows), len(self.state.visible))
        self.phases.shares[rows] = -shares
        if hidden is not None:
            self.phases.hidden[:, rows] = to_panels(hidden, len(hidden))
            self._model_rows_are_means = True

    def step(self, rule: Rule) -> None:
        (measure, weights, biases), moves = self._stepping(), self._moves(0, fresh=False)
        stages = [measure, weights]
        if self.centering.pairs.size:
            self._run([measure + [(updates.SUM_PAIRS, *task[1:]) for task in weights]], moves)
            group().add_up(self._sums)
            stages = [weights]
        if self._model_rows_are_means:  # Their squares lack the variance of Gaussian units.
            self._run(stages, moves, [rule])
            precision = np.maximum(self.model.layer.precision, gradient.LEAST_PRECISION)
            self.centering.square_gap[:] -= 1 / precision
            stages = []
        self._run([*stages, biases], moves, [rule])

    @property
    def can_stream(self) -> bool:
        return not self.label_weight and not self.centering.pairs.size

    def stream(
        self,
        batches: Array,
        rules: Sequence[Rule],
        sweeps: int,
        *,
        restart: bool,
        meanwhile: Callable[[], object] = tuple,
    ) -> None:
        """An update for each float32 or uint8 batch, none of which may lack a cell.

        With `restart` the model's rows begin at each batch. One thread first calls `meanwhile`.
        """
        self._filling = 0
        moves, stages = self._moves(sweeps, restart), self._observing(sweeps) + self._stepping()
        self._run(stages, moves, rules, np.ascontiguousarray(batches), meanwhile)
        self._sweeps += moves.stride * len(rules)

    def _moves(self, sweeps: int, fresh: bool) -> updates.Moves:
        stride = max(sweeps, FILLING_SWEEPS)
        return updates.Moves(int(self._sweeps), stride, sweeps, fresh, self._filling)

    def _observing(self, sweeps: int) -> list[updates.Stage]:
        """A thread's share of the model's rows comes before its shorter share of the data's."""
        split, rows = len(self.data_rows), len(self.state.visible)
        parts = min(thread_count(), -(-rows // _FEWEST_ROWS_A_THREAD))
        stage = [
            (updates.OBSERVE, first + count * n // parts, first + count * (n + 1) // parts)
            for n in range(parts)
            for first, count in ((split, rows - split), (0, split))
        ]
        panels = range(len(self._screen.weights) if sweeps or self._filling else 0)
        return [[(updates.FILL_SCREEN, panel, panel + 1) for panel in panels], stage]

    def _stepping(self) -> list[updates.Stage]:
        hidden, visible = range(len(self.model.to_hidden)), range(len(self.model.to_visible))
        return [
            [(updates.MEASURE_HIDDEN, panel, panel + 1) for panel in hidden],
            [(updates.STEP_WEIGHTS, panel, panel + 1) for panel in visible],
            [(updates.STEP_BIASES, 0, 0)],
        ]

    def _run(
        self,
        stages: list[updates.Stage],
        moves: updates.Moves,
        rules: Sequence[Rule] = (_NO_RULE,),
        batches: Array = _NO_BATCHES,
        meanwhile: Callable[[], object] = tuple,
    ) -> None:
        parts = updates.Parts(
            self.model, self.state, self._screen, self.phases, self.centering, self.optimiser
        )
        tasks, sizes = np.array([*chain(*stages)], np.int64), [len(stage) for stage in stages]
        team = new_team(sizes, len(rules))
        floats, bits = (_NO_BATCHES, batches) if batches.dtype == np.uint8 else (batches, _NO_BITS)
        lesson = updates.Lesson(tasks, moves, np.array(rules, np.float64), floats, bits, team)

        def join(thread: int, _stop: int) -> None:
            if thread == 0:
                meanwhile()
            scratch = new_scratch(self.model, len(self.state.visible))
            updates.run_tasks(
                parts, lesson, thread / max(sizes), scratch, gradient.new_columns(self.phases)
            )

        share(join, max(sizes), len(rules) * self.work(moves.sweeps) / 4)

    def work(self, sweeps: int) -> float:
        return sweep_work(self.model) * (self._batch_size + (1 + sweeps) * self._chains)

    def rbm(self) -> RBM:
        visible, hidden = self.start.weights.shape
        return self.start.with_parameters(
            weights=from_panels(self.model.to_hidden, visible, hidden),
            visible_bias=self.model.visible_bias[:visible].copy(),
            hidden_bias=self.model.hidden_bias[:hidden].copy(),
            precisions=self.model.layer.precision[:visible],
        )

    def save(self) -> dict[str, Array]:
        rbm = self.rbm()
        arrays = {name: array.copy() for name, array in self._live_arrays().items()}
        return arrays | rbm.to_parts()[0]

    def restore(self, saved: dict[str, Array]) -> None:
        for name, array in self._live_arrays().items():
            fixed = slice(name.startswith("chain"), None)
            if saved[name].shape[fixed] != array.shape[fixed]:
                raise ValueError(f"{name} has shape {saved[name].shape}, not {array.shape}")
            # A group saves only its first member's chains, which then serve all.
            array[...] = np.resize(saved[name], array.shape)
        parameters = (saved[name] for name in ("weights", "visible_bias", "hidden_bias"))
        packed = pack(self.start.with_parameters(*parameters), saved["base_bias"])
        for name in ("to_hidden", "to_visible", "visible_bias", "hidden_bias"):
            getattr(self.model, name)[...] = getattr(packed, name)

    def _live_arrays(self) -> dict[str, Array]:
        """What carries over between updates, beside the parameters."""
        moments = {
            f"{parameter}_{order}_moment": array
            for parameter, pair in self.optimiser._asdict().items()
            for order, array in pair._asdict().items()
        }
        return moments | {
            "chains": self.model_rows,
            "chain_fields": self.state.hidden_field[len(self.data_rows) :],
            "hidden_offset": self.centering.hidden_offset,
            "precision": self.model.layer.precision,
            "sweeps": self._sweeps,
        }
