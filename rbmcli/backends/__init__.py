"""Where the arithmetic runs: `protocol` says what a back end does, and `hold` picks one."""

from collections.abc import Callable

from rbmcli.backends import cpu
from rbmcli.backends.array.backend import ArrayBackend
from rbmcli.backends.protocol import Backend
from rbmcli.units.rbm import RBM


def _on_kernels(rbm: RBM) -> Backend | None:
    return cpu.CpuBackend(rbm) if cpu.has_kernels_for(rbm) else None


# The fastest first. Each gives None for a model that it cannot run.
BACKENDS: list[Callable[[RBM], Backend | None]] = [_on_kernels, ArrayBackend]


def hold(rbm: RBM) -> Backend:
    return next(filter(None, (backend(rbm) for backend in BACKENDS)))
