"""Hopfield networks as models of a user's rows."""

from typing import Any

from rbmcli.models.base import CodedModel, Machine
from rbmcli.models.memory.dense import DenseMemory


class HopfieldModel(CodedModel[Machine]):
    kind = program = "hopfield"

    def describe(self, in_full: bool) -> dict[str, Any]:
        raise NotImplementedError


class DenseModel(HopfieldModel[DenseMemory]):
    noun = "a dense memory"

    read_machine = DenseMemory.from_parts

    @staticmethod
    def recognises(settings: dict[str, Any]) -> bool:
        return settings["rule"] in ("polynomial", "exponential")
