# `make reference` writes this file.
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack, type_check_only

from rbmcli.api.public.arrays import Data, Path
from rbmcli.api.public.model import Model as Model
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError as RbmError

__version__: str

@type_check_only
class Reading(TypedDict, total=False):
    columns: str | None
    ignore: str | None
    missing: str | float | None
    header: bool | None
    encoding: str
    shape: tuple[int, int] | None
    format: str | None

def anneal(
    model: Model,
    *,
    samples: int = 1,
    steps: int | None = None,
    chains: int | None = None,
    order: Literal["random", "fixed"] = "fixed",
    time_limit: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> dict[str, Array]:
    """The lowest states found, best first: an array for each key of `hopfield anneal --json`."""

def classify(
    model: Model,
    data: Data,
    *,
    probabilities: bool = False,
    chains: int = 4,
    steps: int = 100,
    seed: int = 0,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Array:
    """Each row's likeliest label, or the probability of each of `model.classes`."""

def energy(model: Model, data: Data, **reading: Unpack[Reading]) -> Floats:
    """Each row's energy, as `hopfield energy` gives."""

def evaluate(
    model: Model,
    data: Data | None = None,
    *,
    labels: Data | None = None,
    temperature: float | None = None,
    method: Literal["auto", "exact", "ais"] = "auto",
    precision: float = 0.05,
    max_steps: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> dict[str, Any]:
    """The report of `rbm evaluate --json` or `hopfield evaluate --json`.

    Only a Hopfield network takes a `temperature`, and may be given no data.
    """

def fit(
    data: Data,
    *,
    method: Literal["pseudo", "likelihood"] = "likelihood",
    l2: float | None = None,
    time_limit: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Model:
    """Learn a Boltzmann machine from rows, as `hopfield fit` does."""

def impute(
    model: Model,
    data: Data,
    *,
    labels: Data | None = None,
    probabilities: bool = False,
    chains: int = 4,
    steps: int = 100,
    seed: int = 0,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Array:
    """A copy of the rows with their missing cells filled, as `rbm impute` gives.

    With `probabilities`, each value's probability instead: a column for each visible unit.
    """

def load(path: Path) -> Model:
    """Read a model file of any kind."""

def read_problem(path: Path, *, format: str | None = None, maximize: bool = False) -> Model:
    """Read an Ising, QUBO or max-cut problem, as `hopfield import` does."""

def recall(
    model: Model,
    data: Data,
    *,
    update: Literal["async", "sync"] = "async",
    order: Literal["random", "fixed"] = "random",
    max_sweeps: int = 100,
    clamp: bool = False,
    temperature: float = 0.0,
    seed: int | None = None,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> dict[str, Array]:
    """Let each row settle. There is an array for each key of `hopfield recall --json`.

    The settled rows are "state". As in the JSON, "nearest" counts patterns from 1.
    """

def sample(
    model: Model,
    *,
    samples: int = 10,
    steps: int = 1000,
    chains: int | None = None,
    thin: int = 10,
    sampler: Literal["auto", "gibbs", "annealed", "metropolis", "pt", "ptt"] = "auto",
    temperature: float = 1.0,
    start: Data | None = None,
    given: Mapping[str, str | float] | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> Array:
    """Draw rows, as `rbm sample` and `hopfield sample` do.

    `given` holds columns of an RBM at values, as in {"label": 7}.
    A deep belief network can hold only its label.
    """

def save(model: Model, path: Path, *, force: bool = False) -> None:
    """Write a model file that the commands read. Replacing a model needs `force`."""

def score(
    model: Model,
    data: Data,
    *,
    labels: Data | None = None,
    free_energy: bool = False,
    method: Literal["auto", "exact", "ais"] = "auto",
    precision: float = 0.05,
    max_steps: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Floats:
    """Each row's log-probability in nats, or its free energy, as `rbm score` gives.

    For a deep belief network, an estimate of a lower bound on the log-probability.
    """

def store(
    data: Data,
    *,
    rule: Literal[
        "projection", "hebb", "storkey", "perceptron", "polynomial", "exponential"
    ] = "projection",
    margin: float | None = None,
    degree: int | None = None,
    beta: float | None = None,
    thresholds: Data = 0.0,
    **reading: Unpack[Reading],
) -> Model:
    """Build a memory that holds each row, as `hopfield store` does."""

def train(
    data: Data,
    *,
    hidden: int | Sequence[int] | None = None,
    method: Literal["auto", "cd", "pcd", "stratified", "pt", "ptt", "exact"] | None = None,
    epochs: int | None = None,
    updates: int | None = None,
    time_limit: float | None = None,
    labels: Data | None = None,
    valid: Data | None = None,
    valid_labels: Data | None = None,
    valid_share: float | None = None,
    weights: Data | None = None,
    identity: float | None = None,
    units: str | None = None,
    binarize: float | None = None,
    gibbs_steps: int | None = None,
    batch_size: int | None = None,
    chains: int | None = None,
    optimizer: Literal["sgd", "adam"] | None = None,
    learning_rate: float | None = None,
    momentum: float | None = None,
    decay: Literal["quadratic", "linear", "cosine", "constant"] | None = None,
    l1: float | None = None,
    l2: float | None = None,
    sparsity: float | None = None,
    sparsity_cost: float | None = None,
    label_weight: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Model:
    """Fit an RBM to rows, as `rbm train` does. What is None is settled from the data.

    Several sizes as `hidden` make a deep belief network.
    `labels` is an array with a class for each row, a column's name, or a file.
    """

def transform(
    model: Model,
    data: Data,
    *,
    reconstruct: bool = False,
    chains: int = 4,
    steps: int = 100,
    seed: int = 0,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Array:
    """Each row's hidden probabilities, or the row that they give back, as in `rbm transform`."""
