"""Making a model that holds a user's rows, or adding rows to one. The rule decides its class."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbmcli.data.coding import Coding
from rbmcli.data.rows import Rows
from rbmcli.models.memory.learning import learn_memory
from rbmcli.models.memory.memories import spins_of
from rbmcli.models.memory.model import HopfieldModel
from rbmcli.models.memory.network import Network
from rbmcli.models.memory.stability import log_stability
from rbmcli.models.registry import model_class
from rbmcli.options.memory import RULE, THRESHOLDS


def store(
    rows: Rows,
    names: tuple[str, ...] | None,
    coding: Coding,
    old: HopfieldModel[Network] | None,
    rule: str | None,
    thresholds: ArrayLike | None,
    **parameters: Any,
) -> HopfieldModel[Network]:
    """Learn any old patterns and then the rows, and log how well they are held.

    A setting that is None stays as it was in `old`, or else takes its default.
    """
    patterns = np.concatenate([spins_of(chunk) for chunk in rows.chunks()])
    settings = {name: value for name, value in parameters.items() if value is not None}
    if old:
        held = old.require_memories()
        if held.names or names:
            names = (held.names or ("",) * len(held.patterns)) + (names or ("",) * len(rows))
        patterns, rule = np.concatenate([held.patterns, patterns]), rule or held.rule
        settings = (held.parameters if rule == held.rule else {}) | settings
        thresholds = old.machine.thresholds if thresholds is None else thresholds
    levels = THRESHOLDS.default if thresholds is None else thresholds
    network = learn_memory(patterns, rule or RULE.default, levels, names, **settings)
    log_stability(network)
    kind = model_class(HopfieldModel.kind, network.to_parts()[1])
    return kind(network, coding).require(HopfieldModel)
