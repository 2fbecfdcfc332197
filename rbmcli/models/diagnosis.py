"""Reports and warnings on how well a run's chains mixed."""

import logging
from typing import Any

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.data.coding import Coding
from rbmcli.data.spelling import unit_lines
from rbmcli.mcmc import diagnostics
from rbmcli.options.sampling import SAMPLER, STEPS

log = logging.getLogger(__name__)

HIGHEST_R_HAT = 1.05
GROSS_R_HAT = 1.3
LOWEST_ESS = 100
REMEDY = f"Try more {STEPS}, or {SAMPLER} pt."


def diagnosis(
    trace: diagnostics.Trace, coding: Coding, remedy: str | None = REMEDY
) -> dict[str, Any]:
    """The full report, in which what is unknown is NaN. It warns of chains that have not mixed,
    unless they need no `remedy`.
    """
    energy, units = diagnostics.summarise(trace.energy), diagnostics.summarise(trace.rows)
    ess = float(np.fmin.reduce(np.append(units.ess, energy.ess)))
    times = np.append(units.autocorrelation_time, energy.autocorrelation_time)
    fault = _fault(trace, ess)
    if fault and remedy:
        log.warning("The chains have not been shown to mix: %s. %s", fault, remedy)
    elif fault:
        log.info("annealed chains need not mix, since each was drawn by its weight")
    offsets, slopes = unit_lines(coding)
    constant_error = np.nan if np.isnan(ess) else 0.0  # A constant is exact only if others move.
    return {
        "chains": trace.rows.shape[0],
        "draws": trace.rows.shape[1],
        "mixed": fault is None,
        "r_hat": _highest(np.append(units.r_hat, energy.r_hat)),
        "ess": ess,
        "autocorrelation_time": _highest(times) * trace.sweeps.step,
        "frozen_chains": int(diagnostics.frozen_chains(trace.rows).sum()),
        "energy_mean": float(energy.mean),
        "energy_stderr": float(np.nan_to_num(energy.stderr, nan=constant_error)),
        "energy_r_hat": float(energy.r_hat),
        "energy_ess": float(energy.ess),
        "unit_means": (offsets + slopes * units.mean).tolist(),
        "unit_stderrs": (slopes * np.nan_to_num(units.stderr, nan=constant_error)).tolist(),
    }


def warn_if_unmixed(trace: diagnostics.Trace, remedy: str) -> None:
    """The cheap check, which speaks only of gross failures. `remedy` is a whole sentence."""
    if trace.rows.shape[1] < diagnostics.FEWEST_DRAWS:
        return
    if fault := _disagreement(trace, GROSS_R_HAT):
        log.warning("The chains have not mixed: %s. %s", fault, remedy)


def _fault(trace: diagnostics.Trace, ess: float) -> str | None:
    if trace.rows.shape[1] < diagnostics.FEWEST_DRAWS_FOR_ESS:
        return f"each needs at least {diagnostics.FEWEST_DRAWS_FOR_ESS} draws"
    if fault := _disagreement(trace, HIGHEST_R_HAT):
        return fault
    if np.isnan(ess) or diagnostics.frozen_chains(trace.rows).all():
        return "every chain is frozen"
    if ess < LOWEST_ESS:
        return f"they are worth {int(ess)} independent draws, fewer than {LOWEST_ESS}"
    return None


def _disagreement(trace: diagnostics.Trace, limit: float) -> str | None:
    if _frozen_apart(trace.rows):
        return "some are frozen in different states"
    r_hat = _highest_beyond_chance(trace)
    return f"R-hat is {r_hat:.2f}, above {limit}" if r_hat > limit else None


def _frozen_apart(rows: Floats) -> bool:
    frozen = diagnostics.frozen_chains(rows)
    states = rows[frozen, 0]
    # A few short chains of a tiny model may stand still by luck.
    telling = frozen.all() or rows.shape[1] >= 2 * diagnostics.FEWEST_DRAWS
    return bool(telling and (states != states[:1]).any())


def _highest_beyond_chance(trace: diagnostics.Trace) -> float:
    """The highest R-hat that luck cannot explain, or 1."""
    energy = trace.energy
    spread = abs(energy - energy.mean())
    figures = [1.0]
    if diagnostics.differ_beyond_chance(
        np.dstack([energy > energy.mean(), spread > spread.mean()])
    ).any():
        figures.append(float(diagnostics.split_r_hat(energy)))
    above = trace.rows > trace.rows.mean(axis=(0, 1))  # bits, whatever the type of unit
    if (suspects := diagnostics.differ_beyond_chance(above)).any():
        figures.append(_highest(diagnostics.split_r_hat(trace.rows[..., suspects])))
    return _highest(np.array(figures))


def _highest(figures: Floats) -> float:
    """Constants, whose figures are NaN, are left out."""
    return float(np.fmax.reduce(figures))
