"""How well a rule recalls random patterns, measured over independent networks."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.limits import require_memory, require_units
from rbmcli.core.seeds import generator, stream_key
from rbmcli.models.memory.corruption import Damage, corrupt
from rbmcli.models.memory.learning import learn_memory
from rbmcli.models.memory.network import Dynamics
from rbmcli.models.memory.recall import recall
from rbmcli.models.memory.theory import retrieval_overlap
from rbmcli.options.memory import UNITS

RECALLED_OVERLAP = 0.9
_PROBES_A_NETWORK = 20
_MAX_CELLS = 2**31


@dataclass(frozen=True)
class Experiment:
    """Store load × units random patterns, at least one, and recall them from noisy copies."""

    units: int = UNITS.default
    load: float = 0.0
    noise: float = 0.0
    temperature: float = 0.0
    rule: str = "hebb"
    parameters: Mapping[str, Any] = field(default_factory=dict)  # the rule's own
    trials: int = 10

    def __post_init__(self) -> None:
        require_units(self.units, f"Lower {UNITS}.")
        if not 0 <= self.noise <= 1:
            raise RbmError(f"noise is the share of bits flipped, from 0 to 1, not {self.noise:g}.")
        if self.load * self.units**2 > _MAX_CELLS:
            raise RbmError(
                f"a load of {self.load:g} on {self.units} units is too large to store. "
                "Load counts patterns for each unit, such as 0.14."
            )

    @property
    def patterns(self) -> int:
        return max(1, round(self.load * self.units))

    def theory(self) -> float | None:
        """It describes the retrieval state, and not whether a noisy probe reaches it."""
        if self.rule != "hebb" or self.noise:
            return None
        # Only the other patterns add crosstalk, so a lone pattern is at load 0.
        return retrieval_overlap((self.patterns - 1) / self.units, self.temperature)


class Retrieval(NamedTuple):
    """Means over networks, each with its 95% confidence interval."""

    load: float
    patterns: int
    noise: float
    temperature: float
    overlap: float
    overlap_low: float
    overlap_high: float
    recalled: float
    recalled_low: float
    recalled_high: float
    theory: float | None


def trial_overlaps(experiment: Experiment, seed: int) -> Iterator[Floats]:
    """For each network, the overlap of each settled probe with the pattern it was made from."""
    dynamics = Dynamics(temperature=experiment.temperature)
    setting = (experiment.patterns, float(experiment.noise), float(experiment.temperature))
    cells = (experiment.patterns + 4 * _PROBES_A_NETWORK) * experiment.units
    require_memory(4 * cells, f"{experiment.patterns:,} patterns", f"Lower {UNITS} or the load.")
    for trial in range(experiment.trials):
        key = stream_key(seed, "capacity", *map(str, setting), trial)
        bits = generator(key).integers(0, 2, (experiment.patterns, experiment.units), np.int8)
        memory = learn_memory(2 * bits - 1, experiment.rule, **experiment.parameters)
        wanted = bits[np.arange(_PROBES_A_NETWORK) % len(bits)]
        probes = corrupt(wanted.astype(np.float32), Damage(flip=experiment.noise), key)
        states = recall(memory, 2 * probes - 1, dynamics, key).state
        yield (states * (2 * wanted - 1)).mean(axis=1)


def summarise(experiment: Experiment, overlaps: Floats) -> Retrieval:
    """`overlaps` has a row for each network. Probes of one network are not independent."""
    return Retrieval(
        experiment.patterns / experiment.units,
        experiment.patterns,
        experiment.noise,
        experiment.temperature,
        *mean_interval(overlaps),
        *share_interval(overlaps >= RECALLED_OVERLAP),
        experiment.theory(),
    )


def mean_interval(overlaps: Floats) -> tuple[float, float, float]:
    """Student's interval over the networks' means."""
    means = overlaps.mean(axis=1)
    mean = float(means.mean())
    margin = float(stdtrit(len(means) - 1, 0.975) * means.std(ddof=1)) / math.sqrt(len(means))
    return mean, max(mean - margin, -1.0), min(mean + margin, 1.0)


def share_interval(successes: Array) -> tuple[float, float, float]:
    """Wilson's interval, for as many independent probes as the spread between networks implies."""
    networks, share = len(successes), float(successes.mean())
    count = float(networks)  # When all probes agree, nothing shows that they are independent.
    if 0 < share < 1:
        variance = float(successes.mean(axis=1).var(ddof=1)) / networks
        count = share * (1 - share) / max(variance, share * (1 - share) / successes.size)
    pull = float(stdtrit(networks - 1, 0.975)) ** 2 / count
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return share, centre - margin if share > 0 else 0.0, centre + margin if share < 1 else 1.0
