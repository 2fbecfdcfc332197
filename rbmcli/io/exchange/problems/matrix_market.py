"""A weight matrix in Matrix Market form: coordinates or an array, general or symmetric."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import coo_array, triu

from rbmcli.core.errors import RbmError
from rbmcli.io.exchange.problems.terms import Terms
from rbmcli.io.exchange.problems.text import ProblemFile, commented, entry_lines
from rbmcli.io.exchange.problems.weights import check_square, matrix_terms

_BANNER = re.compile(
    r"%%?matrixmarket\s+matrix\s+(coordinate|array)\s+(real|double|integer|pattern)"
    r"\s+(general|symmetric)"
)


def read(file: ProblemFile) -> Terms:
    if not (banner := _BANNER.search("\n".join(file.data.first_lines).lower())):
        raise RbmError(
            f"{file.name}, line 1: expected a banner such as `%%MatrixMarket matrix coordinate "
            "real symmetric`. Complex and skew-symmetric matrices cannot be weights."
        )
    symmetric = banner[3] == "symmetric"
    if banner[1] == "array":
        matrix = _array(file, symmetric)
    else:
        matrix = _coordinates(file, symmetric, "i j" if banner[2] == "pattern" else "i j value")
    if symmetric:
        matrix = matrix + triu(matrix, 1).T + triu(matrix.T, 1)
    return matrix_terms(file.name, matrix)


def _coordinates(file: ProblemFile, symmetric: bool, layout: str) -> Any:
    units, columns, count = file.header("ROWS COLUMNS ENTRIES")
    check_square(file.name, units, columns)
    entries = file.entries(units, 1, count, layout)
    if symmetric:
        file.warn_of_repeats(entries)
    return coo_array((entries.values, (entries.rows, entries.columns)), shape=(units, units))


def _array(file: ProblemFile, symmetric: bool) -> Any:
    """Values run down each column in turn: from the diagonal, if the matrix is symmetric."""
    units, columns = file.header("ROWS COLUMNS")
    check_square(file.name, units, columns)
    file.check_size(units)
    values = np.fromiter((file.number(word) for words in file for word in words), np.float64)
    count = units * (units + 1) // 2 if symmetric else units * units
    file.check_whole(len(values), count)
    if len(values) > count:
        raise file.error(f"more entries than the {count:,} that the header implies. Correct it.")
    across, down = np.triu_indices(units) if symmetric else np.divmod(np.arange(count), units)
    return coo_array((values, (down, across)), shape=(units, units))


def write(terms: Terms, comments: list[str]) -> Iterator[str]:
    yield "%%MatrixMarket matrix coordinate real symmetric"
    yield from commented("%", comments)
    yield f"{terms.units} {terms.units} {len(terms.values)}"
    yield from entry_lines(replace(terms.times(-1), rows=terms.columns, columns=terms.rows), 1)
