"""Restricted Boltzmann machines and Hopfield networks on a CPU.

Only the names in `__all__` are public. The modules below may change in any release.
Their types are in __init__.pyi, which `make reference` writes.
"""

from rbmcli.core.version import __version__

__all__ = [
    "Model",
    "RbmError",
    "__version__",
    "anneal",
    "classify",
    "energy",
    "evaluate",
    "fit",
    "impute",
    "load",
    "read_problem",
    "recall",
    "sample",
    "save",
    "score",
    "store",
    "train",
    "transform",
]


def __getattr__(name: str) -> object:
    """NumPy and the rest load on first use, so that the commands start at once."""
    if name not in __all__:
        raise AttributeError(f"module 'rbmcli' has no attribute {name!r}")
    from rbmcli.api.public import functions

    return globals().setdefault(name, getattr(functions, name))


def __dir__() -> list[str]:
    return __all__
