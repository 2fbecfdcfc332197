"""Training a stack: an RBM for each layer in turn, and then fine-tuning."""

import logging
import math
import time
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from rbmcli.core.arrays import nested, section
from rbmcli.core.errors import RbmError
from rbmcli.core.group import group
from rbmcli.core.seeds import resolve_seed, stream_key
from rbmcli.data.rows import Rows
from rbmcli.models.dbn.model import DbnModel
from rbmcli.models.dbn.network import DBN, Link
from rbmcli.models.dbn.tuning import UpDown
from rbmcli.models.training import Training
from rbmcli.options.common import MPI
from rbmcli.options.training import HIDDEN, METHOD
from rbmcli.training.batches import Weighted
from rbmcli.training.data import TrainingData
from rbmcli.training.loop import Saving, drive, last_checks
from rbmcli.training.outcome import warn_if_early, warn_of_lost_clusters
from rbmcli.training.planning import planned
from rbmcli.training.resuming import refuse_changes, require_same_data
from rbmcli.training.run import RbmRun
from rbmcli.training.settings import Given, Settings
from rbmcli.training.trainers import TRAINERS, plain_methods
from rbmcli.units.layer import Layer
from rbmcli.units.mixture import Mixture
from rbmcli.units.rbm import RBM

log = logging.getLogger(__name__)

# Shares of a time limit: all the lower layers, the top RBM, and fine-tuning.
LOWER_TIME, TOP_TIME, TUNING_TIME = 0.3, 0.35, 0.35
LOWER_GIBBS_STEPS = 2
# The label's term gets stiffer with each hidden unit, so a wider top gets a lower rate.
_WIDEST_AT_FULL_RATE = 512


class DbnTraining(Training[TrainingData, DbnModel]):
    """`hidden` is given as a list. `layers` are the RBMs that are done, and `run` is under way."""

    run: RbmRun | UpDown

    def _begin(self, given: Given) -> None:
        self._prepare(given, resolve_seed(given.get("seed")))
        log.info("training on %d rows (%d held out)", len(self.rows), len(self.held_out or ()))

    def _prepare(self, given: Given, seed: int) -> None:
        if group().size > 1:
            raise RbmError(f"{MPI} trains a single RBM only. Give {HIDDEN} one size.")
        if given.get("method") in TRAINERS and not TRAINERS[given["method"]].is_plain:
            raise RbmError(
                f"{METHOD} {given['method']} trains one layer only. Use {plain_methods()}."
            )
        if given.get("hidden_type", "binary") != "binary":
            raise RbmError("The hidden units of a deep belief network must be binary.")
        self.given, self.seed, self.depth = {**given, "seed": seed}, seed, len(given["hidden"])
        self.rows, self.held_out = self.data.split(given.get("valid_share"), seed)
        self.label_units = self.data.coding.label_units
        self._digests = [part and part.digest() for part in (self.rows, self.held_out)]
        self.layers: list[RBM] = []
        self._stages: list[tuple[int, dict[str, Any]]] = []  # their updates and summaries
        self._seconds_before = 0.0

    def _resume(self, given: Given, previous: DbnModel) -> None:
        history, arrays, saved = previous.history, previous.training, previous.history["unfinished"]
        refuse_changes(given, saved["given"])
        self._prepare(saved["given"], history["seed"])
        require_same_data(self._digests, saved["digests"])
        self._seconds_before = saved["seconds"]
        self._stages = list(zip(history["updates"], history["stages"], strict=True))[:-1]
        *self.layers, last = (
            RBM.from_parts(section(f"layer{number}", arrays), layer)
            for number, layer in enumerate(saved["layers"], 1)
        )
        with threadpool_limits(1):
            settings = Settings.from_json(history["stages"][len(self.layers)]["settings"])
            self.run = self._greedy_run((settings, last.mixture))
        if len(self._stages) < self.depth:
            self.run.restore(arrays, saved["run"], last)
        else:
            self.run = self._fine_tuning(self.run, last, None)
            self.run.restore(arrays, saved["run"], previous.machine)
        log.info("resuming stage %d of %d", len(self._stages) + 1, self.depth + 1)

    def _train(self, saving: Saving) -> DbnModel:
        self._started -= self._seconds_before
        # BLAS rounds differently on more threads.
        with threadpool_limits(1):
            if not hasattr(self, "run"):
                self.run = self._greedy_run()
            while isinstance(greedy := self.run, RbmRun):
                drive(greedy, saving, time.monotonic())
                saving.checkpoint()
                warn_if_early(greedy)
                self._stages.append(_summary(greedy))
                if len(self._stages) < self.depth:
                    self.layers.append(greedy.result())
                    self.run = self._greedy_run()
                else:
                    self.run = self._fine_tuning(greedy, greedy.result(), self._seconds())
            drive(self.run, saving, time.monotonic())
        model, curve = self._model(), self.run.curve
        log.info("made %s updates", " + ".join(map(str, model.history["updates"])))
        if curve.best:
            scores = curve.points[0].score, curve.best[0].score
            log.info("fine-tuning took the held-out %s from %.4g to %.4g", curve.metric, *scores)
        with last_checks():
            warn_of_lost_clusters(model.top, self.run.settings)
        return model

    def _model(self) -> DbnModel:
        updates, stages = map(list, zip(*self._stages, _summary(self.run), strict=True))
        history = {"command": self.command, "seed": self.seed, "rows": len(self.rows)}
        result = self.run.result()
        dbn = result if isinstance(result, DBN) else self._stack(result)
        return DbnModel(dbn, self.data.coding, history | {"updates": updates, "stages": stages})

    def _unfinished(self) -> DbnModel:
        model, (arrays, values), layers = self._model(), self.run.save(), []
        last = self.run.result() if isinstance(self.run, RbmRun) else self.run.greedy.top
        for number, (parts, layer) in enumerate((r.to_parts() for r in (*self.layers, last)), 1):
            arrays |= nested(f"layer{number}", parts)
            layers.append(layer)
        saved = {
            "given": self.given,
            "digests": self._digests,
            "layers": layers,
            "run": values,
            "seconds": time.monotonic() - self._started,
        }
        self._previous = replace(model, history=model.history | {"unfinished": saved})
        return replace(self._previous, training=arrays)

    def _last_good(self) -> DbnModel | None:
        return self._previous

    def _stack(self, top: RBM) -> DBN:
        """Until the real top is reached, the label is independent of the rest."""
        if self.label_units and len(self.layers) + 1 < self.depth:
            label = self.rows.layer.blocks[-1]
            prior = label.field_for(self.rows.mean()[-label.size :], len(self.rows))
            visible = Layer((*top.visible.blocks, label), np.concatenate([top.visible.bias, prior]))
            top = RBM(visible, top.hidden, np.pad(top.weights, [(0, label.size), (0, 0)]))
        return DBN(tuple(map(Link.tied, self.layers)), top, self.label_units)

    def _greedy_run(self, stored: tuple[Settings, Mixture | None] | None = None) -> RbmRun:
        labelled = len(self.layers) + 1 == self.depth and self.label_units > 0
        data = self._inputs(self.rows, labelled)
        # Likelihood is no judge of a classifier: fine-tuning judges that by its accuracy.
        held_out = self._inputs(self.held_out, False) if self.held_out and not labelled else None
        settings, mixture = stored or self._plan(data, labelled)
        log.info(
            "layer %d of %d: %d hidden units, %s at rate %g",
            *(len(self.layers) + 1, self.depth, settings.hidden, settings.method),
            settings.learning_rate,
        )
        return RbmRun(settings, data, held_out, mixture)

    def _fine_tuning(self, run: RbmRun, top: RBM, seconds: float | None) -> UpDown:
        log.info("fine-tuning by up-down")
        return UpDown(self._stack(top), run, self.rows, self.held_out, seconds)

    def _plan(self, data: Weighted, labelled: bool) -> tuple[Settings, Mixture | None]:
        depth = len(self.layers)
        given = self.given | {"hidden": self.given["hidden"][depth], "time_limit": self._seconds()}
        if depth + 1 < self.depth:
            given.setdefault("gibbs_steps", LOWER_GIBBS_STEPS)
        seed = stream_key(self.seed, "layer", depth)
        settings, mixture = planned(given, seed, data, labelled, variance=0.0)
        if labelled and "learning_rate" not in given:
            easing = min(math.sqrt(_WIDEST_AT_FULL_RATE / settings.hidden), 1)
            rate = float(f"{settings.learning_rate * easing:.2g}")
            settings = replace(settings, learning_rate=rate)
        return settings, mixture

    def _seconds(self) -> float | None:
        """The next stage's share of the time that is left."""
        if "time_limit" not in self.given:
            return None
        lower = self.depth - 1
        shares = [*[LOWER_TIME / lower] * lower, TOP_TIME, TUNING_TIME][len(self._stages) :]
        left = self._started + float(self.given["time_limit"]) - time.monotonic()
        return max(left * shares[0] / sum(shares), 1e-3)

    def _inputs(self, data: Weighted, labelled: bool) -> Weighted:
        """What the next RBM learns from: the probabilities of the last one's hidden units."""
        links = list(map(Link.tied, self.layers))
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
            columns = self.layers[-1].hidden.blocks
        layer = Layer(columns + label if labelled else columns)
        return Weighted(Rows.concatenate(parts), data.shares, layer)


def _summary(run: RbmRun | UpDown) -> tuple[int, dict[str, Any]]:
    first, curve = run.schedule.first, run.curve
    points = [[point.update - first, point.score] for point in curve.points]
    stage = {"settings": run.settings.to_json(), "held_out": points, "metric": curve.metric}
    return run.update - first, stage
