"""A fit in two stages: the pseudo-likelihood, and then the likelihood."""

import logging
import math
import time
from functools import partial

from threadpoolctl import threadpool_limits

from rbmcli.core.arrays import Floats
from rbmcli.core.limits import require_weights
from rbmcli.core.seeds import resolve_seed
from rbmcli.models.pairwise.fitting.chains import Refinement, sampled_mismatch
from rbmcli.models.pairwise.fitting.losses import Minimisation, exact_moments
from rbmcli.models.pairwise.fitting.moments import Mismatch, Target
from rbmcli.models.pairwise.fitting.penalty import WEAKEST, chosen_penalty
from rbmcli.models.pairwise.model import PairwiseModel
from rbmcli.models.training import Training
from rbmcli.options.reading import COLUMNS
from rbmcli.options.training import FIT_L2, FIT_METHOD, FIT_TIME_LIMIT
from rbmcli.training.batches import Weighted
from rbmcli.training.data import TrainingData
from rbmcli.training.loop import Saving, drive, saved_if_interrupted
from rbmcli.training.resuming import like, reading_run, refuse_changes, require_same_data
from rbmcli.training.settings import Given
from rbmcli.training.strata import clusters_of

log = logging.getLogger(__name__)

MAX_EXACT_UNITS = 20
# The true model is 1 standard error from its own sample, as a root mean square.
_POOR_FIT = 2.0
# Of the time that is left, for each penalty that is tried; and of all, for a check by annealing.
_TRIAL_SHARE = 0.15


class IsingFit(Training[TrainingData, PairwiseModel]):
    """A time limit is a cap, of which the first stage may use half if another follows."""

    run: Minimisation | Refinement

    def _begin(self, given: Given) -> None:
        rows = self.data.rows
        require_weights(
            rows.units, rows.units, 64, f"Choose fewer with {COLUMNS}, or use `rbm train`."
        )
        self.given = {"method": FIT_METHOD.default, **given}
        self.method, self._digest = self.given["method"], rows.digest()
        self.l2: float | None = given.get("l2")  # on the weights, once it is known
        self.seed = None  # Nothing is random if the moments are exact.
        if rows.units > MAX_EXACT_UNITS:
            self.seed = self.given["seed"] = resolve_seed(given.get("seed"))
        with threadpool_limits(1, "blas"):
            self.target = Target(rows, clusters_of(Weighted.of(rows), self.seed or 0))
        self.pseudo: Floats | None = None  # the first stage's result

    def _resume(self, given: Given, previous: PairwiseModel) -> None:
        saved = previous.history["unfinished"]
        refuse_changes(given, saved["given"], changeable=["time_limit"])
        self._begin(saved["given"] | given)
        require_same_data(self._digest, saved["digest"])
        self.l2 = saved.get("l2", self.l2)
        if "pseudo" in previous.training:
            self.pseudo = like(previous.training, {"pseudo": self.target.moments})["pseudo"]
        log.info("resuming the fit from the last stage or update that was saved")

    def _train(self, saving: Saving) -> PairwiseModel:
        target, self._saving = self.target, saving
        # BLAS rounds differently on more threads, and its threads would fight the kernels' own.
        with threadpool_limits(1, "blas"):
            if self.l2 is None:
                self.l2 = chosen_penalty(self.data, partial(self._run, share=_TRIAL_SHARE))
            on_biases = self.given.get("l2", WEAKEST)
            self._penalties = target.each(on_biases, self.l2)
            if self.pseudo is None:
                run = Minimisation(
                    "pseudo-likelihood", target, target.independent(on_biases), self._penalties
                )
                self.pseudo = self._run(run, 0.5 if self.method == "likelihood" else 1)
            if self.seed is not None:
                return self._finish_by_sampling(self.pseudo, self.seed)
            found = self.pseudo
            if self.method == "likelihood":
                found = self._run(Minimisation("likelihood", target, found, self._penalties))
            return self._result(
                found, self.method, target.mismatch(exact_moments(target, found)[1])
            )

    def _finish_by_sampling(self, start: Floats, seed: int) -> PairwiseModel:
        began = time.monotonic()
        before = self._checked(start, seed)
        # Where the rows support only the faintest weights, the two methods agree.
        is_faint = "l2" not in self.given and self._penalties[-1] >= self.target.count
        if self.method == "likelihood" and not (is_faint and before.rms < _POOR_FIT):
            self._started -= time.monotonic() - began  # The check afterwards takes as long.
            run = Refinement(self.target, start, self._penalties, seed)
            if self._previous and "chains" in self._previous.training:
                with reading_run():
                    run.arrays = like(run.arrays | self._previous.training, run.arrays)
                    run.update = self._previous.history["unfinished"]["updates"]
            after = self._checked(refined := self._run(run), seed)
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

    def _run(self, run: Minimisation | Refinement, share: float = 1) -> Floats:
        """It gets this share of the time that is left."""
        self.run = run
        if limit := self.given.get("time_limit"):
            run.schedule.seconds = max(share * (self._started + limit - time.monotonic()), 1e-3)
        drive(run, self._saving, time.monotonic())
        if run.schedule.share_of_time >= 1:
            cut_short = "the %s was cut short after %d steps."
            log.warning(f"{cut_short} A longer {FIT_TIME_LIMIT} helps.", run.name, run.update)
        return run.parameters

    def _checked(self, parameters: Floats, seed: int) -> Mismatch:
        """It can take long, so a stage that has just ended is saved as a run under way is."""
        seconds = _TRIAL_SHARE * self.given.get("time_limit", math.inf)
        check = partial(sampled_mismatch, self.target, parameters, seed, seconds)
        if not hasattr(self, "run"):  # Nothing has changed since the checkpoint.
            return check()
        if time.monotonic() - self._started > self._saving.seconds:
            self._saving.checkpoint()
        with saved_if_interrupted(self._saving.checkpoint):
            return check()

    def _unfinished(self) -> PairwiseModel:
        run = self.run
        saved = {"given": self.given, "digest": self._digest, "stage": run.name, "l2": self.l2}
        history = {"command": self.command, "unfinished": saved | {"updates": run.update}}
        arrays = run.arrays | ({} if self.pseudo is None else {"pseudo": self.pseudo})
        return PairwiseModel(self.target.ising(run.parameters), self.data.coding, history, arrays)

    def _result(self, parameters: Floats, method: str, off: Mismatch) -> PairwiseModel:
        name = "pseudo-likelihood" if method == "pseudo" else "maximum likelihood"
        log.info("fitted %d units to %d rows by %s", self.target.units, self.target.count, name)
        log.info(
            "standard errors from the data: means %.2f (worst %.2f), "
            "pair correlations %.2f (worst %.2f); %s",
            *(off.means_rms, off.means_worst, off.pairs_rms, off.pairs_worst),
            "exact" if self.seed is None else f"sampled, with noise {off.noise:.2f}",
        )
        if max(off.means_rms, off.pairs_rms) > math.hypot(_POOR_FIT, off.noise):
            log.warning("the model does not match the data's moments. %s", self._remedy())
        record = {"method": method, "l2": self.l2, "mismatch": off._asdict()}
        history = {"command": self.command, "seed": self.seed, "fit": record}
        return PairwiseModel(self.target.ising(parameters), self.data.coding, history)

    def _remedy(self) -> str:
        if self.method == "pseudo":
            return f"Try {FIT_METHOD} likelihood."
        if self.seed is None:
            return f"Try a smaller {FIT_L2}."
        return f"Its chains may mix too slowly: try another {FIT_L2}, or `rbm train`."
