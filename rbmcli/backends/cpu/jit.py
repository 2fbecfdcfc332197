"""The decorators that compile and cache every kernel.

Call each kernel from Python with one set of argument types. Numba's cache takes no lock, and
processes that compile different signatures of one function at once can mix up its entries.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from types import FunctionType
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

from rbmcli.backends.cpu.sources import fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

# Naming the flags keeps isnan working, which fastmath=True would not.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract"},
    "no_cfunc_wrapper": True,
}
# Without reference counts, passing arrays around costs no atomic operations.
_LEAN = _OPTIONS | {"_nrt": False}
# The wrapper that lets Python call a function takes as long to compile as the function does.
_HELPER = _LEAN | {"no_cpython_wrapper": True}


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once why the first run of a command pauses."""

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith(__package__):
            _say_compiling()

    def on_end(self, _ended: Any) -> None:
        pass


@cache
def _say_compiling() -> None:
    logging.getLogger(__name__).info("compiling kernels, which later runs will not need to do")


event.register("numba:compile", _CompileNotice())


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code on disk."""
    return _cached(function, _OPTIONS)


def lean_kernel(function: Function) -> Function:
    """A kernel that, like a helper, allocates no arrays and so counts no references."""
    return _cached(function, _LEAN)


def lean_kernels(*kinds: str) -> Callable[[Function], dict[str, Function]]:
    """A lean kernel for each of these number types, so that each has only one signature."""

    def copy(function: Any, kind: str) -> Any:
        twin = FunctionType(function.__code__, function.__globals__)
        twin.__qualname__ += f"_{kind}"
        return lean_kernel(twin)

    return lambda function: {kind: copy(function, kind) for kind in kinds}


def _cached(function: Function, options: dict[str, Any]) -> Function:
    # Numba notices edits to a function's own file only. Its cache files are named after the
    # function, so this suffix retires them when a callee in another file changes too.
    function.__qualname__ += f"_{fingerprint(function.__module__)}"
    try:
        compiled = njit(cache=True, **options)(function)
    except RuntimeError:  # No cache folder is writable.
        return cast(Function, njit(**options)(function))
    compiled._cache.save_overload = partial(_save_if_room, compiled._cache.save_overload)
    return cast(Function, compiled)


def _save_if_room(save: Callable[..., None], *arguments: object) -> None:
    """Numba would fail the call when the cache's disk is full, as a home folder often is."""
    with suppress(OSError):
        save(*arguments)


def helper(function: Function) -> Function:
    """Compile a function for kernels. It must not allocate arrays, and Python must not call it."""
    return cast(Function, njit(**_HELPER)(function))


def inlined(function: Function) -> Function:
    """A helper that is always inlined, so that loops around it can vectorise."""
    return cast(Function, njit(forceinline=True, **_HELPER)(function))


def spliced(function: Function) -> Function:
    """Short code around large helpers, which Numba copies into its caller.

    Compiled by itself, it would have all those helpers optimised and assembled once more.
    """
    return cast(Function, njit(inline="always", **_HELPER)(function))


def reduction(function: Function) -> Function:
    """A helper whose sums and products may be reordered, which lets them vectorise."""
    options = _HELPER | {"fastmath": {"contract", "reassoc", "nsz", "nnan"}}
    return cast(Function, njit(**options)(function))
