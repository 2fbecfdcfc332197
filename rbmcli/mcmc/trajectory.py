"""Parallel trajectory tempering (PTT): replica exchange between checkpoints of a training run.

After Béreux, Decelle, Furtlehner and Seoane, arXiv:2405.15376. Training separates the data's
clusters gradually, whereas cooling may make them appear all at once and trap the chains.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rbmcli.backends import hold
from rbmcli.backends.protocol import Backend
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.errors import RbmError
from rbmcli.core.log_z import LogZ
from rbmcli.core.seeds import chain_keys
from rbmcli.core.workers import share_each
from rbmcli.data.rows import Rows
from rbmcli.mcmc.chains import Sampler, first_rows
from rbmcli.mcmc.exchange import Exchange
from rbmcli.options.sampling import SAMPLER
from rbmcli.options.training import METHOD
from rbmcli.units.rbm import RBM

CLIMBING_SWEEPS = 50


class Rung:
    """One checkpoint's chains, and spare ones in which it scores its neighbours' states."""

    def __init__(self, model: Backend, keys: Array, start: Floats | None) -> None:
        self.model = model
        self.chains = model.chains(keys, start, with_fields=True)
        self.guests = model.chains(keys, self.chains.rows(), with_fields=True)

    def scores(self, neighbour: "Rung") -> tuple[Floats, Floats]:
        """log p* of its own states and of its neighbour's, less the shared base model's."""
        self.guests.set_rows(neighbour.chains.rows())
        base = np.zeros(len(self.chains.betas))
        return -self.chains.log_ratios(base), -self.guests.log_ratios(base)


class Trajectory:
    """Ladders whose rungs are different RBMs with one base, the first being that base itself."""

    def __init__(self, steps: list[Rung]) -> None:
        self.steps = steps
        self.sweeps_a_swap = 1

    @property
    def rungs(self) -> int:
        return len(self.steps)

    @property
    def work(self) -> float:
        return (3 + self.sweeps_a_swap) * self.rungs * self.steps[0].chains.work + 1e6

    def sweep(self) -> None:
        work = self.steps[0].chains.work
        share_each(lambda rung: rung.chains.advance(self.sweeps_a_swap), self.steps, work)

    def rises(self, lower: Integers) -> Floats:
        """[side, chain, pair]: log p* on the upper rung − on the lower, for each side's states."""
        out = np.empty((2, len(self.steps[0].chains.betas), len(lower)))

        def measure(pair: int) -> None:
            below, above = self.steps[lower[pair] : lower[pair] + 2]
            (low_own, low_guest), (high_own, high_guest) = below.scores(above), above.scores(below)
            out[:, :, pair] = high_guest - low_own, high_own - low_guest

        share_each(measure, range(len(lower)), self.steps[0].chains.work)
        return out

    def swap_log_odds(self, lower: Integers) -> Floats:
        from_below, from_above = self.rises(lower)
        return np.asarray(from_below - from_above)

    def swap(self, lower: Integers, accepted: Array) -> None:
        for rung, chosen in zip(lower, accepted.T, strict=True):
            for step in self.steps[rung : rung + 2]:
                step.chains.adopt(step.guests, chosen)

    def rows(self, rung: int) -> Floats:
        return self.steps[rung].chains.rows()


def trajectory(
    models: Sequence[Backend], seed: int, numbers: range, rows: Sequence[Floats | None]
) -> Exchange[Trajectory]:
    """Ladders with the given numbers. `rows` has the starting rows of each rung."""
    steps = [
        Rung(model, chain_keys(seed, f"rung {rung}", numbers), start)
        for rung, (model, start) in enumerate(zip(models, rows, strict=True))
    ]
    return Exchange(Trajectory(steps), chain_keys(seed, "swaps", numbers))


def held_ladder(rbm: RBM) -> list[Backend]:
    if not rbm.ladder or rbm.base_bias is None:
        raise RbmError(
            f"{SAMPLER} ptt needs a model trained with {METHOD} ptt, at temperature 1. "
            f"Use {SAMPLER} pt."
        )
    return [hold(replace(rung, base_bias=rbm.base_bias)) for rung in (*rbm.ladder, rbm)]


def trajectory_sampler(rbm: RBM, seed: int, first: Rows | None) -> Sampler:
    models = held_ladder(rbm)

    def start(numbers: range) -> Exchange[Trajectory]:
        rows = first_rows(first, numbers)
        starts = climbed(models, seed, numbers) if rows is None else [rows] * len(models)
        return trajectory(models, seed, numbers, starts)

    return Sampler(start, len(models))


def climbed(models: Sequence[Backend], seed: int, numbers: range) -> list[Floats]:
    """Rows for each rung, from chains that climb the ladder and so meet its modes as they part."""
    rows: list[Floats] = []
    for rung, model in enumerate(models):
        keys = chain_keys(seed, f"climb {rung}", numbers)
        chains = model.chains(keys, rows[-1] if rows else None, with_fields=True)
        chains.advance(CLIMBING_SWEEPS)
        rows.append(chains.rows())
    return rows


def ladder_log_z(exchange: Exchange[Trajectory], base_log_z: float, sweeps: int) -> LogZ:
    """Each ratio of neighbours' Z by a geometric bridge, from ladders that are in equilibrium."""
    pairs, draws = np.arange(exchange.ladders.rungs - 1), []
    for _ in range(sweeps):
        exchange.advance(1)
        draws.append(exchange.ladders.rises(pairs) * np.array([0.5, -0.5])[:, None, None])
    by_chain = np.logaddexp.reduce(draws, axis=0)
    up, down = overall = np.logaddexp.reduce(by_chain, axis=1)
    # Ladders are independent, so the spread of their shares gives the error.
    shares = np.exp(by_chain - overall[:, None]).sum(axis=2)
    stderr = (shares[0] - shares[1]).std() * np.sqrt(shares.shape[1])
    return LogZ("ptt", base_log_z + float((up - down).sum()), float(stderr))
