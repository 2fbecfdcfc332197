"""dimod COO: `# vartype=SPIN` or `BINARY`, then a term `i j value` a line, from 0."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rbmcli.core.errors import RbmError
from rbmcli.core.limits import MOST_UNITS
from rbmcli.io.exchange.problems.terms import Terms
from rbmcli.io.exchange.problems.text import ProblemFile, commented, entry_lines

log = logging.getLogger(__name__)


def vartype(text: str) -> str | None:
    match = re.search(r"#.*?vartype\s*[:=]\s*(spin|binary)\b", text, re.IGNORECASE)
    return match[1].lower() if match else None


def read(file: ProblemFile, *, bits: bool) -> Terms:
    stated = vartype("\n".join(file.data.first_lines))
    if stated and bits != (stated == "binary"):
        raise RbmError(f"{file.name} says that its vartype is {stated.upper()}. Drop --from.")
    terms = file.entries(MOST_UNITS, 0, None)
    labels = np.union1d(terms.rows, terms.columns)
    if labels.size == 0:
        raise RbmError(f"{file.name} holds no entries.")
    units = int(labels[-1]) + 1
    if unused := units - labels.size:
        log.info("%s: %d of the labels 0 to %d are unused.", file.name, unused, units - 1)
    file.warn_of_repeats(terms)
    return replace(terms, units=units, bits=bits)


def write(terms: Terms, comments: list[str]) -> Iterator[str]:
    yield f"# vartype={'BINARY' if terms.bits else 'SPIN'}"
    yield from commented("#", comments)
    yield from entry_lines(terms, 0)
    # With no count in the file, a variable exists only if a line names it.
    for unit in np.setdiff1d(np.arange(terms.units), np.union1d(terms.rows, terms.columns)):
        yield f"{unit} {unit} 0"
