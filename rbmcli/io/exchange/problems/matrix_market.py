"""A weight matrix in Matrix Market form: coordinates or an array, general or symmetric."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace

from scipy.sparse import tril

from rbmcli.core.errors import RbmError
from rbmcli.io.exchange.problems.dense import check_square, matrix_terms
from rbmcli.io.exchange.problems.terms import Terms
from rbmcli.io.exchange.problems.text import ProblemFile, commented, entry_lines

_BANNER = re.compile(
    r"%%?matrixmarket\s+matrix\s+(coordinate|array)\s+(real|double|integer|pattern)"
    r"\s+(general|symmetric)"
)
_PLAIN = re.compile(r"([1-9]\d{0,8}) ([1-9]\d{0,8}) -?\d{1,30}(\.\d{1,30})?([eE][+-]?\d\d?)?", re.A)


def read(file: ProblemFile) -> Terms:
    from scipy.io import mmread  # slow to import, and no other format needs it

    if not (banner := _BANNER.search("\n".join(file.data.first_lines).lower())):
        raise RbmError(
            f"{file.name}, line 1: expected a banner such as `%%MatrixMarket matrix coordinate "
            "real symmetric`. Complex and skew-symmetric matrices cannot be weights."
        )
    storage, field, symmetry = banner.groups()
    is_array, symmetric = storage == "array", symmetry == "symmetric"
    units, columns, *stated = sizes = file.header("ROWS COLUMNS" + " ENTRIES" * (not is_array))
    check_square(file.name, units, columns)
    file.check_size(units)
    count = stated[0] if stated else units * (units + 1) // 2 if symmetric else units * units
    layout = "value" if is_array else "i j" if field == "pattern" else "i j value"
    text = io.StringIO()
    # Every value is called real, since SciPy cuts the fractions of an "integer" matrix.
    text.write(f"%%MatrixMarket matrix {storage} real {symmetry}\n{' '.join(map(str, sizes))}\n")
    text.writelines(_plain_line(file, words, units) for words in file.counted(layout, count))
    matrix = mmread(io.BytesIO(text.getvalue().encode()))
    if symmetric and not is_array:
        lower = tril(matrix)
        file.warn_of_repeats(Terms(units, lower.row, lower.col, lower.data))
    return matrix_terms(file.name, matrix)


def _plain_line(file: ProblemFile, words: list[str], units: int) -> str:
    """SciPy gets only checked lines: it reads "2,5" as 2, and can crash on a stray space."""
    if (plain := _PLAIN.fullmatch(" ".join(words))) and max(int(plain[1]), int(plain[2])) <= units:
        return plain[0] + "\n"
    if len(words) == 1:
        return f"{file.number(words[0])!r}\n"
    row, column = file.index(words[0], units, 1), file.index(words[1], units, 1)
    return f"{row + 1} {column + 1} {file.number(words[2]) if words[2:] else 1!r}\n"


def write(terms: Terms, comments: list[str]) -> Iterator[str]:
    yield "%%MatrixMarket matrix coordinate real symmetric"
    yield from commented("%", comments)
    yield f"{terms.units} {terms.units} {len(terms.values)}"
    yield from entry_lines(replace(terms.times(-1), rows=terms.columns, columns=terms.rows), 1)
