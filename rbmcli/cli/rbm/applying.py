"""Apply a model to rows."""

from typing import Any

from rbmcli import api
from rbmcli.cli.flags import command, data
from rbmcli.options import inference
from rbmcli.options.common import QUIET, RBM_MODEL, THREADS
from rbmcli.options.output import RECORDS, ROWS
from rbmcli.options.reading import KEEP, LABELS, READING

_INPUTS = (data(), RBM_MODEL, *inference.AVERAGING, *READING, KEEP)
_OUTPUTS = (*ROWS, THREADS, QUIET)


@command(
    data(), RBM_MODEL, inference.FREE_ENERGY, *inference.EFFORT, *READING, KEEP, LABELS, *_OUTPUTS
)
def score(**values: Any) -> None:
    """Print each row's log-probability, in nats.

    Example: rbm sample -n 500 | rbm score | sort -g
    """
    api.score(**values)


@command(inference.RECONSTRUCT, inference.UNIT_PROBABILITIES, *_INPUTS, *_OUTPUTS)
def transform(**values: Any) -> None:
    """Print each row's features: the probability that each hidden unit is on.

    Example: rbm transform data/digits.h5 -o features.npy
    """
    api.transform(**values)


@command(inference.VALUE_PROBABILITIES, *_INPUTS, LABELS, *_OUTPUTS)
def impute(**values: Any) -> None:
    """Fill missing cells with their most probable values, or for numbers with their means.

    Example: rbm impute data/plants.csv -o filled.csv
    """
    api.impute(**values)


@command(inference.CLASS_PROBABILITIES, *_INPUTS, *_OUTPUTS)
def classify(**values: Any) -> None:
    """Print each row's most probable label. The model must have been trained with --labels.

    Example: rbm classify data/plants.csv --probabilities
    """
    api.classify(**values)


@command(data(), RBM_MODEL, *READING, KEEP, *RECORDS, THREADS, QUIET)
def mutate(**values: Any) -> None:
    """Score every single-site change to each row. Positive is likelier.

    Example: head -n 2 data/family.fasta | rbm mutate
    """
    api.mutate(**values)
