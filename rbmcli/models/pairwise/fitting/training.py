"""A fit in two stages: the pseudo-likelihood, and then the likelihood."""

import logging
import time
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.limits import require_weights
from rbmcli.core.seeds import resolve_seed
from rbmcli.models.pairwise.fitting.chains import Refinement, sampled_mismatch
from rbmcli.models.pairwise.fitting.losses import Minimisation, exact_moments
from rbmcli.models.pairwise.fitting.moments import Mismatch, Target
from rbmcli.models.pairwise.model import PairwiseModel
from rbmcli.models.training import Training
from rbmcli.options.reading import COLUMNS
from rbmcli.options.training import FIT_L2, FIT_METHOD
from rbmcli.training.data import TrainingData
from rbmcli.training.loop import Saving, drive
from rbmcli.training.resuming import like, reading_run, refuse_changes, require_same_data
from rbmcli.training.settings import Given

log = logging.getLogger(__name__)

MAX_EXACT_UNITS = 20
# The true model is 1 standard error from its own sample, as a root mean square.
_POOR_FIT = 2.0


class IsingFit(Training[TrainingData, PairwiseModel]):
    """A time limit is a cap, of which the first stage may use half if another follows."""

    run: Minimisation | Refinement

    def _begin(self, given: Given) -> None:
        rows = self.data.rows
        require_weights(
            rows.units, rows.units, 64, f"Choose fewer with {COLUMNS}, or use `rbm train`."
        )
        self.given = {"method": FIT_METHOD.default, "l2": FIT_L2.default, **given}
        self.method, self.l2, self._digest = self.given["method"], self.given["l2"], rows.digest()
        self.seed = None  # Nothing is random if the moments are exact.
        if rows.units > MAX_EXACT_UNITS:
            self.seed = self.given["seed"] = resolve_seed(given.get("seed"))
        with threadpool_limits(1, "blas"):
            self.target = Target(rows)
        self.pseudo: Floats | None = None  # the first stage's result
        self._saved: tuple[dict[str, Array], dict[str, Any]] | None = None

    def _resume(self, given: Given, previous: PairwiseModel) -> None:
        saved = previous.history["unfinished"]
        refuse_changes(given, saved["given"], changeable=["time_limit"])
        self._begin(saved["given"] | given)
        require_same_data(self._digest, saved["digest"])
        if "pseudo" in previous.training:
            self.pseudo = like(previous.training, {"pseudo": self.target.moments})["pseudo"]
        if "chains" in previous.training:
            self._saved = previous.training, saved
        log.info("resuming the fit of the %s", saved["stage"])

    def _train(self, saving: Saving) -> PairwiseModel:
        # BLAS rounds differently on more threads, and its threads would fight the kernels' own.
        with threadpool_limits(1, "blas"):
            if self.pseudo is None:
                seconds = self._seconds(0.5 if self.method == "likelihood" else 1)
                start = _independent(self.target, self.l2)
                self.pseudo = self._run(
                    Minimisation("pseudo-likelihood", self.target, start, self.l2, seconds), saving
                )
                saving.checkpoint()
            if self.seed is None:
                return self._finish_exactly(self.pseudo, saving)
            return self._finish_by_sampling(self.pseudo, self.seed, saving)

    def _finish_exactly(self, parameters: Floats, saving: Saving) -> PairwiseModel:
        target = self.target
        if self.method == "likelihood":
            run = Minimisation("likelihood", target, parameters, self.l2, self._seconds())
            parameters = self._run(run, saving)
        return self._result(
            parameters, self.method, target.mismatch(exact_moments(target, parameters)[1])
        )

    def _finish_by_sampling(self, start: Floats, seed: int, saving: Saving) -> PairwiseModel:
        began = time.monotonic()
        before = sampled_mismatch(self.target, start, seed)
        if self.method == "likelihood":
            self._started -= time.monotonic() - began  # The check afterwards takes as long.
            refined = self._run(self._refinement(start, seed), saving)
            saving.checkpoint()
            after = sampled_mismatch(self.target, refined, seed)
            if after.rms <= before.rms:
                return self._result(refined, self.method, after)
            # Either fit will do if it is within the data's own sampling error.
            log.log(
                logging.WARNING if after.rms > 1 else logging.INFO,
                "refinement left the moments %.2f standard errors from the data's, against %.2f "
                "before it, so the pseudo-likelihood fit is kept.",
                *(after.rms, before.rms),
            )
        return self._result(start, "pseudo", before)

    def _refinement(self, start: Floats, seed: int) -> Refinement:
        run = Refinement(self.target, start, self.l2, seed)
        run.schedule.seconds = self._seconds()
        if self._saved:
            arrays, values = self._saved
            with reading_run():
                run.arrays, run.update = like(arrays, run.arrays), values["updates"]
        return run

    def _run(self, run: Minimisation | Refinement, saving: Saving) -> Floats:
        self.run = run
        drive(run, saving, time.monotonic())
        return run.parameters

    def _seconds(self, share: float = 1) -> float | None:
        """This share of the time that is left."""
        if "time_limit" not in self.given:
            return None
        return max(
            share * (self._started + float(self.given["time_limit"]) - time.monotonic()), 1e-3
        )

    def _unfinished(self) -> PairwiseModel:
        run = self.run
        saved = {
            "given": self.given,
            "digest": self._digest,
            "stage": run.name,
            "updates": run.update,
        }
        history = {"command": self.command, "seed": self.seed, "unfinished": saved}
        arrays = {"parameters": run.parameters} if self.pseudo is None else {"pseudo": self.pseudo}
        return PairwiseModel(
            self.target.ising(run.parameters), self.data.coding, history, arrays | run.arrays
        )

    def _result(self, parameters: Floats, method: str, off: Mismatch) -> PairwiseModel:
        name = "pseudo-likelihood" if method == "pseudo" else "maximum likelihood"
        log.info("fitted %d units to %d rows by %s", self.target.units, self.target.count, name)
        log.info(
            "standard errors from the data: means %.2f (worst %.2f), "
            "pair correlations %.2f (worst %.2f); %s",
            *(off.means_rms, off.means_worst, off.pairs_rms, off.pairs_worst),
            "exact" if self.seed is None else f"sampled, with noise {off.noise:.2f}",
        )
        if max(off.means_rms, off.pairs_rms) > _POOR_FIT:
            log.warning("the model does not match the data's moments. %s", self._remedy())
        record = {"method": method, "l2": self.l2, "mismatch": off._asdict()}
        history = {"command": self.command, "seed": self.seed, "fit": record}
        return PairwiseModel(self.target.ising(parameters), self.data.coding, history)

    def _remedy(self) -> str:
        if self.method == "pseudo":
            return f"Try {FIT_METHOD} likelihood."
        if self.seed is None:
            return f"Try a smaller {FIT_L2}."
        return f"Its chains may mix too slowly: try another {FIT_L2}, "


"or `rbm train` for clustered data."


def _independent(target: Target, l2: float) -> Floats:
    bias = np.arctanh(target.mean * target.count / (target.count + 1 + l2))
    return target.flat(bias, np.zeros((target.units, target.units)))
