"""Solve Ising, QUBO and max-cut problems."""

from typing import Any

from rbmcli import api
from rbmcli.cli.flags import MODEL, command, data
from rbmcli.cli.terminal import command_line
from rbmcli.options.common import HOPFIELD_MODEL, MPI, QUIET, SEED, THREADS
from rbmcli.options.exchange import FROM_PROBLEM, MAXIMIZE, TO_PROBLEM
from rbmcli.options.output import ANY_FILE, FORCE, NEW_HOPFIELD, ROWS
from rbmcli.options.reading import ENCODING
from rbmcli.options.sampling import ANNEALING


@command(data("FILE"), FROM_PROBLEM, MAXIMIZE, *NEW_HOPFIELD, ENCODING, QUIET)
def import_(**values: Any) -> None:
    """Make a network from an Ising, QUBO or max-cut problem, or a weight matrix.

    Example: hopfield import data/lattice.txt -o lattice.h5
    """
    api.import_problem(command=command_line(), **values)


@command(MODEL, HOPFIELD_MODEL, *ANNEALING, SEED, *ROWS, MPI, THREADS, QUIET)
def anneal(**values: Any) -> None:
    """Search for the lowest-energy states by simulated annealing.

    The best objective goes to standard error. With --json, each state comes with its energy, its
    objective, and how many chains reached that energy.

    Example: hopfield anneal lattice.h5 --time-limit 2
    """
    api.anneal(**values)


@command(MODEL, HOPFIELD_MODEL, ANY_FILE, TO_PROBLEM, FORCE, QUIET)
def export(**values: Any) -> None:
    """Write a network as an Ising, QUBO or max-cut problem, or a weight matrix.

    Example: hopfield export lattice.h5 -o lattice.qubo
    """
    api.export_problem(**values)
