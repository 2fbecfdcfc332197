"""Hopfield networks on data: store patterns, make probes, recall them and find energies."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.progress import task
from rbmcli.core.rows import Batch
from rbmcli.core.seeds import resolve_seed
from rbmcli.hopfield.corruption import Damage, corrupt
from rbmcli.hopfield.network import Network
from rbmcli.hopfield.recall import Dynamics, Recall, recall
from rbmcli.io.data import Dataset, read_numbers
from rbmcli.io.files import display_name
from rbmcli.io.models import Model

log = logging.getLogger(__name__)

Item = TypeVar("Item")

_PROBES_AT_ONCE = 1024


def store(
    data: Dataset,
    rule: str = "projection",
    thresholds: ArrayLike = 0.0,
    history: dict[str, Any] | None = None,
) -> Model[Network]:
    """Build a memory of the rows, and log how well it holds them."""
    patterns = np.concatenate([_spins(chunk) for chunk in data.rows.chunks()])
    network = Network.storing(patterns, rule, thresholds, data.names)
    _log_stability(network)
    return Model(network, data.coding, history or {})


def read_thresholds(source: str, units: int) -> Floats:
    numbers = read_numbers(source)
    if numbers.size != units:
        raise RbmError(
            f"{display_name(source)} holds {numbers.size} thresholds, but the patterns have "
            f"{units} units. Give one for each unit."
        )
    return numbers.ravel()


def _log_stability(network: Network) -> None:
    count, stable = len(network.patterns), int(network.stable_patterns().sum())
    log.info(
        "%d of %d patterns are stable in %d units (load %.3g, %s rule)",
        *(stable, count, network.units, network.load, network.rule),
    )
    if stable < count:
        remedy = "--rule projection" if network.rule == "hebb" else "smaller --thresholds"
        log.warning("%d of %d patterns cannot be recalled. Try %s.", count - stable, count, remedy)
    if isolated := int(network.isolated_units().sum()):
        log.warning(
            "%d of %d units have no weights, so recall cannot correct them. "
            "Store fewer patterns, or ones that differ more.",
            *(isolated, network.units),
        )


def recall_rows(
    network: Network, batches: Iterable[Batch], dynamics: Dynamics, seed: int | None = None
) -> Iterator[tuple[Batch, Recall]]:
    """Settle each batch as it arrives, and warn at the end of probes that did not converge."""
    seed = resolve_seed(seed) if dynamics.is_random else 0
    endings: Counter[str] = Counter()
    with task("recall", None, "probes") as progress:
        for batch in batches:
            result = recall(network, _spins(batch.values), dynamics, seed, first_row=batch.start)
            endings.update(result.status.tolist())
            progress.update(len(batch.values))
            yield batch, result
    _warn_of_unsettled(endings)


def _warn_of_unsettled(endings: Counter[str]) -> None:
    reasons = {
        "cycle": "they ended in a 2-cycle, which --update async never does",
        "limit": "they were still changing, so raise --max-sweeps",
    }
    for status, reason in reasons.items():
        if count := endings[status]:
            log.warning("%d of %d probes did not converge: %s.", count, endings.total(), reason)


def recall_records(model: Model[Network], result: Recall) -> Iterator[dict[str, Any]]:
    """A record for each probe: its state in the model's coding, and patterns numbered from 1."""
    off, on = model.coding.levels
    shown = result._replace(state=np.where(result.state > 0, on, off), nearest=result.nearest + 1)
    for values in zip(*(column.tolist() for column in shown), strict=True):
        record = dict(zip(Recall._fields, values, strict=True))
        if names := model.machine.names:
            record["name"] = names[record["nearest"] - 1] or None
        yield record


def corrupt_rows(
    batches: Iterable[Batch], damage: Damage, repeat: int = 1, seed: int | None = None
) -> Iterator[Batch]:
    """`repeat` probes in a row from each pattern, in batches of bounded size."""
    seed = resolve_seed(seed)
    for batch in batches:
        total = len(batch.values) * repeat
        for first in range(0, total, _PROBES_AT_ONCE):
            rows = [probe // repeat for probe in range(first, min(first + _PROBES_AT_ONCE, total))]
            start = batch.start * repeat + first
            probes = corrupt(batch.values[rows], damage, seed, start)
            yield Batch(start, probes, _picked(batch.names, rows), _picked(batch.kept, rows))


def _picked(items: Sequence[Item] | None, rows: list[int]) -> tuple[Item, ...] | None:
    return None if items is None else tuple(items[row] for row in rows)


def energy_rows(network: Network, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Floats]]:
    for batch in batches:
        yield batch, network.energy(_spins(batch.values))


def describe(model: Model[Network]) -> dict[str, Any]:
    network = model.machine
    return {
        "kind": network.kind,
        "units": network.units,
        "coding": model.coding.describe(),
        "rule": network.rule,
        "patterns": len(network.patterns),
        "stable": int(network.stable_patterns().sum()),
        "load": network.load,
        "command": model.history.get("command"),
    }


def _spins(bits: Floats) -> Array:
    if np.isnan(bits).any():
        raise RbmError("some cells are unknown, and whole rows are needed. Fill them in.")
    return bits.astype(np.int8) * np.int8(2) - np.int8(1)
