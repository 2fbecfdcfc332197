"""Restricted Boltzmann machines and Hopfield networks on a CPU.

Only the names in `__all__` are public. The modules below may change in any release.
"""

# Type checkers take this for typing's own, which is slow to import.
TYPE_CHECKING = False

__version__ = "0.1.0"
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

if TYPE_CHECKING:
    from rbmcli.core.errors import RbmError
    from rbmcli.interface.either import evaluate, sample
    from rbmcli.interface.hopfield import anneal, energy, fit, read_problem, recall, store
    from rbmcli.interface.model import Model, load, save
    from rbmcli.interface.rbm import classify, impute, score, train, transform
else:

    def __getattr__(name: str) -> object:
        """NumPy and the rest load on first use, so that the commands start at once."""
        if name not in __all__:
            raise AttributeError(f"module 'rbmcli' has no attribute {name!r}")
        from rbmcli.core import errors
        from rbmcli.interface import either, hopfield, model, rbm

        homes = (errors, model, either, rbm, hopfield)
        globals()[name] = next(vars(home)[name] for home in homes if name in vars(home))
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
