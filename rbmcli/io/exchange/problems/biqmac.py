"""Biq Mac `.sparse`: `N M`, then one triangle of a symmetric Q, from 1. The value is xᵀQx."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rbmcli.io.exchange.problems.terms import Terms
from rbmcli.io.exchange.problems.text import ProblemFile, commented, entry_lines


def read(file: ProblemFile) -> Terms:
    units, count = file.header("VARIABLES ENTRIES")
    triangle = file.entries(units, 1, count)
    file.warn_of_repeats(triangle)
    return replace(triangle.times(np.where(triangle.linear, 1.0, 2.0)), bits=True)


def write(terms: Terms, comments: list[str]) -> Iterator[str]:
    yield f"{terms.units} {len(terms.values)}"
    yield from entry_lines(terms.times(np.where(terms.linear, 1.0, 0.5)), 1)
    # Last, since other readers expect the counts first and stop after that many entries.
    yield from commented("#", comments)
