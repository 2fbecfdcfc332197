"""A deep belief network as a model of a user's rows, whose probability it can only bound."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.log_z import Effort
from rbmcli.data.rows import Batch, Rows, counted
from rbmcli.models.dbn.inference import DbnInference, bound_terms
from rbmcli.models.dbn.network import DBN
from rbmcli.models.likelihood import Likelihood
from rbmcli.models.rbm.conditional import given_row, given_sampler
from rbmcli.models.rbm.inference.gaps import Averaging
from rbmcli.models.rbm.layered import LayeredModel, RowScores
from rbmcli.models.rbm.measures import Accuracy
from rbmcli.models.sampling import SampleRequest, Samples
from rbmcli.options.inference import FREE_ENERGY
from rbmcli.options.sampling import GIVEN, TEMPERATURE
from rbmcli.units.rbm import RBM

log = logging.getLogger(__name__)


class DbnModel(LayeredModel[DBN]):
    kind = "dbn"
    noun = "a deep belief network"

    read_machine = DBN.from_parts

    @property
    def lowest(self) -> RBM:
        return self.machine.links[0].up if self.machine.links else self.top

    @property
    def top(self) -> RBM:
        return self.machine.top

    @property
    def has_diverged(self) -> bool:
        return "unfinished" in self.history and not self.training

    def describe(self, in_full: bool) -> dict[str, Any]:
        keys = ["rows", "command", "seed", "updates", *["stages"] * in_full]
        return {
            "kind": self.kind,
            "visible_units": self.machine.units,
            "hidden_layers": self.machine.sizes[1:],
            "data": self.coding.describe(),
            **{key: self.history.get(key) for key in keys},
        }

    def sample(self, request: SampleRequest) -> Samples:
        dbn = self.machine
        if request.temperature != 1:
            raise RbmError(f"A deep belief network has no energy for {TEMPERATURE} to divide.")
        columns, label = dbn.split(given_row(self.coding, request.given)[None])
        if not np.isnan(columns).all():
            raise RbmError(f"{GIVEN} can hold only the label of a deep belief network.")
        top_given = np.concatenate([np.full(dbn.sizes[-2], np.nan), label[0]])
        start = request.start and Rows.concatenate(
            [Rows.from_array(dbn.lifted(chunk).round()) for chunk in request.start.chunks()]
        )
        top = given_sampler(dbn.top, replace(request, start=start), top_given)

        def energy(rows: Floats) -> Floats:
            return dbn.top.mean_energy(dbn.lifted(rows))

        return Samples(dbn.descending(top, request.seed), request, self.coding, energy)

    def evaluate(self, batches: Iterable[Batch], effort: Effort) -> dict[str, Any]:
        bound, accuracy = Likelihood(self.coding), Accuracy(self.top)
        for batch in counted(batches, "scoring"):
            drawn = self._drawn_greys(batch, effort.seed)
            bound.add(drawn.values, bound_terms(self.machine, drawn, effort.seed or 0))
            if self.coding.label:
                accuracy.add(self.machine.lifted(batch.values))
        log_z = bound.checked(self.find_log_z(effort))
        return {
            "rows": bound.rows,
            "method": log_z.method,
            "log_likelihood_lower_bound": bound.mean(log_z),
            "log_likelihood_stderr": bound.stderr,
            "likelihood_of": self._likelihood_of(accuracy.rows, bound.rows),
            **accuracy.report(),
            **log_z.report(),
        }

    def score(self, batches: Iterable[Batch], effort: Effort, *, free_energy: bool) -> RowScores:
        if free_energy:
            raise RbmError(f"A deep belief network has no free energy. Drop {FREE_ENERGY}.")

        def bounds() -> Iterator[tuple[Batch, Floats]]:
            log.info("for a deep belief network, scores are variational lower bounds")
            log_z = self.find_log_z(effort)
            for batch in counted(batches, "scoring"):
                drawn = self._drawn_greys(batch, effort.seed)
                yield batch, bound_terms(self.machine, drawn, effort.seed or 0) - log_z.value

        return "log_probability_lower_bound", bounds()

    def inference(self, averaging: Averaging) -> DbnInference:
        return DbnInference(self.machine)
