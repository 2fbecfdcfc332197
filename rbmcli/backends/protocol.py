"""What a back end does. Plain NumPy arrays go in and come out, whatever it holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol, Self, TypeAlias

from rbmcli.backends.step_rule import StepRule
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.group import group
from rbmcli.core.seeds import chain_keys
from rbmcli.units.mixture import Mixture
from rbmcli.units.rbm import RBM

# Tallies, such as proposals accepted, that add up over batches of chains.
Counts: TypeAlias = dict[str, Any]


class Chains(Protocol):
    """Markov chains that advance together."""

    @property
    def work(self) -> float:
        """Roughly the multiply-adds in one sweep of all the chains."""

    def advance(self, sweeps: int) -> None: ...

    def rows(self) -> Floats:
        """Each chain's current state, as a row of data."""

    def counts(self) -> Counts: ...


class Bases(NamedTuple):
    """Sets of independent units, for all the units of a model, and the number of each chain's."""

    mixture: Mixture
    numbers: Integers


class AnnealingChains(Chains, Protocol):
    """Chains that each have a beta: 0 is a base of independent units, and 1 is the model."""

    @property
    def betas(self) -> Floats:
        """It may be written to."""

    def anneal(self, betas: Floats) -> Floats:
        """Sweep once at each beta, and return the log importance weight that each chain gains."""


class TemperedChains(AnnealingChains, Protocol):
    """They can also trade their betas, and change their bases."""

    @property
    def base_numbers(self) -> Integers:
        """Which of its `Bases` each chain has. It may be written to."""

    def all_units(self) -> Floats:
        """Each chain's row, and then any hidden units that the last sweep drew it from."""

    def log_ratios(self, betas: Floats) -> Floats:
        """The change in each chain's unnormalised log-probability if it moved to its new beta."""


class ChainState(NamedTuple):
    """A row for each chain. Each layer's field is that given the other layer's state."""

    visible: Floats
    hidden: Floats
    visible_field: Floats
    hidden_field: Floats


class GibbsChains(TemperedChains, Protocol):
    """Block Gibbs chains of an RBM. Their keys and `step`, the sweeps made, decide every draw."""

    step: int

    def set_rows(self, rows: Floats) -> None:
        """Move the chains to these rows, under the parameters as they are now."""

    def adopt(self, other: Self, chosen: Array) -> None:
        """Where `chosen` is true, take the rows of other chains of the same back end."""

    def state(self) -> ChainState:
        """It holds until the chains next move."""

    def restore(self, state: ChainState) -> None: ...


class NegativePhase(NamedTuple):
    """The model's half of a gradient: chains that make `sweeps` sweeps.

    They carry on from where they are, unless a call's first update begins at `start`, or every
    update `at_batch`. They count equally until given `shares`. With `hidden` states, `start` holds
    the means given those.
    """

    sweeps: int = 0
    start: Floats | None = None
    at_batch: bool = False
    shares: Floats | None = None
    hidden: Floats | None = None

    @property
    def continued(self) -> "NegativePhase":
        """For the updates after a call's first."""
        return NegativePhase(self.sweeps, at_batch=self.at_batch)


@dataclass(frozen=True)
class Minibatch:
    """What every update is made from: rows with these `shares`, against so many `chains`.

    `sweeps` is how many the chains usually make. `label_weight` scales an added gradient of
    log p(label | the rest), the label being the last block of the visible layer.
    """

    data_mean: Floats
    shares: Floats
    chains: int
    seed: int
    sweeps: int = 1
    label_weight: float = 0.0
    centered: bool = True

    @cached_property
    def own_rows(self) -> range:
        """Each process of the group takes its part of the batch, and of the chains."""
        return group().shard(range(len(self.shares)))

    @cached_property
    def own_chains(self) -> range:
        return group().shard(range(self.chains))

    def own_keys(self) -> Array:
        """Of the rows, and then of the chains."""
        first = self.own_rows.start + self.own_chains.start
        count = len(self.own_rows) + len(self.own_chains)
        return chain_keys(self.seed, "training", range(first, first + count))


class Learner(Protocol):
    """Moves its back end's parameters up the gradient of the log-likelihood.

    If `centered`, it steps as if units were measured from their means, which makes learning
    indifferent to which value of a bit is called 1. The offsets are folded into the biases.
    """

    def learn(
        self,
        batches: Array,
        rules: Sequence[StepRule],
        negative: NegativePhase,
        meanwhile: Callable[[], object] = tuple,
    ) -> None:
        """An update for each batch and rule. Missing cells are drawn given the rest of their row.

        How updates are grouped into calls changes nothing. An idle thread may call `meanwhile`.
        """

    def rows(self) -> Floats:
        """The chains' rows."""

    def offsets(self) -> tuple[Floats, Floats]:
        """Visible and hidden."""

    def save(self) -> dict[str, Array]:
        """All that carries over between updates, under the names in docs/model-file.md."""

    def restore(self, saved: dict[str, Array]) -> None: ...


class Backend(Protocol):
    """Holds the parameters of one RBM, and runs its chains."""

    @property
    def sweep_work(self) -> float:
        """Roughly the multiply-adds in a sweep of one chain."""

    def rbm(self) -> RBM:
        """A copy of the parameters as they are now."""

    def set_biases(self, visible: Floats, hidden: Floats) -> None:
        """While it learns. The learner's chains must then be given a `start`."""

    def chains(
        self,
        keys: Array,
        start: Floats | None = None,
        free: Array | None = None,
        *,
        with_fields: bool = False,
        bases: Bases | None = None,
    ) -> GibbsChains:
        """Chains at beta 1, which begin at `start` or else at exact draws from their bases.

        Without `bases`, all have the RBM's own.
        Visible units that are not `free` keep their values. Unless asked to run `with_fields`,
        the chains need not keep the fields of their `state`.
        """

    def learner(self, minibatch: Minibatch) -> Learner: ...
