"""Learn and generate."""

import time
from typing import Any

from rbmcli import api
from rbmcli.cli.flags import MODEL, command, data
from rbmcli.cli.shared import SAMPLING, run_sample
from rbmcli.cli.terminal import command_line
from rbmcli.options import training
from rbmcli.options.common import MPI, QUIET, RBM_MODEL, SEED, THREADS
from rbmcli.options.output import NEW_RBM
from rbmcli.options.reading import LABELS, READING
from rbmcli.options.sampling import GIVEN, SAMPLER


@command(
    *(data(), *NEW_RBM, *training.PLAN),
    *(training.VALID, training.VALID_SHARE, training.VALID_LABELS, *training.WEIGHTING),
    *(training.RESUME, training.CHECKPOINT_EVERY),
    *(*training.LEARNING, *training.TYPING, training.LABEL_WEIGHT),
    *(*READING, LABELS, SEED, MPI, THREADS, QUIET),
)
def train(**values: Any) -> None:
    """Fit an RBM, or a stack of them, to rows of data.

    Example: rbm train data/digits.h5 --hidden 100
    """
    started = time.monotonic()  # A time limit includes loading the libraries.
    api.train(started=started, command=command_line(), **values)


@command(MODEL, RBM_MODEL, GIVEN, SAMPLER, *SAMPLING)
def sample(**values: Any) -> None:
    """Draw rows from a model.

    Example: rbm sample -n 8 | rbm show
    """
    run_sample("rbm", **values)
