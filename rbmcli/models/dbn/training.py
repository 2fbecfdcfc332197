"""Training a stack: an RBM for each layer in turn, and then fine-tuning."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from rbmcli.core.errors import RbmError
from rbmcli.core.seeds import stream_key
from rbmcli.data.rows import Rows
from rbmcli.models.dbn.network import DBN, Link
from rbmcli.models.dbn.tuning import UpDown
from rbmcli.training.batches import Weighted
from rbmcli.training.loop import drive
from rbmcli.training.run import Run
from rbmcli.training.settings import Request, Settings, settle
from rbmcli.units.layer import Layer
from rbmcli.units.rbm import RBM

log = logging.getLogger(__name__)

# Shares of a time limit: all the lower layers, the top RBM, and fine-tuning.
LOWER_TIME, TOP_TIME, TUNING_TIME = 0.3, 0.35, 0.35
LOWER_GIBBS_STEPS = 2
# The label's term gets stiffer with each hidden unit, so a wider top gets a lower rate.
_WIDEST_AT_FULL_RATE = 512


class StackTraining:
    """`data` and `held_out` end with `label_units` units of a label. `runs` grows by the stage."""

    def __init__(
        self,
        hidden: Sequence[int],
        request: Request,
        seed: int,
        rows: tuple[Weighted, Weighted | None],
        label_units: int,
    ) -> None:
        if request.method not in (None, "cd", "pcd"):
            raise RbmError(f"--method {request.method} trains one layer only. Use pcd or cd.")
        self.hidden, self.request, self.seed = hidden, request, seed
        (self.data, self.held_out), self.label_units = rows, label_units
        self.runs: list[Run] = []

    def train(
        self, checkpoint: Callable[[], None], checkpoint_seconds: float, started: float
    ) -> None:
        """`checkpoint` is called on a timer, between stages, and when interrupted."""

        def run_stage(run: Run) -> None:
            self.runs.append(run)
            drive(run, checkpoint, checkpoint_seconds, time.monotonic())

        # BLAS rounds differently on more threads.
        with threadpool_limits(1):
            for depth in range(len(self.hidden)):
                run_stage(self._greedy_run(depth, started))
                checkpoint()
            log.info("fine-tuning by up-down")
            seconds = self._seconds(len(self.hidden), started)
            run_stage(UpDown(self.stack(), self.runs[-1], self.data, self.held_out, seconds))

    def stack(self) -> DBN:
        """The layers so far. Until the top is reached, the label is independent of the rest."""
        *lower, last = self.runs
        if isinstance(last, UpDown):
            return last.stack()
        top = last.result()
        if self.label_units and len(self.runs) < len(self.hidden):
            top = self._with_idle_label(top)
        return DBN(tuple(Link.tied(run.result()) for run in lower), top, self.label_units)

    def _greedy_run(self, depth: int, started: float) -> Run:
        labelled = depth == len(self.hidden) - 1 and self.label_units > 0
        data = self._inputs(self.data, labelled)
        # Likelihood is no judge of a classifier: fine-tuning judges that by its accuracy.
        held_out = self._inputs(self.held_out, False) if self.held_out and not labelled else None
        settings = self._settings(depth, data, labelled, self._seconds(depth, started))
        log.info(
            "layer %d of %d: %d hidden units, %s at rate %g",
            *(depth + 1, len(self.hidden), settings.hidden, settings.method),
            settings.learning_rate,
        )
        return Run(settings, data, held_out)

    def _settings(
        self, depth: int, data: Weighted, labelled: bool, seconds: float | None
    ) -> Settings:
        request = replace(self.request, hidden=self.hidden[depth], time_limit=seconds)
        if depth < len(self.hidden) - 1:
            request = replace(request, gibbs_steps=request.gibbs_steps or LOWER_GIBBS_STEPS)
        seed = stream_key(self.seed, "layer", depth)
        settings = settle(request, seed, len(data), data.layer, labelled)
        if labelled and not request.learning_rate:
            easing = min(math.sqrt(_WIDEST_AT_FULL_RATE / settings.hidden), 1)
            return replace(settings, learning_rate=float(f"{settings.learning_rate * easing:.2g}"))
        return settings

    def _seconds(self, stage: int, started: float) -> float | None:
        """This stage's share of the time that is left."""
        if not self.request.time_limit:
            return None
        lower = len(self.hidden) - 1
        shares = [*[LOWER_TIME / lower] * lower, TOP_TIME, TUNING_TIME][stage:]
        left = started + self.request.time_limit - time.monotonic()
        return max(left * shares[0] / sum(shares), 1e-3)

    def _inputs(self, data: Weighted, labelled: bool) -> Weighted:
        """What the next RBM learns from: the probabilities of the last one's hidden units."""
        links = [Link.tied(run.result()) for run in self.runs]
        edge, parts = data.rows.units - self.label_units, []
        for chunk in data.rows.chunks():
            values = chunk[:, :edge]
            for link in links:
                # Rows keeps whole numbers of 255ths as bytes.
                means = link.up.hidden_means(link.filled(values))
                values = np.rint(255 * means).astype(np.float32) / 255
            parts.append(
                Rows.from_array(np.hstack([values, chunk[:, edge:]]) if labelled else values)
            )
        blocks = data.layer.blocks
        columns, label = (blocks[:-1], blocks[-1:]) if self.label_units else (blocks, ())
        if links:
            columns = Layer.binary(links[-1].up.hidden_units).blocks
        layer = Layer(columns + label if labelled else columns)
        return Weighted(Rows.concatenate(parts), data.shares, layer)

    def _with_idle_label(self, rbm: RBM) -> RBM:
        label = self.data.layer.blocks[-1]
        prior = label.field_for(self.data.mean()[-label.size :], len(self.data))
        return RBM(
            np.pad(rbm.weights, [(0, label.size), (0, 0)]),
            np.concatenate([rbm.visible_bias, prior]),
            rbm.hidden_bias,
            Layer((*rbm.visible.blocks, label)),
        )
