"""Why a memory fails to hold some of its patterns, and what would hold them."""

import logging
from collections.abc import Iterator

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.models.memory.learning import learn_memory
from rbmcli.models.memory.memories import Memories
from rbmcli.models.memory.network import Network
from rbmcli.options.memory import BETA, RULE, THRESHOLDS

log = logging.getLogger(__name__)

_PAIRS_SAMPLED_FROM = 512
# Beyond this load, projection still holds patterns but corrects hardly any noise.
_PROJECTION_USEFUL_LOAD = 0.5


def log_stability(network: Network) -> None:
    memory, has_thresholds = network.memories, bool(network.thresholds.any())
    assert memory
    count, stable = len(memory.patterns), int(network.stable_patterns().sum())
    log.info(
        "%d of %d patterns are stable in %d units (load %.3g, %s rule)",
        *(stable, count, network.units, memory.load, memory.rule),
    )
    if stable < count:
        lost = f"{count - stable} of {count} patterns cannot be recalled"
        log.warning("%s. Try %s.", lost, _remedy(memory, has_thresholds))
        if reasons := "; ".join(_causes(memory, has_thresholds)):
            log.warning("likely causes: %s.", reasons)
    if isolated := int(network.isolated_units().sum()):
        log.warning(
            "%d of %d units have no weights, so recall cannot correct them. "
            f"Store fewer patterns or ones that differ more, or try {RULE} exponential.",
            *(isolated, network.units),
        )


def _causes(memory: Memories, has_thresholds: bool) -> Iterator[str]:
    patterns, units = memory.patterns, memory.units
    distinct = np.unique(np.packbits(patterns > 0, axis=1), axis=0, return_index=True)[1]
    if has_thresholds:
        yield "no rule allows for thresholds"
    if len(distinct) > (capacity := _capacity(memory)):
        yield f"the load is too high (this rule keeps about {capacity:.0f} random patterns exact)"
    if memory.rule == "projection":
        return
    if (repeats := len(patterns) - len(distinct)) and memory.rule != "perceptron":
        yield f"{repeats} patterns are duplicates, which outweigh the rest"
    overlap, chance = _typical_overlap(patterns[np.sort(distinct)]), units**-0.5
    if overlap > 2 * chance:
        yield f"they are correlated (overlaps of {overlap:.2f}, where chance gives {chance:.2f})"


def _remedy(memory: Memories, has_thresholds: bool) -> str:
    """A change that has been tried on these patterns, and holds them all."""
    patterns = memory.patterns
    if has_thresholds and _holds(learn_memory(patterns, memory.rule, **memory.parameters)):
        return f"smaller {THRESHOLDS}"
    also = f" without {THRESHOLDS}" if has_thresholds else ""
    if memory.load <= _PROJECTION_USEFUL_LOAD and _holds(learn_memory(patterns, "projection")):
        return f"{RULE} projection{also}"
    if _holds(learn_memory(patterns, "exponential")):
        return f"{RULE} exponential{also}"
    # At this beta a pattern outweighs any number of others that are two or more bits away.
    if _holds(learn_memory(patterns, "exponential", beta=20.0)):
        return f"{RULE} exponential {BETA} 20{also}"
    return "removing duplicates, which overpower patterns one bit away from them"


def _holds(network: Network) -> bool:
    return bool(network.stable_patterns().all())


def _capacity(memory: Memories) -> float:
    """Roughly how many random patterns stay fixed points, with no wrong bit at all."""
    units, log_units = memory.units, np.log(max(memory.units, 2))
    if memory.rule in ("hebb", "polynomial"):
        degree = memory.parameters.get("degree", 2)
        log_odd_factorial = np.log(np.arange(1, 2 * degree - 2, 2)).sum()
        log_count = (degree - 1) * log_units - log_odd_factorial - np.log(2 * log_units)
        return float(np.exp(min(log_count, 100)))
    loads = {"storkey": (2 * log_units) ** -0.5, "projection": 1, "perceptron": 1}
    return float(units * loads.get(memory.rule, np.inf))


def _typical_overlap(patterns: Array) -> float:
    """The root mean square over pairs, among evenly spaced patterns."""
    sample = patterns[:: -(-len(patterns) // _PAIRS_SAMPLED_FROM)].astype(np.float64)
    overlaps = (sample @ sample.T)[np.triu_indices(len(sample), 1)] / sample.shape[1]
    return float(np.sqrt(np.mean(overlaps**2))) if overlaps.size else 0.0
