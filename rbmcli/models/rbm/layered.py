"""What an RBM and a stack of them have in common as models."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

from rbmcli.core.arrays import Floats
from rbmcli.core.log_z import Effort, LogZ
from rbmcli.core.seeds import generator
from rbmcli.data.column_types import Greys
from rbmcli.data.rows import Batch
from rbmcli.mcmc.partition import find_log_z
from rbmcli.models.base import CodedModel, Machine, warn_of_doubt
from rbmcli.models.rbm.inference.gaps import Averaging
from rbmcli.models.rbm.inference.rows import Inference
from rbmcli.models.sampling import SampleRequest, Samples
from rbmcli.units.rbm import RBM

# The name of what is measured, and each batch with a number for each of its rows.
RowScores: TypeAlias = tuple[str, Iterator[tuple[Batch, Floats]]]


class LayeredModel(CodedModel[Machine]):
    program = "rbm"

    @property
    @abstractmethod
    def lowest(self) -> RBM:
        """The RBM that sees the data."""

    @property
    @abstractmethod
    def top(self) -> RBM:
        """The RBM whose Z is the model's."""

    @abstractmethod
    def sample(self, request: SampleRequest) -> Samples: ...

    @abstractmethod
    def evaluate(self, batches: Iterable[Batch], effort: Effort) -> dict[str, Any]: ...

    @abstractmethod
    def score(
        self, batches: Iterable[Batch], effort: Effort, *, free_energy: bool
    ) -> RowScores: ...

    @abstractmethod
    def inference(self, averaging: Averaging) -> Inference: ...

    def find_log_z(self, effort: Effort) -> LogZ:
        log_z = find_log_z(self.top, effort)
        warn_of_doubt(log_z, effort)
        return log_z

    def _drawn_greys(self, batch: Batch, seed: int | None) -> Batch:
        """Only bits have a probability, so greys are drawn, by the seed and the row's number."""
        if not (greys := self._grey_units()):
            return batch
        values = batch.values.copy()
        for number, row in enumerate(values, batch.start):
            chances = generator(seed or 0, "greys", number).random(len(row))
            for at in greys:
                row[at] = chances[at] < row[at]
        return replace(batch, values=values)

    def _grey_units(self) -> list[slice]:
        spans = self.coding.spans()
        return [at for b, _, at in spans if isinstance(b, Greys) and b.threshold is None]

    def _likelihood_of(self, labelled: int, rows: int) -> str:
        what = "rows drawn as bits" if self._grey_units() else "rows"
        if not self.coding.label:
            return what
        if labelled == 0:
            return f"{what}, summed over labels"
        known = "their labels" if labelled == rows else "the labels that are known"
        return f"{what}, with {known}"
