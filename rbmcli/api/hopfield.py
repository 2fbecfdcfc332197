"""Hopfield networks on data: store patterns, make probes, recall them and find energies."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.progress import task
from rbmcli.core.seeds import resolve_seed
from rbmcli.data.rows import Batch
from rbmcli.data.table import Table
from rbmcli.io.files import display_name
from rbmcli.io.models import load_model
from rbmcli.io.reading import Dataset, read_numbers
from rbmcli.models.base import CodedModel
from rbmcli.models.memory.corruption import Damage, corrupt
from rbmcli.models.memory.memories import AnyNetwork, Memory, Problem, learn_memory
from rbmcli.models.memory.model import DenseModel, HopfieldModel
from rbmcli.models.memory.network import Network
from rbmcli.models.memory.recall import Dynamics, Recall, recall
from rbmcli.models.memory.stability import causes, remedy
from rbmcli.models.pairwise.ising import Ising
from rbmcli.models.pairwise.model import PairwiseModel

log = logging.getLogger(__name__)

Item = TypeVar("Item")

_PROBES_AT_ONCE = 1024


def load_network(source: str) -> CodedModel[AnyNetwork]:
    """Any Hopfield model file: a memory of any rule, or an imported or fitted network."""
    return load_model(source, HopfieldModel)


def as_ising(model: PairwiseModel) -> CodedModel[Ising]:
    return PairwiseModel(Ising.from_parts(*model.machine.to_parts()), model.coding, model.history)


def load_memory(source: str) -> CodedModel[Memory]:
    model = load_network(source)
    if isinstance(model.machine, Problem):
        raise RbmError(
            f"{display_name(source)} was imported or fitted, so it has no rule to add patterns by. "
            "Drop --append, and choose another -o."
        )
    return cast("CodedModel[Memory]", model)


def store(
    data: Dataset,
    rule: str = "projection",
    thresholds: ArrayLike = 0.0,
    history: dict[str, Any] | None = None,
    **parameters: Any,
) -> CodedModel[Memory]:
    """Build a memory of the rows, and log how well it holds them."""
    memory = learn_memory(
        _patterns(data), rule, thresholds=thresholds, names=data.names, **parameters
    )
    _log_stability(memory)
    return _as_model(memory, data.coding, history or {})


def append(
    model: CodedModel[Memory],
    data: Dataset,
    rule: str | None = None,
    thresholds: ArrayLike | None = None,
    history: dict[str, Any] | None = None,
    **parameters: Any,
) -> CodedModel[Memory]:
    """Learn the old patterns and then the new. Settings that are None stay as they were."""
    old, names = model.machine, None
    if old.names or data.names:
        names = (old.names or ("",) * len(old.patterns)) + (data.names or ("",) * len(data.rows))
    settings = dict(old.parameters) if rule in (None, old.rule) else {}
    settings |= {name: value for name, value in parameters.items() if value is not None}
    patterns = np.concatenate([old.patterns, _patterns(data)])
    levels = old.thresholds if thresholds is None else thresholds
    memory = learn_memory(patterns, rule or old.rule, thresholds=levels, names=names, **settings)
    _log_stability(memory)
    return _as_model(memory, model.coding, history or {})


def _as_model(memory: Memory, *rest: Any) -> CodedModel[Any]:
    if isinstance(memory, Network):
        return PairwiseModel(memory, *rest)
    return DenseModel(memory, *rest)


def _patterns(data: Dataset) -> Array:
    return np.concatenate([_spins(chunk) for chunk in data.rows.chunks()])


def read_thresholds(source: str | Table, units: int) -> Floats:
    numbers = read_numbers(source)
    if numbers.size != units:
        name = source.name if isinstance(source, Table) else display_name(source)
        raise RbmError(
            f"{name} holds {numbers.size} thresholds, but the patterns have "
            f"{units} units. Give one for each unit."
        )
    return numbers.ravel()


def _log_stability(network: Memory) -> None:
    count, stable = len(network.patterns), int(network.stable_patterns().sum())
    log.info(
        "%d of %d patterns are stable in %d units (load %.3g, %s rule)",
        *(stable, count, network.units, network.load, network.rule),
    )
    if stable < count:
        lost = f"{count - stable} of {count} patterns cannot be recalled"
        log.warning("%s. Try %s.", lost, remedy(network))
        if reasons := "; ".join(causes(network)):
            log.warning("likely causes: %s.", reasons)
    if isinstance(network, Network) and (isolated := int(network.isolated_units().sum())):
        log.warning(
            "%d of %d units have no weights, so recall cannot correct them. "
            "Store fewer patterns or ones that differ more, or try --rule exponential.",
            *(isolated, network.units),
        )


def recall_rows(
    network: AnyNetwork,
    batches: Iterable[Batch],
    dynamics: Dynamics,
    seed: int | None = None,
    *,
    clamp: bool = False,
    trace: bool = False,
) -> Iterator[tuple[Batch, Recall]]:
    """Settle each batch as it arrives, and warn at the end of probes that did not converge.

    Unknown cells (NaN) are inferred. With `clamp`, the known ones never change.
    """
    seed = resolve_seed(seed) if dynamics.is_random else 0
    endings: Counter[str] = Counter()
    any_unknown = False
    with task("recall", None, "probes") as progress:
        for batch in batches:
            unknown = np.isnan(batch.values)
            has_unknown = bool(unknown.any())
            probes = (batch.values > 0).view(np.int8) * np.int8(2) - np.int8(1)
            result = recall(
                network,
                probes,
                dynamics,
                seed,
                first_row=batch.start,
                clamped=~unknown if clamp else None,
                unknown=unknown if has_unknown else None,
                trace=trace,
            )
            any_unknown |= has_unknown
            endings.update(result.status.tolist())
            progress.update(len(batch.values))
            yield batch, result
    if clamp and not any_unknown:
        log.warning("--clamp held every cell, since none is unknown. Mark some with ?.")
    if not dynamics.temperature:
        _warn_of_unsettled(endings)


def _warn_of_unsettled(endings: Counter[str]) -> None:
    reasons = {
        "cycle": "they ended in a 2-cycle, which --update async never does",
        "limit": "they were still changing, so raise --max-sweeps",
    }
    for status, reason in reasons.items():
        if count := endings[status]:
            log.warning("%d of %d probes did not converge: %s.", count, endings.total(), reason)


def recall_records(model: CodedModel[AnyNetwork], result: Recall) -> Iterator[dict[str, Any]]:
    """A record for each probe: its state in the model's coding, and patterns numbered from 1."""
    off, on = model.coding.levels
    network, shown = model.machine, result._replace(state=np.where(result.state > 0, on, off))
    for values in zip(*(column.tolist() for column in shown), strict=True):
        record = dict(zip(Recall._fields, values, strict=True))
        if record["trace"] is None:
            del record["trace"]
        if isinstance(network, Problem):
            record |= energy_record(network, record["energy"])
        else:
            if network.names:
                record["name"] = network.names[record["nearest"]] or None
            record["nearest"] += 1
        yield record


def energy_record(network: AnyNetwork, energy: float) -> dict[str, float]:
    """The energy, and beside it the user's own objective if the network was imported with one."""
    if isinstance(network, Problem) and network.objective:
        return {"energy": energy, "objective": float(network.objective.of(np.array(energy)))}
    return {"energy": energy}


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


def energy_rows(network: AnyNetwork, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Floats]]:
    for batch in batches:
        yield batch, network.energy(_spins(batch.values))


def describe(model: CodedModel[AnyNetwork]) -> dict[str, Any]:
    network = model.machine
    return {
        "kind": model.kind,
        "units": network.units,
        "coding": model.coding.describe(),
        **(_problem_facts(network) if isinstance(network, Problem) else _memory_facts(network)),
        "command": model.history.get("command"),
    }


def _memory_facts(memory: Memory) -> dict[str, Any]:
    return {
        "rule": memory.rule,
        **memory.parameters,
        "patterns": len(memory.patterns),
        "stable": int(memory.stable_patterns().sum()),
        "load": memory.load,
    }


def _problem_facts(problem: Problem) -> dict[str, Any]:
    objective = problem.objective
    return {
        "rule": None,
        "patterns": 0,
        "stable": None,
        "load": None,
        "couplings": int((problem.weights != 0).sum()) // 2,
        "sparse": problem.is_sparse,
        "objective": objective and objective.name,
        "sense": objective and ("maximize" if objective.scale < 0 else "minimize"),
    }


def _spins(bits: Floats) -> Array:
    if np.isnan(bits).any():
        raise RbmError("some cells are unknown, and whole rows are needed. Fill them in.")
    return bits.astype(np.int8) * np.int8(2) - np.int8(1)
