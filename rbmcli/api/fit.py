"""Learning a Boltzmann machine from data."""

import logging
from typing import Any

from rbmcli.io.reading import Dataset
from rbmcli.models.base import CodedModel
from rbmcli.models.pairwise.fitting.training import Fit, fit_ising
from rbmcli.models.pairwise.ising import Ising
from rbmcli.models.pairwise.model import PairwiseModel

log = logging.getLogger(__name__)

# The true model is 1 standard error from its own sample, as a root mean square.
_POOR_FIT = 2.0


def fit(
    data: Dataset,
    method: str = "likelihood",
    l2: float = 0.1,
    seed: int | None = None,
    history: dict[str, Any] | None = None,
) -> CodedModel[Ising]:
    """Fit weights and thresholds to the rows, and log how well the model matches them."""
    result = fit_ising(data.rows, method, l2, seed)
    name = "pseudo-likelihood" if result.method == "pseudo" else "maximum likelihood"
    log.info("fitted %d units to %d rows by %s", data.rows.units, len(data.rows), name)
    _log_mismatch(result, method)
    record = {"method": result.method, "l2": l2, "mismatch": result.mismatch._asdict()}
    return PairwiseModel(
        result.ising, data.coding, {**(history or {}), "seed": result.seed, "fit": record}
    )


def _log_mismatch(result: Fit, method: str) -> None:
    off = result.mismatch
    log.info(
        "standard errors from the data: means %.2f (worst %.2f), "
        "pair correlations %.2f (worst %.2f); %s",
        *(off.means_rms, off.means_worst, off.pairs_rms, off.pairs_worst),
        "exact" if result.seed is None else f"sampled, with noise {off.noise:.2f}",
    )
    if max(off.means_rms, off.pairs_rms) > _POOR_FIT:
        log.warning("the model does not match the data's moments. %s", _remedy(result, method))


def _remedy(result: Fit, method: str) -> str:
    if method == "pseudo":
        return "Try --method likelihood."
    if result.seed is None:
        return "Try a smaller --l2."
    return "Its chains may mix too slowly: try another --l2, or `rbm train` for clustered data."
