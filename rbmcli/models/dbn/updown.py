"""The gradients that fine-tune the directed layers. They keep their arguments' precision."""

from collections.abc import Sequence

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.models.dbn.network import Link
from rbmcli.units.rbm import RBM

# Of a matrix and its bias, averaged over the rows.
Gradient = tuple[Floats, Floats]
# The product of two exponentials of this still fits in float32.
_LARGEST_FIELD = 43


def wake_states(links: Sequence[Link], rows: Floats, rng: np.random.Generator) -> list[Floats]:
    """Every layer's states, from the data's up, drawn by the recognition weights."""
    states = [rows]
    for link in links:
        means = _up(link, states[-1])
        states.append((rng.random(means.shape, np.float32) < means).astype(means.dtype))
    return states


def sleep_states(links: Sequence[Link], top: Floats, rng: np.random.Generator) -> list[Floats]:
    """Every layer's states, from the data's up, drawn downwards by the generative weights."""
    states = [top]
    for link in reversed(links):
        field = _field_below(link, states[0])
        chances = rng.random(field.shape, np.float32)
        drawn = (
            chances < _sigmoid(field) if link.below.is_binary else link.below.draw(field, chances)
        )
        states.insert(0, drawn.astype(field.dtype))
    return states


def generative_gradient(link: Link, below: Floats, above: Floats) -> Gradient:
    """Of log p(below | above)."""
    error = (below - _down(link, above)) / len(below)
    return error.T @ above, error.sum(axis=0)


def recognition_gradient(link: Link, below: Floats, above: Floats) -> Gradient:
    """Of log q(above | below)."""
    error = (above - _up(link, below)) / len(below)
    return below.T @ error, error.sum(axis=0)


def label_gradients(
    links: Sequence[Link], top: RBM, rows: Floats, labels: Floats
) -> list[Gradient]:
    """Of log p(label | row), for each link's recognition weights. Labels of NaN add nothing."""
    means = _means(links, rows)
    posterior, off = _posterior(top, means[-1])
    surprise = np.nan_to_num(labels - posterior) / len(rows)
    error = -(surprise[:, None] @ off)[:, 0] @ top.weights[: means[-1].shape[1]].T
    gradients: list[Gradient] = []
    for at in reversed(range(len(links))):
        error = error * means[at + 1] * (1 - means[at + 1])
        gradients.insert(0, (means[at].T @ error, error.sum(axis=0)))
        if at:
            error = error @ links[at].recognition_weights.T
    return gradients


def quick_posterior(links: Sequence[Link], top: RBM, rows: Floats) -> Floats:
    return _posterior(top, _means(links, rows)[-1])[0]


def _means(links: Sequence[Link], rows: Floats) -> list[Floats]:
    means = [rows]
    for link in links:
        means.append(_up(link, means[-1]))
    return means


def _posterior(top: RBM, features: Floats) -> tuple[Floats, Floats]:
    """p(label | features), and p(hidden unit off | features, label) as (rows, classes, hidden)."""
    edge = features.shape[1]
    field, pulls = features @ top.weights[:edge] + top.hidden.bias, top.weights[edge:]
    field, pulls = (np.exp(part.clip(-_LARGEST_FIELD, _LARGEST_FIELD)) for part in (field, pulls))
    totals = field[:, None] * pulls
    totals += 1
    log_weights = np.log(totals).sum(axis=2) + top.visible.bias[edge:]
    weights = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
    # Tiny weights would become subnormal numbers, which are slow.
    weights[weights < 1e-12] = 0
    return weights / weights.sum(axis=1, keepdims=True), np.reciprocal(totals, out=totals)


def _up(link: Link, below: Floats) -> Floats:
    return _sigmoid(below @ link.recognition_weights + link.recognition_bias)


def _field_below(link: Link, above: Floats) -> Floats:
    return np.asarray(above @ link.generative_weights.T + link.generative_bias)


def _down(link: Link, above: Floats) -> Floats:
    field = _field_below(link, above)
    return _sigmoid(field) if link.below.is_binary else link.below.mean(field).astype(field.dtype)


def _sigmoid(field: Floats) -> Floats:
    return np.asarray((1 + np.tanh(field / 2)) / 2)
