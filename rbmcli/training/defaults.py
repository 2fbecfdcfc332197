"""The one rule that fills in, from the data, the settings that a user left open."""

import math
from dataclasses import fields
from typing import Any

from rbmcli.options.training import DECAY, LABEL_WEIGHT, SPARSITY_COST
from rbmcli.training.settings import Given, Settings
from rbmcli.training.trainers import TRAINERS
from rbmcli.units.layer import Layer

STEADY_VARIANCE, TIGHT_VARIANCE = 6.0, 1.5
MOST_RATE = 0.5


def settle(
    given: Given, seed: int, rows: int, layer: Layer, labelled: bool = False, variance: float = 0.0
) -> Settings:
    """`rows` counts the rows that are trained on. `variance` is the largest in a stratum."""
    method = given.get("method", "pcd")
    usual = TRAINERS[method].defaults
    optimizer = given.get("optimizer", "adam" if layer.precisions.any() else usual.optimizer)
    hidden = given.get("hidden") or TRAINERS[method].hidden_units(rows, layer.size)
    weights, batch_size = hidden * layer.size, min(given.get("batch_size", usual.batch_size), rows)
    rate = _sgd_rate(weights, variance)
    if TRAINERS[method].is_stratified and not labelled:
        # Quotas take the noise between clusters out of the gradient, and tight ones leave little.
        rate = min(rate * min(max(TIGHT_VARIANCE / max(variance, 1e-9), 1), 3), MOST_RATE)
    if optimizer == "adam":
        rate = usual.adam_rate or min(1.2 / math.sqrt(weights), 0.02)
    defaults: dict[str, Any] = dict.fromkeys(("l1", "l2", "sparsity", "valid_share", "time_limit"))
    defaults |= {
        "hidden": hidden,
        # Sweeps of a small model cost little beside the rest of an update.
        "gibbs_steps": usual.gibbs_steps or min(max(round(1700 / math.sqrt(weights)), 4), 10),
        "chains": usual.chains,
        "optimizer": optimizer,
        "learning_rate": float(f"{rate:.2g}"),
        "momentum": usual.adam_momentum if optimizer == "adam" else 0.0,
        "decay": DECAY.default,
        "sparsity_cost": SPARSITY_COST.default,
        "updates": usual.updates or min(max(5000, 1000 * rows // batch_size), 20_000),
    }
    chosen = {field.name: given[field.name] for field in fields(Settings) if field.name in given}
    label_weight = labelled * given.get("label_weight", LABEL_WEIGHT.default)
    settled = {
        "seed": seed,
        "method": method,
        "batch_size": batch_size,
        "label_weight": label_weight,
    }
    return Settings(**defaults | chosen | settled).with_length(given, rows)


def _sgd_rate(weights: int, variance: float) -> float:
    """The noise that a step adds to the energy grows with the number of weights."""
    rate = min(max(20 / math.sqrt(weights), 0.15), MOST_RATE)
    # Plain steps overshoot along a direction in which many columns vary together.
    return rate * (STEADY_VARIANCE / max(variance, STEADY_VARIANCE))
