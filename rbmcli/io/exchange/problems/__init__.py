"""The table of problem formats. A new format is one module here and one line in FORMATS."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from rbmcli.io.exchange.problems import biqmac, coo, dense, gset, matrix_market, qbsolv
from rbmcli.io.exchange.problems.terms import Terms
from rbmcli.io.exchange.problems.text import ProblemFile


class Format(NamedTuple):
    title: str
    objective: str  # what the file's own value is: a "cut" is maximised, the others minimised
    read: Callable[[ProblemFile], Terms]
    write: Callable[[Terms, list[str]], Iterator[str]]  # lines, from terms and comments
    has_thresholds: bool = True
    is_matrix: bool = False  # it holds the network's own weights
    constant: Callable[[Terms], float] = lambda _: 0.0  # what it adds to the terms written


FORMATS = {
    "gset": Format("Gset max-cut", "cut", gset.read, gset.write, False, constant=gset.constant),
    "biqmac": Format("a Biq Mac QUBO", "qubo", biqmac.read, biqmac.write),
    "qubo": Format("a qbsolv QUBO", "qubo", qbsolv.read, qbsolv.write),
    "coo-spin": Format("dimod COO of spins", "ising", partial(coo.read, bits=False), coo.write),
    "coo-binary": Format("dimod COO of bits", "qubo", partial(coo.read, bits=True), coo.write),
    "dense": Format("a dense weight matrix", "ising", dense.read, dense.write, False, True),
    "mtx": Format(
        "a Matrix Market matrix", "ising", matrix_market.read, matrix_market.write, False, True
    ),
}
# "coo" is whichever vartype the file or the model has.
NAMES = (*FORMATS, "coo")
SUFFIXES = {
    ".gset": "gset",
    ".sparse": "biqmac",
    ".qubo": "qubo",
    ".coo": "coo",
    ".csv": "dense",
    ".mtx": "mtx",
}
