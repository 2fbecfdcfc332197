"""The two losses that can be computed exactly, in nats a row, and their minimisation."""

import logging

import numpy as np
from scipy.optimize import minimize

from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.models.pairwise.fitting.moments import Target
from rbmcli.options.training import FIT_L2
from rbmcli.training.loop import Loop, Run
from rbmcli.training.schedule import Schedule

log = logging.getLogger(__name__)


_MAX_ITERATIONS = 2000
# A fit ends when no gradient exceeds this share of its own standard error.
_TOLERANCE = 0.003


def pseudo_loss(target: Target, parameters: Floats) -> tuple[float, Floats]:
    """−Σᵢ log p(sᵢ given the rest) and its gradient, with one weight for both ends of a pair."""
    bias, weights = target.split(parameters)

    def term(centred: Floats, shares: Floats) -> Floats:
        spins, fields = centred + target.mean, centred @ weights + bias
        expected = np.tanh(fields)
        # log 2cosh u = |u| − log((1 + |tanh u|) / 2), which cannot overflow.
        losses = np.abs(fields) - spins * fields - np.log((1 + np.abs(expected)) / 2)
        residuals = (expected - spins) * shares[:, None]
        pairs = centred.T @ residuals
        gradient = target.flat(residuals.sum(axis=0), pairs + pairs.T)
        return np.append(gradient, (shares @ losses).sum())

    total = target.total(term)
    return float(total[-1]), total[:-1]


def exact_loss(target: Target, parameters: Floats) -> tuple[float, Floats]:
    """The negative log-likelihood and its gradient."""
    log_z, moments = exact_moments(target, parameters)
    return log_z - float(parameters @ target.moments), moments - target.moments


def exact_moments(target: Target, parameters: Floats) -> tuple[float, Floats]:
    """log Z and the moments, from a table of one half's states against the other half's."""
    bias, weights = target.split(parameters)
    left, right = np.split(np.arange(target.units), [target.units // 2])
    rows, columns = _all_states(target, left), _all_states(target, right)
    table = rows @ weights @ columns.T
    table += log_weights(rows, bias, weights)[:, None]
    table += log_weights(columns, bias, weights)
    peak = table.max()
    table -= peak
    total = np.exp(table, out=table).sum()
    across = rows.T @ table @ columns
    moments = (
        target.weighted_moments(rows, table.sum(axis=1))
        + target.weighted_moments(columns, table.sum(axis=0))
        + target.flat(np.zeros(target.units), across)
    )
    return float(peak + np.log(total)), moments / total


def log_weights(centred: Floats, bias: Floats, weights: Floats) -> Floats:
    return np.asarray(((centred @ weights / 2 + bias) * centred).sum(axis=1))


def _all_states(target: Target, units: Integers) -> Floats:
    """Every centred state of these units, with zeros for the other units."""
    bits = np.arange(2**units.size)[:, None] >> np.arange(units.size) & 1
    states = np.zeros((len(bits), target.units))
    states[:, units] = 2 * bits - 1 - target.mean[units]
    return states


class Minimisation(Run):
    """L-BFGS on the loss summed over rows, plus each squared parameter times its l2 / 2.

    SciPy keeps the method's memory to itself, so a resumed run begins again at `start`.
    """

    ends_early = True

    def __init__(
        self, name: str, target: Target, start: Floats, l2: Floats, tolerance: float = _TOLERANCE
    ) -> None:
        super().__init__(Schedule(0, _MAX_ITERATIONS, None))
        self.name, self._target, self._l2, self.parameters = name, target, l2, start
        self._tolerance = tolerance

    @property
    def arrays(self) -> dict[str, Array]:
        return {"latest": self.parameters}

    def advance(self, loop: Loop) -> None:
        target, loss = self._target, _LOSSES[self.name]
        scale, penalty = target.curvatures(self._l2) ** -0.5, self._l2 / target.count

        def objective(scaled: Floats) -> tuple[float, Floats]:
            parameters = scaled * scale
            value, gradient = loss(target, parameters)
            value += float(penalty @ parameters**2) / 2
            return value, (gradient + penalty * parameters) * scale

        def after_step(scaled: Floats) -> None:
            self.parameters, self.update = scaled * scale, self.update + 1
            if not loop.goes_on():
                raise StopIteration

        limits = {
            "maxiter": _MAX_ITERATIONS,
            "ftol": 0,
            "gtol": self._tolerance / target.count**0.5,
        }
        start = self.parameters / scale
        result = minimize(
            objective, start, jac=True, method="L-BFGS-B", options=limits, callback=after_step
        )
        self.parameters = result.x * scale
        if not result.success and self.schedule.share_of_time < 1:
            unfinished = "the %s had not converged after %d steps."
            log.warning(f"{unfinished} A larger {FIT_L2} helps.", self.name, result.nit)


_LOSSES = {"pseudo-likelihood": pseudo_loss, "likelihood": exact_loss}
