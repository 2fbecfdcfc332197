"""What a training run is asked to do, and the one rule that fills in the rest from the data."""

import math
from dataclasses import dataclass, replace

from rbmcli.core.errors import RbmError
from rbmcli.units.layer import Layer

LABEL_WEIGHT = 20.0
STEADY_VARIANCE = 6.0
HELD_OUT_SHARE = 0.1
MOST_HELD_OUT = 2000
# Fewer rows than this cannot spare enough to judge a model by.
FEWEST_ROWS_TO_SPLIT = 50


@dataclass(frozen=True)
class Request:
    """None leaves a choice to `settle`. Each field means what it does in `Settings`."""

    seed: int | None = None
    hidden: int | None = None
    method: str | None = None
    gibbs_steps: int | None = None
    batch_size: int | None = None
    chains: int | None = None
    optimizer: str | None = None
    learning_rate: float | None = None
    momentum: float | None = None
    decay: str | None = None
    l1: float | None = None
    l2: float | None = None
    sparsity: float | None = None
    sparsity_cost: float | None = None
    label_weight: float | None = None
    valid_share: float | None = None
    epochs: int | None = None
    updates: int | None = None
    time_limit: float | None = None


@dataclass(frozen=True)
class Settings:
    """If `l1` and `l2` are both None, L1 tunes itself on the held-out rows."""

    seed: int
    hidden: int
    method: str
    gibbs_steps: int
    batch_size: int
    chains: int
    optimizer: str
    learning_rate: float
    momentum: float
    decay: str
    l1: float | None
    l2: float | None
    sparsity: float | None
    sparsity_cost: float
    label_weight: float
    valid_share: float | None
    updates: int | None
    time_limit: float | None


def held_out_count(share: float | None, rows: int) -> int:
    if share is None:
        return min(round(HELD_OUT_SHARE * rows), MOST_HELD_OUT) * (rows >= FEWEST_ROWS_TO_SPLIT)
    count = math.ceil(share * rows * (1 - 1e-12))  # 0.07 * 100 is just above 7.
    if count >= rows:
        raise RbmError(f"--valid-share {share} leaves none of the {rows} rows to train on.")
    return count


def settle(
    request: Request,
    seed: int,
    rows: int,
    layer: Layer,
    labelled: bool = False,
    variance: float = 0.0,
) -> Settings:
    """`rows` counts the rows that are trained on, and `variance` is their largest."""
    method = request.method or "pcd"
    units, adaptive = layer.size, method in ("exact", "ptt") or layer.precisions.any()
    optimizer = request.optimizer or ("adam" if adaptive else "sgd")
    momentum = 0.9 if optimizer == "adam" and method != "ptt" else 0.0
    hidden = request.hidden or _hidden_units(method, rows, units)
    batch_size = min(request.batch_size or (10_000 if method == "exact" else 100), rows)
    settings = Settings(
        seed=seed,
        hidden=hidden,
        method=method,
        gibbs_steps=request.gibbs_steps or _gibbs_steps(method, hidden * units),
        batch_size=batch_size,
        chains=request.chains or (64 if method == "ptt" else 100),
        optimizer=optimizer,
        learning_rate=request.learning_rate
        or _learning_rate(method, optimizer, hidden * units, variance),
        momentum=momentum if request.momentum is None else request.momentum,
        decay=request.decay or "quadratic",
        l1=request.l1,
        l2=request.l2,
        sparsity=request.sparsity,
        sparsity_cost=1.0 if request.sparsity_cost is None else request.sparsity_cost,
        label_weight=labelled
        * (LABEL_WEIGHT if request.label_weight is None else request.label_weight),
        valid_share=request.valid_share,
        updates=5000 if method == "ptt" else min(max(5000, 1000 * rows // batch_size), 20_000),
        time_limit=None,
    )
    return with_length(settings, request, rows)


def with_length(settings: Settings, request: Request, rows: int) -> Settings:
    """The settings with the length that the request names, if it names one."""
    updates = request.updates
    if request.epochs:
        updates = math.ceil(request.epochs * rows / settings.batch_size)
    if updates or request.time_limit:
        return replace(settings, updates=updates, time_limit=request.time_limit)
    return settings


def _hidden_units(method: str, rows: int, units: int) -> int:
    if method == "exact" and units > 12:
        return 12
    wanted = min(4 * units, max(5 * math.sqrt(rows), 16), 64 if method == "ptt" else 512)
    # The kernels work on 64 units at a time, so larger layers are rounded to that.
    return 64 * round(wanted / 64) if wanted >= 48 else math.ceil(wanted)


def _gibbs_steps(method: str, weights: int) -> int:
    """Sweeps of a small model cost little beside the rest of an update."""
    if method in ("pt", "ptt"):
        return 1 if method == "pt" else 3
    return min(max(round(1700 / math.sqrt(weights)), 4), 10)


def _learning_rate(method: str, optimizer: str, weights: int, variance: float) -> float:
    """The noise that a step adds to the energy grows with the number of weights."""
    if optimizer == "adam":
        rate = 0.05 if method == "exact" else min(1.2 / math.sqrt(weights), 0.02)
    else:
        rate = min(max(20 / math.sqrt(weights), 0.15), 0.5)
        # Plain steps overshoot along a direction in which many columns vary together.
        rate *= STEADY_VARIANCE / max(variance, STEADY_VARIANCE)
    return float(f"{rate:.2g}")


def least_l2(settings: Settings, rows: int) -> float:
    """Large weights slow the chains, so sampled gradients always get some decay."""
    return 0.0 if settings.method == "exact" else min(max(0.5 / rows, 1e-4), 1e-3)
