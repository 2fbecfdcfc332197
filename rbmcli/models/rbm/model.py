"""A single RBM as a model of a user's rows."""

from collections.abc import Iterable, Iterator
from typing import Any

from rbmcli.core.arrays import Floats
from rbmcli.core.log_z import Effort
from rbmcli.data.rows import Batch, counted
from rbmcli.models.likelihood import Likelihood, log_probabilities
from rbmcli.models.rbm.conditional import given_row, given_sampler
from rbmcli.models.rbm.inference.gaps import Averaging
from rbmcli.models.rbm.inference.labels import labelled_free_energy
from rbmcli.models.rbm.inference.rows import Inference
from rbmcli.models.rbm.layered import LayeredModel, RowScores
from rbmcli.models.rbm.measures import Accuracy, LabelledMeasures, Measures
from rbmcli.models.sampling import SampleRequest, Samples
from rbmcli.options.training import HIDDEN
from rbmcli.units.rbm import RBM


class RbmModel(LayeredModel[RBM]):
    kind = "rbm"
    noun = "a single RBM"
    needed = f"a single RBM. Train one with a single number as {HIDDEN}."

    read_machine = RBM.from_parts

    @property
    def lowest(self) -> RBM:
        return self.machine

    top = lowest

    @property
    def has_diverged(self) -> bool:
        return not self.training

    def parameter(self, name: str) -> Any:
        return self.machine.to_parts()[0].get(name)

    def describe(self, in_full: bool) -> dict[str, Any]:
        rbm = self.machine
        keys = ["rows", "command", "seed", "settings", "updates", "best_update"]
        return {
            "kind": self.kind,
            "visible_units": rbm.units,
            "hidden_units": rbm.hidden_units,
            "data": self.coding.describe(),
            "largest_weight": float(abs(rbm.weights).max()),
            "ladder_checkpoints": len(rbm.ladder) or None,
            "log_z": rbm.log_z and rbm.log_z.value,
            "log_z_stderr": rbm.log_z and rbm.log_z.stderr,
            **{key: self.history.get(key) for key in keys + ["curve"] * in_full},
        }

    def sample(self, request: SampleRequest) -> Samples:
        rbm = self.machine.at_temperature(request.temperature)

        def energy(rows: Floats) -> Floats:
            return request.temperature * rbm.mean_energy(rows)

        sampler = given_sampler(rbm, request, given_row(self.coding, request.given))
        return Samples(sampler, request, self.coding, energy)

    def evaluate(self, batches: Iterable[Batch], effort: Effort) -> dict[str, Any]:
        rbm, label = self.machine, self.coding.label
        fit, accuracy = (LabelledMeasures if label else Measures)(rbm), Accuracy(rbm)
        likelihood = Likelihood(self.coding)
        for batch in counted(batches, "scoring"):
            fit.add(rows := self._drawn_greys(batch, effort.seed).values)
            likelihood.add(rows, -self._free_energy(rows))
            if label:
                accuracy.add(batch.values)
        log_z = likelihood.checked(self.find_log_z(effort))
        # An imported model's base follows its samples, which would make a poor baseline.
        training_bias = rbm.base_bias if "rows" in self.history else None
        return {
            "rows": fit.rows,
            "method": log_z.method,
            "log_likelihood": likelihood.mean(log_z),
            "log_likelihood_stderr": likelihood.stderr,
            "likelihood_of": self._likelihood_of(accuracy.rows, fit.rows),
            **accuracy.report(),
            **log_z.report(),
            "pseudo_log_likelihood": fit.pseudo_log_likelihood / fit.rows,
            "independent_log_likelihood": fit.independent_log_likelihood(training_bias),
            "reconstruction_error": fit.squared_error / fit.rows,
            "dead_hidden_units": fit.dead_units,
            "saturated_hidden_units": fit.saturated_units,
        }

    def score(self, batches: Iterable[Batch], effort: Effort, *, free_energy: bool) -> RowScores:
        def energies(sign: int) -> Iterator[tuple[Batch, Floats]]:
            for batch in counted(batches, "scoring"):
                yield batch, sign * self._free_energy(self._drawn_greys(batch, effort.seed).values)

        def scores() -> Iterator[tuple[Batch, Floats]]:
            yield from log_probabilities(energies(-1), self.find_log_z(effort), self.coding)

        return ("free_energy", energies(1)) if free_energy else ("log_probability", scores())

    def _free_energy(self, rows: Floats) -> Floats:
        """A row is scored with its label if it has one, and else summed over all labels."""
        measure = labelled_free_energy if self.coding.label else RBM.free_energy
        return measure(self.machine, rows)

    def inference(self, averaging: Averaging) -> Inference:
        return Inference(self.machine, self.coding.label is not None, averaging)
