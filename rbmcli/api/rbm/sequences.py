"""What a model says of its columns: the effect of changing one, and how pairs are coupled."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rbmcli.api.destination import Destination
from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.progress import task
from rbmcli.core.seeds import resolve_seed
from rbmcli.data.coding import Coding
from rbmcli.data.column_types import Bits, Block, Categories, Greys, Spins
from rbmcli.data.rows import Batch
from rbmcli.io.models import load_model
from rbmcli.io.reading import ReadOptions, stream_rows
from rbmcli.io.writers.records import GAP, Records
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.drawing import Drawing, Plan
from rbmcli.models.rbm.model import RbmModel
from rbmcli.models.rbm.sampling import rbm_sampler
from rbmcli.models.rbm.sequences.couplings import (
    background_count,
    coupling_norms,
    product_corrected,
    signed_couplings,
)
from rbmcli.models.rbm.sequences.sites import UNKNOWN, Sites, mutation_gains
from rbmcli.models.rbm.single_changes import SingleChanges
from rbmcli.options import gather

log = logging.getLogger(__name__)

MUTATION_KEYS = ("row", "site", "from", "to", "delta_log_probability")
COUPLING_KEYS = ("i", "j", "score")
_BACKGROUND_SWEEPS = 500
_RECORDS_AT_ONCE = 50_000


@dataclass(frozen=True)
class _Spelling:
    """Sites as the user knows them: by their columns in the file, from 1, and their values."""

    sites: Sites
    numbers: np.ndarray
    values: np.ndarray  # objects, one for each state

    @classmethod
    def of(cls, model: RbmModel, fewest: int) -> "_Spelling":
        coding = model.coding
        sites = Sites.of(model.machine.visible, len(coding.columns))
        if len(sites) < fewest:
            raise RbmError(
                f"This needs {fewest} or more columns of bits or categories, and the model has "
                f"{len(sites)}. Train with --units or --binarize to make some."
            )
        if skipped := len(coding.columns) - len(sites):
            log.info("leaving out %d Gaussian columns", skipped)
        values = [v for block in coding.column_blocks for v in _values(block) * block.count]
        return cls(sites, np.array(coding.columns)[sites.columns] + 1, np.array(values, object))


def _values(block: Block) -> tuple[str | float, ...]:
    if isinstance(block, Categories):
        return block.categories
    if isinstance(block, Greys):
        return 0, int(block.top)
    return block.levels if isinstance(block, Bits | Spins) else ()


def mutate(data: str, model: str, **values: Any) -> None:
    destination, loaded = Destination.of_records(values, data, model), load_model(model, RbmModel)
    with stream_rows(data, gather(ReadOptions, values), coding=loaded.coding) as rows:
        destination.send_records(_all_mutations(loaded, rows), MUTATION_KEYS, rows.kept_names)


def _all_mutations(model: RbmModel, batches: Iterable[Batch]) -> Iterator[Records]:
    """Every change of one site of each row, with the exact change in its log-probability."""
    spelling = _Spelling.of(model, fewest=1)
    stride = max(1, _RECORDS_AT_ONCE // len(spelling.values))
    changes = SingleChanges(model.machine)
    with task("mutating", None, "rows") as progress:
        for batch in batches:
            for first in range(0, len(batch.values), stride):
                yield _mutations(model, changes, spelling, batch, slice(first, first + stride))
                progress.update(len(batch.values[first : first + stride]))


def _mutations(
    model: RbmModel, changes: SingleChanges, spelling: _Spelling, batch: Batch, part: slice
) -> Records:
    sites, rows, first = spelling.sites, batch.values[part], batch.start + part.start + 1
    current = sites.current(rows)
    for row, site in np.argwhere(current == UNKNOWN)[:1]:
        raise RbmError(
            f"Row {first + row}, column {spelling.numbers[site]} is a grey level, so it has no "
            "single change. Give black and white rows, or train with --binarize."
        )
    gains = mutation_gains(changes, rows, model.coding.label_units)
    row, state = np.nonzero(current[:, sites.owners] != np.arange(len(sites.owners)))
    site = sites.owners[state]
    columns = (
        first + row,
        spelling.numbers[site],
        spelling.values[current[row, site]],
        spelling.values[state],
        gains[row, sites.units[state]],
    )
    return Records(columns, [batch.kept[n] for n in row + part.start] if batch.kept else None)


def couplings(model: str, min_separation: int, seed: int | None, **values: Any) -> None:
    """Pairs of columns at least so far apart, the most strongly coupled first."""
    destination, loaded = Destination.of_records(values, model), load_model(model, RbmModel)
    seed = resolve_seed(seed)
    spelling = _Spelling.of(loaded, fewest=2)
    numbers = np.sort(spelling.numbers)
    i, j = np.nonzero(numbers - numbers[:, None] >= min_separation)
    if not len(i):
        raise RbmError(
            f"No two columns are {min_separation} apart. "
            f"Give a --min-separation of {np.ptp(numbers)} or less."
        )
    scores, signed = _scores(loaded, spelling, seed)
    sites = np.argsort(spelling.numbers)
    score = scores[sites[i], sites[j]]
    order = np.argsort(-abs(score) if signed else -score, kind="stable")
    parts = np.array_split(order, len(order) // _RECORDS_AT_ONCE + 1)
    records = (Records((numbers[i[part]], numbers[j[part]], score[part])) for part in parts)
    destination.send_records(records, COUPLING_KEYS)


def _scores(model: RbmModel, spelling: _Spelling, seed: int) -> tuple[Floats, bool]:
    """A score for each pair of sites, and whether its sign says that they agree or differ."""
    rbm, sites = model.machine, spelling.sites
    count = background_count(rbm, sites)
    plan = Plan(samples=count, steps=_BACKGROUND_SWEEPS, chains=count, thin=1)
    backgrounds = np.concatenate(
        list(Drawing(rbm_sampler(rbm, Method(), seed, plan=plan), plan, width=rbm.units))
    )
    steps = _steps(model.coding)
    what = "signed couplings" if steps is not None else "corrected norms of couplings"
    log.info("scores are %s, averaged over %d samples", what, count)
    if steps is not None:
        return signed_couplings(rbm, sites, backgrounds, steps), True
    is_gap = (spelling.values == GAP) & (model.coding.layout == "fasta")
    return product_corrected(coupling_norms(rbm, sites, backgrounds, ~is_gap)), False


def _steps(coding: Coding) -> Floats | None:
    """How far apart each site's values are: 2 for ±1, else 1. None if there are categories."""
    if any(isinstance(block, Categories) for block in coding.column_blocks):
        return None
    blocks = [block for block in coding.column_blocks if _values(block)]
    steps = [2.0 if isinstance(b, Spins) or _values(b)[0] == -1 else 1.0 for b in blocks]
    return np.repeat(steps, [block.count for block in blocks])
