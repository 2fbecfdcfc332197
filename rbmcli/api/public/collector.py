"""The destination of a public function: arrays, in place of a file or a pipe."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rbmcli.api.destination import Destination
from rbmcli.core.arrays import Array
from rbmcli.data import cells
from rbmcli.data.coding import Coding
from rbmcli.data.rows import Batch
from rbmcli.data.spelling import spelt_blocks
from rbmcli.io.writers.filling import IncompleteTable


@dataclass(frozen=True)
class Collector(Destination):
    parts: list[Any] = field(default_factory=list)

    def array(self) -> Array:
        return np.concatenate(self.parts)

    def by_key(self) -> dict[str, Array]:
        return {key: np.array([part[key] for part in self.parts]) for key in self.parts[0]}

    def send_objects(self, objects: Iterable[Mapping[str, Any]], *_: Any, **__: Any) -> None:
        self.parts.extend(objects)

    def send_rows(self, batches: Iterable[Batch], coding: Coding, *_: Any, **__: Any) -> None:
        """In the user's values, laid out so that they read back without a header."""
        place = coding.label.column if coding.label else None
        for batch in batches:
            rows = np.hstack(spelt_blocks(batch.values, coding))
            if place is not None and coding.width == rows.shape[1]:
                rows[:, place:] = np.roll(rows[:, place:], 1, axis=1)
            self.parts.append(rows)

    def send_filled(self, filled: Iterable[Batch], source: IncompleteTable) -> None:
        """Columns of text that spell numbers become numbers."""
        rows = np.concatenate([source.array(batch) for batch in filled])
        if rows.dtype == object:
            numbers = cells.numbers(rows, None)
            words = (numbers == cells.NOT_A_NUMBER).any(axis=0)
            rows = np.where(words, rows, numbers) if words.any() else numbers
        self.parts.append(rows)

    def _write(self, parts: Iterable[Any], values: Callable[[Any], Any], cells: Any) -> None:
        self.parts.extend(map(values, parts))
