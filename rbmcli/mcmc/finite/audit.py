"""Checks a sampler's transition matrix against its target, and its kernel against the matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import bdtr, bdtrc, chdtrc

from rbmcli.backends import cpu
from rbmcli.backends.protocol import Chains
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.errors import RbmError
from rbmcli.core.progress import task
from rbmcli.core.seeds import chain_keys
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.exchange import Exchange
from rbmcli.mcmc.finite import sampler_matrices as exact
from rbmcli.mcmc.finite.markov import analyse
from rbmcli.mcmc.finite.states import all_states, normalised, state_numbers
from rbmcli.mcmc.tempering import Start, Temperatures, tempered
from rbmcli.options.sampling import TEMPERATURE

MOST_UNITS = 10
TRANSITIONS = 2**20
FALSE_ALARM = 1e-6
EXACT = 1e-9
_WIDEST_RANGE = 600
_CHAINS_AT_ONCE = 2**15


@dataclass(frozen=True)
class Subject:
    """`sweep` moves rows of bits once by the compiled kernel, as the chains with these numbers."""

    matrix: Floats
    log_weights: Floats
    sweep: Callable[[Floats, range], Floats]


def require_small(units: int, what: str) -> None:
    if units > MOST_UNITS:
        raise RbmError(
            f"The model is too large to enumerate: an audit needs all 2^{units} states of {what}, "
            f"and the limit is 2^{MOST_UNITS}. Audit a smaller model, which runs the same kernel."
        )


def metropolis_subject(
    network: tuple[Any, Floats], log_weights: Floats, method: Method, seed: int
) -> Subject:
    """`network` is the weights and thresholds of spins."""

    def start(keys: Array, bits: Floats) -> Chains:
        return cpu.MetropolisChains(
            network, bits, keys, method.proposal, method.flips, bits.shape[1]
        )

    return Subject(exact.metropolis_sweep(log_weights, method), log_weights, _sweep(start, seed))


def path_subject(
    start: Start,
    gibbs: Callable[[float], tuple[Floats, Floats]],
    method: Method,
    units: int,
    seed: int,
) -> Subject:
    """`gibbs` gives a sweep's matrix, and the log weights, at a beta.

    Tempering has three rungs if their states can be enumerated, and otherwise two.
    """

    def rung(beta: float) -> Subject:
        return Subject(*gibbs(beta), _sweep(start, seed))

    if method.name != "pt":
        return rung(1)
    require_small(2 * units, "two replicas")
    betas = np.array([0, 0.5, 1] if 3 * units <= MOST_UNITS else [0.5, 1])

    def start_ladders(numbers: range, bits: Floats) -> Exchange[Temperatures]:
        return tempered(start, betas, seed, numbers, bits.reshape(-1, units))

    return exchange_subject(start_ladders, [rung(beta) for beta in betas])


def _sweep(
    start: Callable[[Array, Floats], Chains], seed: int
) -> Callable[[Floats, range], Floats]:
    def sweep(bits: Floats, numbers: range) -> Floats:
        chains = start(chain_keys(seed, "audit", numbers), bits)
        chains.advance(1)
        return chains.rows()

    return sweep


def exchange_subject(
    start: Callable[[range, Floats], Exchange[Any]], rungs: list[Subject]
) -> Subject:
    """`start` makes ladders from rows that hold each rung's bits in turn."""
    log_weights = [each.log_weights for each in rungs]

    def sweep(bits: Floats, numbers: range) -> Floats:
        exchange = start(numbers, bits)
        exchange.advance(1)
        return np.hstack([exchange.ladders.rows(number) for number in range(len(rungs))])

    matrix = exact.exchange_sweep([each.matrix for each in rungs], log_weights)
    return Subject(matrix, exact.ladder_log_weights(log_weights), sweep)


def audit(subject: Subject) -> dict[str, Any]:
    if subject.log_weights.max() - subject.log_weights.min() > _WIDEST_RANGE:
        raise RbmError(
            "The model's probabilities span more than float64 can hold, so its transition matrix "
            f"cannot be built. Audit it at a higher {TEMPERATURE}."
        )
    analysis = analyse(subject.matrix)
    target = normalised(subject.log_weights)
    error = float(abs(analysis.stationary - target).max())
    p_value = _p_value(_observed_counts(subject), subject.matrix)
    return analysis.report() | {
        "stationary_error": error,
        "transitions": TRANSITIONS,
        "kernel_p_value": p_value,
        "kernel_agrees": p_value > FALSE_ALARM,
        "passed": analysis.ergodic and error < EXACT and p_value > FALSE_ALARM,
    }


def _observed_counts(subject: Subject) -> Integers:
    size = len(subject.matrix)
    states = all_states(size.bit_length() - 1)
    counts = np.zeros((size, size), np.int64)
    with task("auditing", TRANSITIONS, "sweeps") as progress:
        for first in range(0, TRANSITIONS, _CHAINS_AT_ONCE):
            numbers = range(first, first + _CHAINS_AT_ONCE)
            before = np.array(numbers) % size
            after = state_numbers(subject.sweep(states[before], numbers))
            np.add.at(counts, (before, after), 1)
            progress.update(len(numbers))
    return counts


def _p_value(counts: Integers, matrix: Floats) -> float:
    """The least of three tests: of the worst cell, the worst column, and all cells together."""
    trials, chances = counts[0].sum(), matrix.clip(0, 1)
    cell = _worst_tail(counts, trials, chances)
    # A sum of binomials has thinner tails than one binomial with their mean chance.
    column = _worst_tail(counts.sum(axis=0), counts.sum(), chances.mean(axis=0))
    # Pearson's test needs well-filled cells. Leaving the rest out only makes it more cautious.
    expected = trials * chances
    filled = expected >= 20
    pearson = ((counts - expected)[filled] ** 2 / expected[filled]).sum()
    spread = chdtrc(filled.sum(), pearson) if filled.any() else 1
    return float(min(1, 3 * min(cell, column, spread)))


def _worst_tail(counts: Integers, trials: int, chances: Floats) -> float:
    tails = np.minimum(bdtr(counts, trials, chances), bdtrc(counts - 1, trials, chances))
    return float(2 * tails.min() * counts.size)
