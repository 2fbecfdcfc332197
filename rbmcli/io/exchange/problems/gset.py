"""Gset max-cut: `N M`, then an edge `i j weight` a line, from 1. The value is the cut."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from rbmcli.io.exchange.problems.terms import Terms
from rbmcli.io.exchange.problems.text import ProblemFile, commented, entry_lines

log = logging.getLogger(__name__)


def read(file: ProblemFile) -> Terms:
    units, count = file.header("NODES EDGES")
    edges = file.entries(units, 1, count)
    file.warn_of_repeats(edges)
    if loops := edges.linear.sum():
        log.warning(
            "%s: %d edges join a node to itself, and are never cut. "
            "If this is a Biq Mac QUBO, pass --from biqmac.",
            *(file.name, loops),
        )
    edges = edges.only(~edges.linear)  # The cut is Σ w (1 − sᵢ sⱼ) / 2.
    return replace(edges.times(-0.5), constant=float(edges.values.sum()) / 2)


def constant(terms: Terms) -> float:
    return -float(terms.values.sum())


def write(terms: Terms, comments: list[str]) -> Iterator[str]:
    yield f"{terms.units} {len(terms.values)}"
    yield from entry_lines(terms.times(-2), 1)
    # Last, since other readers expect the counts first and stop after that many entries.
    yield from commented("#", comments)
