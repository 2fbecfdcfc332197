"""Stated limits on size, and refusals that come before any allocation. See docs/limits.md."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rbmcli.core.errors import RbmError

MOST_UNITS = 2**24
MOST_WEIGHTS = 2**32
LONGEST_LINE = 2**26
MOST_VALUES = 2**38  # that an array in a file may declare
MOST_UNWRITTEN_VALUES = 2**30

# Smaller requests are granted unasked, which spares small runs the import of psutil.
_SMALL_BYTES = 2**27
_CGROUPS = Path("/sys/fs/cgroup")
_OWN_CGROUP = Path("/proc/self/cgroup")


def require_units(units: int, remedy: str) -> None:
    if units > MOST_UNITS:
        raise RbmError(f"{units:,} units are over the limit of {MOST_UNITS:,}. {remedy}")


def require_weights(rows: int, columns: int, bytes_each: int, remedy: str) -> None:
    """For a full matrix. `bytes_each` counts the working copies too."""
    what = f"{rows:,} x {columns:,} weights"
    require_units(max(rows, columns), remedy)
    if rows * columns > MOST_WEIGHTS:
        raise RbmError(f"{what} are over the limit of {MOST_WEIGHTS:,}. {remedy}")
    require_memory(rows * columns * bytes_each, what, remedy)


def require_memory(size: int, what: str, remedy: str) -> None:
    """`size` is in bytes. It should err low, so that work which would fit is never refused."""
    if size > _SMALL_BYTES and size > (at_hand := memory_at_hand()):
        raise RbmError(
            f"{what} would take {size // 10**6:,} MB of memory or more, "
            f"and {at_hand // 10**6:,} MB is at hand. {remedy}"
        )


def memory_at_hand() -> int:
    """In bytes: the least of what the machine, `ulimit -v` and a container or batch job leave."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available, *(limit - used.rss for limit in _cgroup_limits())]
    if psutil.LINUX and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        room.append(limit - used.vms)
    return max(0, int(min(room)))


def _cgroup_limits() -> Iterator[int]:
    """Those of this process's control group (version 2), and of the groups above it."""
    with suppress(OSError):
        own = Path(_OWN_CGROUP.read_text().rpartition("::/")[2].strip())
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):  # no file, or "max"
                yield int((_CGROUPS / group / "memory.max").read_text())
