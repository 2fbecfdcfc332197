"""The rows that a gradient averages over: the data's first, then the model's."""

from typing import NamedTuple

from rbmcli.core.arrays import Floats
from rbmcli.kernels.gibbs import Packed, State, sweep
from rbmcli.kernels.jit import helper, kernel
from rbmcli.kernels.maths import larger, sigmoid
from rbmcli.kernels.simd import PANEL, if_below, lane_numbers, load, store


class Phases(NamedTuple):
    """Each row's visible values, its hidden means in panels, and its share of the gradient.

    The shares of the data's rows sum to 1, and those of the model's rows to −1.
    """

    visible: Floats
    hidden: Floats
    shares: Floats
    data_rows: int
    hidden_units: int


class Moves(NamedTuple):
    """The model's rows have made `step` sweeps, and make `sweeps` more. `fresh` ones are new.

    The data's rows make `filling` sweeps, in which only their missing cells are free.
    """

    step: int
    sweeps: int
    fresh: bool
    filling: int


@kernel
def observe(
    model: Packed, state: State, phases: Phases, moves: Moves, part: tuple[int, int, int]
) -> None:
    """Move the model's rows, and find every row's hidden means. `state` holds the same rows.

    This call does from part[0] to part[1] of part[2] parts of each phase, so that one hand-over
    between threads serves both.
    """
    for first, last in ((0, phases.data_rows), (phases.data_rows, len(state.visible))):
        start = first + (last - first) * part[0] // part[2]
        stop = first + (last - first) * part[1] // part[2]
        # No constants are passed, since each would make Numba compile `sweep` again.
        is_data = last == phases.data_rows
        sweeps = moves.filling if is_data else moves.sweeps
        rebuild = sweeps >= 0
        if (is_data or moves.fresh) and sweeps:
            sweep(model, state, start, stop, moves.step, 0 * sweeps, rebuild)
        sweep(model, state, start, stop, moves.step, sweeps, rebuild)
        _hidden_means(state.hidden_field, phases, start, stop)


@helper
def _hidden_means(fields: Floats, phases: Phases, start: int, stop: int) -> None:
    for row in range(start, stop):
        store_hidden_means(fields[row], phases, row)


@helper
def store_hidden_means(field: Floats, phases: Phases, row: int) -> None:
    """Padding keeps a zero mean, and so never gains a weight."""
    for panel in range(len(phases.hidden)):
        # A floor far below any effect keeps slow subnormal numbers out of the sums.
        means = sigmoid(larger(load(field, panel * PANEL), -30))
        real = phases.hidden_units - panel * PANEL
        store(phases.hidden[panel], row * PANEL, if_below(lane_numbers(), real, means, 0))
