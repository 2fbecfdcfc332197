"""How probable rows are under an RBM."""

from collections.abc import Iterable, Iterator
from typing import Any

from rbmcli.core.arrays import Floats
from rbmcli.core.progress import task
from rbmcli.core.rows import Batch
from rbmcli.rbm.model import RBM
from rbmcli.rbm.partition import find_log_z


def evaluate(rbm: RBM, batches: Iterable[Batch], method: str, seed: int) -> dict[str, Any]:
    rows, total = 0, 0.0
    for batch, energies in free_energies(rbm, batches):
        rows += len(batch.values)
        total -= energies.sum()
    log_z = find_log_z(rbm, method, seed)
    return {
        "rows": rows,
        "method": log_z.method,
        "log_likelihood": total / rows - log_z.value,
        "log_z": log_z.value,
        "log_z_stderr": log_z.stderr,
    }


def score(
    rbm: RBM, batches: Iterable[Batch], method: str, seed: int
) -> Iterator[tuple[Batch, Floats]]:
    """Each batch of rows with its log-probabilities."""
    log_z = find_log_z(rbm, method, seed)
    for batch, energies in free_energies(rbm, batches):
        yield batch, -energies - log_z.value


def free_energies(rbm: RBM, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Floats]]:
    with task("scoring", None, "rows") as progress:
        for batch in batches:
            yield batch, rbm.free_energy(batch.values)
            progress.update(len(batch.values))
