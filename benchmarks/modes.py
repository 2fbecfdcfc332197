"""python -m benchmarks.modes [COUNT [FIRST_SEED]]: log Z and samples of small models with deep,
uneven modes, against enumeration.
"""

import logging
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from logging.handlers import BufferingHandler
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp

import rbmcli
from rbmcli.api.public.model import contents
from rbmcli.data.coding import Coding
from rbmcli.models.rbm.model import RbmModel
from rbmcli.units.rbm import RBM

SAMPLES, EXACT_SAMPLES = 4000, 100_000
LOG_Z_SLACK, SHARE_SLACK = 0.1, 0.05


def hidden_states(rbm: RBM) -> tuple[np.ndarray, np.ndarray]:
    """Every state, and its log weight with the visible units summed out."""
    states = np.arange(2**rbm.hidden_units)[:, None] >> np.arange(rbm.hidden_units) & 1
    fields = states @ rbm.weights.T.astype(float) + rbm.visible.bias
    return states, states @ rbm.hidden.bias.astype(float) + np.logaddexp(0, fields).sum(axis=1)


def wells(rng: np.random.Generator) -> RBM:
    """Each state of a few strong hidden units is a well, and their depths are roughly level."""
    units, count = rng.integers(30, 120), rng.integers(2, 7)
    weights = rng.choice([-1.0, 1.0], (units, count)) * rng.uniform(1.5, 4, count)
    rbm = RBM.binary(weights, -weights.sum(axis=1) / 2, np.zeros(count))
    states, depths = hidden_states(rbm)
    slopes = np.linalg.lstsq(np.c_[states, np.ones(len(states))], depths)[0][:-1]
    return RBM.binary(weights, rbm.visible.bias, rng.normal(0, 0.7, count) - slopes)


def patterns(rng: np.random.Generator) -> RBM:
    """A broad mode, and for each hidden unit a narrow one of its own depth and width."""
    units, count = rng.integers(60, 200), rng.integers(3, 13)
    weights = rng.choice([-1.0, 1.0], (units, count)) * rng.uniform(2, 5, count)
    bias = rng.normal(0, 0.5, units)
    gains = (np.logaddexp(0, weights.T + bias) - np.logaddexp(0, bias)).sum(axis=1)
    return RBM.binary(weights, bias, rng.normal(0, 1.5, count) - gains)


def glass(rng: np.random.Generator) -> RBM:
    """Strong random weights, in small fields that part each state from its inverse."""
    weights = rng.normal(0, rng.uniform(1, 3), (rng.integers(20, 80), rng.integers(8, 15)))
    biases = (rng.normal(0, 0.1, len(rows)) - rows.sum(axis=1) / 2 for rows in (weights, weights.T))
    return RBM.binary(weights, *biases)


def clustered_rows(rng: np.random.Generator, count: int = 2000) -> np.ndarray:
    """Noisy copies of a few centres, in uneven shares."""
    clusters = rng.integers(2, 7)
    centres, noise = rng.random((clusters, rng.integers(30, 150))) < 0.5, rng.uniform(0.02, 0.15)
    rows = centres[rng.choice(clusters, count, p=rng.dirichlet(np.ones(clusters)))]
    return (rows ^ (rng.random(rows.shape) < noise)).astype(np.uint8)


def trained(method: str, rng: np.random.Generator, *, keeps_data: bool) -> RBM:
    """The last model of a run, however poor. Without its mixture and base, it is as imported."""
    options = {"hidden": int(rng.integers(6, 15)), "seed": int(rng.integers(1000))}
    model = rbmcli.train(clustered_rows(rng), method=method, updates=3000, valid_share=0, **options)
    rbm = replace(contents(model).machine, log_z=None)
    return rbm if keeps_data else replace(rbm, mixture=None, base_bias=None)


FAMILIES: dict[str, Callable[[np.random.Generator], RBM]] = {
    "wells": wells,
    "patterns": patterns,
    "glass": glass,
    "auto": partial(trained, "auto", keeps_data=True),
    "pcd": partial(trained, "pcd", keeps_data=True),
    "cd": partial(trained, "cd", keeps_data=True),
    "pcd, imported": partial(trained, "pcd", keeps_data=False),
    "cd, imported": partial(trained, "cd", keeps_data=False),
}


class Outcome(NamedTuple):
    log_z_error: float
    log_z_stderr: float
    reliable: bool
    share_error: float
    warned: bool

    @property
    def is_log_z_wrong(self) -> bool:
        return self.reliable and abs(self.log_z_error) > LOG_Z_SLACK + 4 * self.log_z_stderr

    @property
    def is_share_wrong(self) -> bool:
        return self.share_error > SHARE_SLACK and not self.warned


def share_error(rbm: RBM, samples: np.ndarray, rng: np.random.Generator) -> float:
    """The worst among the modes, which are the likeliest rows that lie well apart."""
    states, log_weights = hidden_states(rbm)
    chances = np.exp(log_weights - logsumexp(log_weights))
    means = expit(states @ rbm.weights.T + rbm.visible.bias)
    centres, left = [], np.argsort(-chances)[:2000]
    while len(left) and len(centres) < 30:
        centres.append(means[left[0]])
        left = left[abs(means[left] - centres[-1]).mean(axis=1) > 0.15]
    exact = means[rng.choice(len(means), EXACT_SAMPLES, p=chances)]

    def shares(rows: np.ndarray) -> np.ndarray:
        nearest = (2 * rows @ np.transpose(centres) - np.square(centres).sum(axis=1)).argmax(axis=1)
        return np.bincount(nearest, minlength=len(centres)) / len(rows)

    return float(abs(shares(samples) - shares(rng.random(exact.shape) < exact)).max())


def outcome(family: str, seed: int, samples: int = SAMPLES, steps: int = 1000) -> Outcome:
    rng, logger, warnings = (
        np.random.default_rng(seed),
        logging.getLogger("rbmcli"),
        BufferingHandler(99),
    )
    warnings.setLevel(logging.WARNING)
    logger.addHandler(warnings)
    rbm = FAMILIES[family](rng)
    model = rbmcli.Model(RbmModel(rbm, Coding.bits(rbm.units)))
    warnings.flush()
    rows = rbmcli.sample(model, samples=samples, steps=steps, seed=seed)
    warned = bool(warnings.buffer)
    report = rbmcli.evaluate(model, rows[:1], method="ais", seed=seed)
    logger.removeHandler(warnings)
    error = report["log_z"] - logsumexp(hidden_states(rbm)[1])
    return Outcome(
        error, report["log_z_stderr"], report["reliable"], share_error(rbm, rows, rng), warned
    )


def main(count: str = "120", first: str = "0") -> None:
    found: dict[str, list[Outcome]] = {family: [] for family in FAMILIES}
    for seed in range(int(first), int(first) + int(count)):
        family = list(FAMILIES)[seed % len(FAMILIES)]
        found[family].append(outcome(family, seed))
        print(seed, family, found[family][-1], file=sys.stderr, flush=True)
    found["all"] = [each for outcomes in found.values() for each in outcomes]
    print("| Models | Count | Reliable | Reliable, but wrong | Worst reliable error | ", end="")
    print("Warned of shares | Wrong shares, unwarned | Worst unwarned share |\n" + "|---" * 8 + "|")
    for family, outcomes in found.items():
        cells = (
            len(outcomes),
            sum(each.reliable for each in outcomes),
            sum(each.is_log_z_wrong for each in outcomes),
            f"{max(abs(each.log_z_error) * each.reliable for each in outcomes):.2f}",
            sum(each.warned for each in outcomes),
            sum(each.is_share_wrong for each in outcomes),
            f"{100 * max(each.share_error * (not each.warned) for each in outcomes):.1f}",
        )
        print(f"| {family} | {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
