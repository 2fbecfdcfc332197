"""Learning a Boltzmann machine from rows."""

from typing import Any

from rbmcli.api.checkpointing import TrainingJob, given_among
from rbmcli.io.reading import ReadOptions, Source, read_dataset
from rbmcli.models.pairwise.fitting.training import IsingFit
from rbmcli.models.pairwise.model import PairwiseModel
from rbmcli.options import gather
from rbmcli.options.common import SEED
from rbmcli.options.training import FITTING
from rbmcli.training.data import TrainingData


def fit(data: Source, **values: Any) -> PairwiseModel:
    job, given = gather(TrainingJob, values), given_among((*FITTING, SEED), values)

    def begin(previous: PairwiseModel | None) -> IsingFit:
        rows = read_dataset(data, gather(ReadOptions, values))
        return IsingFit(TrainingData(rows.coding, rows.rows), given, previous, job.command)

    return job.run(begin, PairwiseModel, [data])
