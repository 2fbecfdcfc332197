"""Settings of the whole process. Completion applies them too, so this imports no NumPy."""

import logging
import os
import sys
import time
from collections.abc import Callable

from rbmcli.core.group import group, use_group
from rbmcli.core.progress import show_progress
from rbmcli.core.workers import use_threads

__all__ = ["end_job", "join_mpi", "show_progress", "use_threads"]

# A failure that every rank meets should be reported by rank 0, which gets this long to do so.
_ROOT_GOES_FIRST = 3.0


def join_mpi() -> None:
    """Only rank 0 speaks from now on."""
    from rbmcli.core.mpi import MpiGroup  # loads NumPy

    use_group(MpiGroup())
    if not group().is_root:
        logging.disable()
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def end_job(report: Callable[[], None], status: int) -> None:
    """In a job of several ranks, report a failure, end them all, and never return."""
    if group().size == 1:
        return
    if not group().is_root:
        time.sleep(_ROOT_GOES_FIRST)
    report()
    sys.stderr.flush()
    time.sleep(0.2)  # mpiexec drops what it has not yet forwarded.
    group().abort(status)
