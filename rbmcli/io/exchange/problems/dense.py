"""A full weight matrix, as a text table or an array. Its value is −½ sᵀws."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array, triu

from rbmcli.core.errors import RbmError
from rbmcli.io.exchange.problems.terms import Terms
from rbmcli.io.exchange.problems.text import ProblemFile, commented, decimal
from rbmcli.io.readers import READERS, choose_reader
from rbmcli.io.reading import table_numbers

log = logging.getLogger(__name__)

_ASYMMETRY = 1e-9  # of the largest weight: rounding in the program that made the matrix


def read(file: ProblemFile) -> Terms:
    reader = choose_reader(file.data, file.context)
    if reader is READERS["csv"]:
        for line in file.data.first_lines:
            file.line += 1
            file.read_comment(line)
    weights = table_numbers(reader.read(file.data, file.context), file.context.options)
    check_square(file.name, *weights.shape)
    return matrix_terms(file.name, weights)


def write(terms: Terms, comments: list[str]) -> Iterator[str]:
    upper = csr_array((-terms.values, (terms.rows, terms.columns)), shape=(terms.units,) * 2)
    weights = upper + upper.T
    yield from commented("#", comments)
    for unit in range(terms.units):
        yield ",".join(map(decimal, np.ravel(weights[[unit]].toarray()).tolist()))


def check_square(name: str, rows: int, columns: int) -> None:
    if rows != columns:
        hint = " For `i j value` lines, pass --from coo-spin or coo-binary." * (columns == 3)
        raise RbmError(
            f"{name} has {rows:,} rows and {columns:,} columns, but a weight matrix is square. "
            f"Check that the file is whole.{hint}"
        )


def matrix_terms(name: str, weights: Any) -> Terms:
    matrix = csr_array(weights)
    _check_symmetric(name, matrix)
    if (diagonal := matrix.diagonal()).any():
        log.warning(
            "%s: the diagonal is not zero. It only adds a constant to the objective, "
            "and is not read as thresholds. For linear terms, use COO or .qubo.",
            name,
        )
    upper = triu(matrix / 2 + matrix.T / 2, 1, format="coo")
    return Terms(len(diagonal), upper.row, upper.col, -upper.data, constant=-diagonal.sum() / 2)


def _check_symmetric(name: str, matrix: Any) -> None:
    gaps = coo_array(abs(matrix - matrix.T))
    for entry in np.flatnonzero(gaps.data > _ASYMMETRY * abs(matrix).max())[:1]:
        i, j = gaps.row[entry], gaps.col[entry]
        raise RbmError(
            f"{name} is not symmetric: row {i + 1}, column {j + 1} is {matrix[i, j]}, "
            f"but row {j + 1}, column {i + 1} is {matrix[j, i]}.\n"
            "Give each weight in both places, for example as (W + Wᵀ) / 2."
        )
