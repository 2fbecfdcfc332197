"""The data's clusters: a mixture of independent units, and the gaps between its components."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from rbmcli.backends.step_rule import MOST_PRECISION
from rbmcli.core.arrays import Floats, Integers, quick_exp
from rbmcli.core.seeds import generator
from rbmcli.training.batches import Weighted
from rbmcli.units.mixture import Mixture

MOST_COMPONENTS = 40
# A smaller component would be little more than a copy of its rows.
FEWEST_ROWS = 5
# Two groups of components are one cluster if this share of the smaller lies between them.
LEAST_BRIDGE = 0.03
_MOST_ROWS, _FEWEST_SAMPLED, _MOST_VALUES = 6000, 300, 4_000_000
_FIRST_STEPS, _LAST_STEPS = 8, 8
# A row lies between components if its log odds are under this part of the usual, or these nats.
_BRIDGE_WIDTH, _BRIDGE_NATS = 0.25, 4.0


def find_clusters(data: Weighted, seed: int) -> Mixture:
    """The heaviest cluster is number 0. Missing cells are left out of every sum."""
    most = np.clip(_MOST_VALUES // data.rows.units, _FEWEST_SAMPLED, _MOST_ROWS)
    sample = _Sample(data.sample(int(most), seed))
    members = sample.refined(sample.seeded(generator(seed, "clusters")), _FIRST_STEPS)
    mixture = sample.mixture(sample.refined(sample.merged(members), _LAST_STEPS))
    return replace(mixture, clusters=_bridged(mixture.log_joint(sample.rows), sample.counts))


class _Sample:
    """Rows, and `counts` that average 1. `members` gives [row, component] its part of the count."""

    def __init__(self, data: Weighted) -> None:
        self.layer, self.rows = data.layer, data.rows.take(slice(None))
        self.counts = (len(data) * data.shares).astype(np.float32)
        self.mean, missing = data.mean(), np.isnan(self.rows)
        self._values = np.where(missing, np.float32(0), self.rows)
        self._known = (~missing).astype(np.float32) if missing.any() else None
        self._centred = np.where(missing, np.float32(0), self.rows - self.mean.astype(np.float32))
        self._variances = self._centred.var(axis=0)

    def seeded(self, rng: np.random.Generator) -> Floats:
        """Each row joins the nearest of some that lie far apart, as in k-means++."""
        points = self._centred
        lengths = np.einsum("ru,ru->r", points, points)
        distances: list[Floats] = []
        chances = self.counts.astype(np.float64)
        while len(distances) < min(MOST_COMPONENTS, len(points) / (2 * FEWEST_ROWS)):
            row = rng.choice(len(points), p=chances / chances.sum())
            distances.append(lengths + lengths[row] - 2 * (points @ points[row]))
            chances = self.counts * np.min(distances, axis=0).astype(np.float64) ** 3
            if (chances := chances.clip(0)).sum() < 1e-6:
                break
        nearest = np.argmin(distances, axis=0)
        return np.asarray((nearest[:, None] == np.unique(nearest)) * self.counts[:, None])

    def refined(self, members: Floats, steps: int) -> Floats:
        """By expectation-maximisation, which drops the components that get too few rows."""
        for _ in range(steps):
            joint = self.mixture(members).log_joint(self.rows)
            odds = quick_exp(joint - joint.max(axis=1, keepdims=True))
            members = (odds * (self.counts / odds.sum(axis=1))[:, None]).astype(np.float32)
            rows = (members / self.counts[:, None]).sum(axis=0)
            members = members[:, rows >= min(FEWEST_ROWS - 0.5, rows.max())]
        return members

    def merged(self, members: Floats) -> Floats:
        """Join components until every split gains more than its parameters would from noise."""
        parts, sums = list(members.T), list(self._sums(members))
        worth = [self._worth(part) for part in sums]
        gains: dict[tuple[int, int], float] = {}
        alive = list(range(len(parts)))
        while len(alive) > 1:
            for a, b in combinations(alive, 2):
                if (a, b) not in gains:
                    gains[a, b] = worth[a] + worth[b] - self._worth(sums[a] + sums[b])
            a, b = min(combinations(alive, 2), key=gains.__getitem__)
            if gains[a, b] > 0:
                break
            alive = [number for number in alive if number not in (a, b)] + [len(parts)]
            parts.append(parts[a] + parts[b])
            sums.append(sums[a] + sums[b])
            worth.append(self._worth(sums[-1]))
        return np.column_stack([parts[number] for number in alive])

    def mixture(self, members: Floats) -> Mixture:
        biases, precisions = map(
            np.array, zip(*map(self._fitted, self._sums(members)), strict=True)
        )
        sizes = members.sum(axis=0, dtype=np.float64)
        return Mixture(self.layer, biases, precisions, sizes / sizes.sum(), np.arange(len(sizes)))

    def _sums(self, members: Floats) -> Floats:
        """[component, kind, unit]: of all rows, of known cells, of values, and of their squares."""
        sizes = np.tile(members.sum(axis=0)[:, None], self.layer.size)
        known = sizes if self._known is None else members.T @ self._known
        values = members.T @ self._values
        squares = members.T @ self._values**2 if self.layer.precisions.any() else values
        return np.stack([sizes, known, values, squares], axis=1, dtype=np.float64)

    def _fitted(self, sums: Floats) -> tuple[Floats, Floats]:
        """A component's biases and precisions. It gets one more row, which is the data's mean."""
        _, known, values, squares = sums
        layer, mean = self.layer, (values + self.mean) / (known + 1)
        if layer.precisions.any():
            variance = (squares + self.mean**2 + 1) / (known + 1) - mean**2
            layer = layer.with_precisions(1 / np.maximum(variance, 1 / MOST_PRECISION))
        return layer.field_for(mean, len(self.rows)), layer.precisions

    def _worth(self, sums: Floats) -> float:
        """A component's log-likelihood, less 1 for each parameter that its rows leave uncertain."""
        (size, *_), known, values, squares = sums
        bias, precisions = self._fitted(sums)
        layer = self.layer.with_precisions(precisions) if precisions.any() else self.layer
        normalisers = known[np.cumsum(layer.widths) - 1] @ layer.log_normalisers(bias)
        fit = bias @ values - precisions @ squares / 2 - normalisers
        uncertain = np.minimum(known * self._variances, 1).sum() + np.count_nonzero(precisions)
        return float(fit + size * np.log(size / len(self.rows)) - uncertain)


def _bridged(joint: Floats, counts: Floats) -> Integers:
    """Each component's cluster. Groups join while enough rows lie between them."""
    own = joint.argmax(axis=1)
    sizes = np.bincount(own, counts, joint.shape[1]) + 1e-9
    bridges = _bridges(joint, own, counts)
    groups = np.arange(len(sizes))
    while True:
        shares = bridges / np.minimum.outer(sizes, sizes)
        a, b = np.unravel_index(shares.argmax(), shares.shape)
        if shares[a, b] < LEAST_BRIDGE:
            break
        groups[groups == b], sizes[a] = a, sizes[a] + sizes[b]
        bridges[a] = bridges[:, a] = bridges[a] + bridges[b]
        bridges[b] = bridges[:, b] = bridges[a, a] = 0
    kept, groups = np.unique(groups, return_inverse=True)
    return np.asarray(np.argsort(np.argsort(-sizes[kept], kind="stable"))[groups])


def _bridges(joint: Floats, own: Integers, counts: Floats) -> Floats:
    """[component, component]: the rows of either whose log odds between them are near even."""
    count, rows = joint.shape[1], np.arange(len(joint))
    margins = joint[rows, own, None] - joint
    members = (own[:, None] == np.arange(count)) * counts[:, None]
    usual = members.T @ margins / (members.sum(axis=0)[:, None] + 1e-9)
    margins[rows, own] = np.inf
    other = margins.argmin(axis=1)
    reach = np.maximum(_BRIDGE_WIDTH * np.minimum(usual, usual.T), _BRIDGE_NATS)
    between = counts * (margins[rows, other] < reach[own, other])
    found = np.bincount(own * count + other, between, count**2).reshape(count, count)
    return np.asarray(found + found.T)
