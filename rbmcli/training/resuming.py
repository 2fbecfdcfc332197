"""Checks on a saved run, and the arrays of one that an older release saved."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.options import flag
from rbmcli.options.output import FORCE
from rbmcli.training.settings import Given

# Runs were once saved with each layer padded to a multiple of this, and weights' moments flat.
_PANEL = 64
_HIDDEN_ARRAYS = ("hidden", "chain_fields")
_VISIBLE_ARRAYS = ("visible", "precision")


@contextmanager
def reading_run() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        raise RbmError(
            f"The run to resume is malformed ({error}). Start anew with {FORCE}."
        ) from error


def require_same_data(found: object, stored: object) -> None:
    if found != stored:
        raise RbmError(
            "The run to resume was trained on other data. Give the same data, with the same "
            f"options for its rows, or start anew with {FORCE}."
        )


def refuse_changes(given: Given, stored: dict[str, Any], changeable: Collection[str] = ()) -> None:
    for name, value in given.items():
        if name not in changeable and value != stored.get(name):
            shown = ",".join(map(str, value)) if isinstance(value, list) else value
            raise RbmError(
                f"The run to resume did not have {flag(name)} {shown}. "
                f"Leave it out, or use {FORCE} to start anew."
            )


def like(saved: dict[str, Array], fresh: dict[str, Array]) -> dict[str, Array]:
    """The saved arrays, checked against the shapes of a new learner's."""
    for name, array in fresh.items():
        fixed = slice(name.startswith("chain"), None)
        if saved[name].shape[fixed] != array.shape[fixed]:
            raise ValueError(f"{name} has shape {saved[name].shape}, not {array.shape}")
    # A group saves only its first member's chains, which then serve all.
    return {name: np.resize(saved[name], array.shape) for name, array in fresh.items()}


def unpadded(arrays: dict[str, Array], visible: int, hidden: int) -> dict[str, Array]:
    def plain(name: str, array: Array) -> Array:
        if name.startswith("weights") and array.ndim == 1:
            panels = array.reshape(-(-hidden // _PANEL), -1, _PANEL)
            return np.hstack(list(panels))[:visible, :hidden]
        if name.startswith(_HIDDEN_ARRAYS):
            return array[..., :hidden]
        return array[..., :visible] if name.startswith(_VISIBLE_ARRAYS) else array

    return {name: plain(name, array) for name, array in arrays.items()}
