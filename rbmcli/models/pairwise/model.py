"""A network of pairwise weights as a model: stored, fitted or imported."""

from typing import Any

from rbmcli.models.memory.memories import AnyKind
from rbmcli.models.memory.model import HopfieldModel


class PairwiseModel(HopfieldModel[Any]):
    noun = "a network of pairwise weights"
    needed = "pairwise weights. Store the patterns with another rule, such as --rule projection."

    read_machine = staticmethod(AnyKind.from_parts)
