"""Training a deep belief network, and the model that it leaves."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from rbmcli.api.training_data import TrainingData
from rbmcli.core.errors import RbmError
from rbmcli.core.group import group
from rbmcli.core.seeds import resolve_seed
from rbmcli.models.dbn.model import DbnModel
from rbmcli.models.dbn.training import StackTraining
from rbmcli.training.run import Run
from rbmcli.training.settings import Request

log = logging.getLogger(__name__)


class DbnTraining:
    def __init__(
        self,
        data: TrainingData,
        hidden: Sequence[int],
        request: Request,
        command: str | None = None,
    ) -> None:
        if group().size > 1:
            raise RbmError("--mpi trains a single RBM only. Give --hidden one size.")
        self.coding, self.command, seed = data.data.coding, command, resolve_seed(request.seed)
        rows, held_out = data.split(request.valid_share, seed)
        self.stages = StackTraining(
            hidden, request, seed, (rows, held_out), self.coding.label_units
        )
        log.info("training on %d rows (%d held out)", len(rows), len(held_out or ()))

    def finish(
        self,
        keep: Callable[[DbnModel], None] | None = None,
        checkpoint_seconds: float = 60,
        started: float | None = None,
    ) -> DbnModel:
        """Train to the end, passing checkpoints to `keep`. A time limit counts from `started`."""

        def checkpoint() -> None:
            if keep:
                keep(self._model())

        self.stages.train(checkpoint, checkpoint_seconds, started or time.monotonic())
        runs = self.stages.runs
        log.info("made %s updates", " + ".join(str(_updates(run)) for run in runs))
        if best := runs[-1].best:
            log.info(
                "fine-tuning took the held-out %s from %.4g to %.4g",
                "accuracy" if best[0].log_likelihood >= 0 and self.coding.label else "bound",
                *(runs[-1].curve[0].log_likelihood, best[0].log_likelihood),
            )
        return self._model()

    def _model(self) -> DbnModel:
        stages = self.stages
        history = {
            "command": self.command,
            "seed": stages.seed,
            "rows": len(stages.data),
            "updates": [_updates(run) for run in stages.runs],
            "stages": [_stage(run) for run in stages.runs],
        }
        return DbnModel(stages.stack(), self.coding, history)


def _updates(run: Run) -> int:
    return run.update - run.schedule.first


def _stage(run: Run) -> dict[str, Any]:
    curve = [[point.update - run.schedule.first, point.log_likelihood] for point in run.curve]
    return {"settings": asdict(run.settings), "held_out": curve}
