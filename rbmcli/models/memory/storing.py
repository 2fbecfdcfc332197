"""Making a model that holds a user's rows, or adding rows to one. The rule decides its class."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbmcli.core.arrays import Array
from rbmcli.data.coding import Coding
from rbmcli.data.rows import Rows
from rbmcli.models.memory.learning import learn_memory
from rbmcli.models.memory.memories import spins_of
from rbmcli.models.memory.model import HopfieldModel
from rbmcli.models.memory.network import Network
from rbmcli.models.memory.stability import log_stability
from rbmcli.models.registry import model_class


def store(
    rows: Rows,
    names: tuple[str, ...] | None,
    coding: Coding,
    rule: str | None = None,
    thresholds: ArrayLike | None = None,
    **parameters: Any,
) -> HopfieldModel[Network]:
    """Build a memory of the rows, and log how well it holds them. None stands for a default."""
    rule, levels = rule or "projection", 0.0 if thresholds is None else thresholds
    return _model(learn_memory(_patterns(rows), rule, levels, names, **parameters), coding)


def append(
    model: HopfieldModel[Network],
    rows: Rows,
    names: tuple[str, ...] | None,
    rule: str | None = None,
    thresholds: ArrayLike | None = None,
    **parameters: Any,
) -> HopfieldModel[Network]:
    """Learn the old patterns and then the new. Settings that are None stay as they were."""
    old = model.require_memories()
    if old.names or names:
        names = (old.names or ("",) * len(old.patterns)) + (names or ("",) * len(rows))
    settings = dict(old.parameters) if rule in (None, old.rule) else {}
    settings |= {name: value for name, value in parameters.items() if value is not None}
    patterns = np.concatenate([old.patterns, _patterns(rows)])
    levels = model.machine.thresholds if thresholds is None else thresholds
    return _model(learn_memory(patterns, rule or old.rule, levels, names, **settings), model.coding)


def _patterns(rows: Rows) -> Array:
    return np.concatenate([spins_of(chunk) for chunk in rows.chunks()])


def _model(network: Network, coding: Coding) -> HopfieldModel[Network]:
    log_stability(network)
    kind = model_class(HopfieldModel.kind, network.to_parts()[1])
    return kind(network, coding).require(HopfieldModel)
