"""qbsolv `.qubo`: a `p qubo` line, then a term `i j value` a line, from 0, over bits."""

from collections.abc import Iterator
from dataclasses import replace

from rbmcli.core.errors import RbmError
from rbmcli.io.exchange.problems.terms import Terms
from rbmcli.io.exchange.problems.text import ProblemFile, commented, entry_lines


def read(file: ProblemFile) -> Terms:
    units, nodes, couplers = file.header("p qubo topology VARIABLES NODES COUPLERS")
    header_line = file.line
    terms = file.entries(units, 0, nodes + couplers)
    if (found := terms.linear.sum()) != nodes:
        raise RbmError(
            f"{file.name}, line {header_line}: the header promises {nodes} entries with i = j, "
            f"but there are {found}. Correct it."
        )
    file.warn_of_repeats(terms)
    return replace(terms, bits=True)


def write(terms: Terms, comments: list[str]) -> Iterator[str]:
    nodes, couplers = terms.only(terms.linear), terms.only(~terms.linear)
    yield from commented("c", comments)
    yield f"p qubo 0 {terms.units} {len(nodes.values)} {len(couplers.values)}"
    yield from entry_lines(nodes, 0)
    yield from entry_lines(couplers, 0)
