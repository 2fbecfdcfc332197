"""Finite Markov chains: checking a user's matrix and target, then analysing or running them."""

import logging
from typing import Any

import numpy as np

from rbmcli.api.destination import Destination
from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.seeds import generator, resolve_seed
from rbmcli.data.table import ReadOptions, listed, quoted
from rbmcli.io.readers.matrix import Matrix, parse_list, read_matrix
from rbmcli.mcmc.finite import transitions
from rbmcli.mcmc.finite.markov import analyse
from rbmcli.options import UsageError

log = logging.getLogger(__name__)

_FLOAT_ERROR = 1e-6  # of a row's sum: covers float32
_MOST_ROUNDING = 0.025  # admits six times 0.17


def analyse_markov(
    data: str,
    target: str | None,
    steps: int | None,
    simulate: int | None,
    start: str | None,
    encoding: str,
    seed: int | None,
    as_json: bool,
) -> dict[str, Any]:
    """A report, which is empty if a path of `simulate` states is printed instead."""
    if steps is not None and simulate:
        raise UsageError("--steps reports and --simulate prints a path. Choose one.")
    if start is not None and steps is None and not simulate:
        raise UsageError("--start needs --steps or --simulate.")
    if data == target == "-":
        raise UsageError("The matrix and the target cannot both be standard input.")
    reading = ReadOptions(encoding=encoding)
    matrix, names = _chain(read_matrix(data, reading))
    goal = acceptance_rate = None
    if target is not None:  # The user's matrix only proposes the moves.
        typed = parse_list(target)
        weights = read_matrix(target, reading) if typed is None else Matrix("--target", typed[None])
        goal = _target(weights, names, len(matrix))
        matrix, acceptance_rate = transitions.metropolis_hastings(matrix, goal)
    first = 0 if start is None else _state(start, names, len(matrix))
    if simulate is None:
        report = _report(matrix, goal, acceptance_rate)
        if steps is not None:
            report["distribution"] = transitions.distribution_after(matrix, first, steps).tolist()
        return report
    random = generator(resolve_seed(seed), "markov")
    for block in transitions.path(matrix, first, simulate, random):
        if as_json:
            Destination().send_objects({"state": state + 1} for state in block)
        else:
            print("".join(f"{state + 1}\n" for state in block), end="", flush=True)
    return {}


def _state(text: str, names: tuple[str, ...], states: int) -> int:
    """The state, from 0, that --start gives by number from 1 or by name."""
    if text.isdecimal() and 1 <= int(text) <= states:
        return int(text) - 1
    if not text.isdecimal() and names.count(text) == 1:
        return names.index(text)
    raise RbmError(f"--start: there is no state {quoted(text)}. Give a number from 1 to {states}.")


def _chain(table: Matrix) -> tuple[Floats, tuple[str, ...]]:
    """The transition matrix, and any names of its states."""
    rows, width = table.values.shape
    if rows != width:
        raise RbmError(
            f"{table.name} is not square: it is {rows} x {width}. Give a row and a column for "
            "each state, and remove any line or column that only numbers them."
        )
    for row, column in np.argwhere(table.values < 0)[:1]:
        raise RbmError(
            f"{table.name}, row {row + 1}, column {column + 1}: {table.values[row, column]:g} "
            "is negative. Entries must be probabilities, not rates."
        )
    if names := table.row_names or table.column_names:
        log.info("%s: states 1 to %d are %s.", table.name, rows, listed(names))
    order = _order(table.column_names, names, table.name)
    values = table.values[:, order] if order else table.values
    return _normalised(values, table.name), names


def _report(matrix: Floats, target: Floats | None, acceptance_rate: float | None) -> dict[str, Any]:
    analysis = analyse(matrix)
    result = analysis.report()
    unique = len(analysis.stationary) == 1
    if unique and analysis.period == 1 and analysis.spectral_gap == 0:
        log.warning("the spectral gap is positive, but too small to tell from rounding.")
    if target is not None:
        result["acceptance_rate"] = acceptance_rate
        result["stationary_error"] = float(np.abs(analysis.stationary - target).max())
        if not unique:
            log.warning(
                "the chain does not reach the target from every start. "
                "Propose moves that connect its closed classes in both directions."
            )
    return result


def _order(given: tuple[str, ...], wanted: tuple[str, ...], name: str) -> list[int] | None:
    """Where each wanted state is among the given ones, or None to match them by position."""
    if given == wanted or not set(given) & set(wanted):
        return None
    if sorted(given) != sorted(set(wanted)):
        raise RbmError(
            f"{name} names the states {listed(given)}, but the matrix's are {listed(wanted)}. "
            "Use the same names, once each."
        )
    return [given.index(state) for state in wanted]


def _normalised(matrix: Floats, name: str) -> Floats:
    sums = matrix.sum(axis=1)
    errors = np.abs(sums - 1)
    if errors.max() > _FLOAT_ERROR:
        row = int(errors.argmax())
        # Columns that are exact are better evidence than rows that are nearly so.
        exact_columns = np.abs(matrix.sum(axis=0) - 1).max() <= _FLOAT_ERROR
        faulty = [state for state, values in enumerate(matrix) if not _sums_to_one(values)]
        if faulty or exact_columns:
            raise _bad_sum(matrix, faulty[0] if faulty else row, name)
        log.warning(
            "%s: row %d sums to %.7g. Taking that for rounding, rows are rescaled to sum to 1.",
            name,
            row + 1,
            sums[row],
        )
    rescaled: Floats = matrix / sums[:, None]
    return rescaled


def _sums_to_one(values: Floats) -> bool:
    """Whether rounding to the decimals shown, two or more, explains the sum."""
    error = abs(values.sum() - 1) + 1e-12
    if error > _MOST_ROUNDING:
        return False
    decimals = next((d for d in range(2, 7) if (values.round(d) == values).all()), 7)
    return bool(error < max(np.count_nonzero(values) * 0.5 * 10.0**-decimals, 0.0011))


def _bad_sum(matrix: Floats, row: int, name: str) -> RbmError:
    remedy = "Each row holds the probabilities of the moves from one state."
    if all(map(_sums_to_one, matrix.T)):
        remedy = "The columns do sum to 1: transpose the matrix, so that row i is the moves from i."
    return RbmError(f"{name}: row {row + 1} sums to {matrix[row].sum():.7g}, not 1. {remedy}")


def _target(weights: Matrix, names: tuple[str, ...], states: int) -> Floats:
    rows, width = weights.values.shape
    if sorted((rows, width)) != [1, states]:
        raise RbmError(
            f"{weights.name} holds {rows} x {width} weights, but the matrix has {states} states. "
            "Give one weight a state, in one row or one column."
        )
    values = weights.values.ravel()
    for state in np.flatnonzero(values < 0)[:1]:
        raise RbmError(
            f"{weights.name}: weight {state + 1} is negative ({values[state]:g}). "
            "Give weights, not energies or logarithms."
        )
    if not values.any():
        raise RbmError(f"{weights.name}: every weight is 0. At least one must be positive.")
    given = weights.column_names if rows == 1 else weights.row_names
    if order := _order(given, names, weights.name):
        values = values[order]
    scaled = values / values.max()  # The sum itself might overflow.
    target: Floats = scaled / scaled.sum()
    return target
