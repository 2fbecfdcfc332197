"""Where results go: to a file or a pipe in any format, or one JSON object a line."""

import importlib.util
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from rbmcli.api.means import probabilities, probability_headings
from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import printable
from rbmcli.data.coding import Coding
from rbmcli.data.rows import Batch
from rbmcli.data.spelling import decode_cells
from rbmcli.io.files import check_output
from rbmcli.io.writers import Writer, formats_of, output_format
from rbmcli.io.writers.cells import Cells, CodedRows, Kept, RowScores, label_cells
from rbmcli.io.writers.filling import IncompleteTable
from rbmcli.io.writers.images import check_image_folder
from rbmcli.io.writers.json_lines import plain, strict_json
from rbmcli.io.writers.records import RecordCells, Records
from rbmcli.options import UsageError
from rbmcli.options.values import is_csv_name

__all__ = ["Destination", "plain", "printable", "strict_json"]

Batches = Iterable[Batch]
Names = Sequence[str]
Objects = Iterable[Mapping[str, Any]]


@dataclass(frozen=True)
class Destination:
    output: str = "-"
    format: str | None = None  # None goes by the suffix
    force: bool = False
    as_json: bool = False

    @classmethod
    def of_records(cls, values: Mapping[str, Any], *inputs: str) -> "Destination":
        """A checked CSV file, or JSON."""
        output, as_json = values["output"], values["as_json"]
        if as_json and output != "-":
            raise UsageError("--json prints to standard output. Drop -o.")
        destination = cls(output, None if as_json else "csv", values["force"], as_json)
        destination.check(*inputs)
        if not is_csv_name(output):
            raise UsageError("These results are written as CSV. Give -o a name ending in .csv.")
        return destination

    def check(self, *inputs: object) -> None:
        """Refuse, before any work, an output that cannot be written or should not be replaced."""
        if self.as_json and (self.output != "-" or self.format):
            raise UsageError("--json prints to standard output. Drop -o and --to.")
        check = check_image_folder if self._is("folder") else check_output
        names = [name for name in inputs if isinstance(name, str) and name]
        check(self.output, inputs=names, force=self.force)
        if self._is("picture") and importlib.util.find_spec("matplotlib") is None:
            raise RbmError(
                "Pictures need matplotlib. In a clone of rbmcli, run: pip install '.[plot]'"
            )

    def send_rows(self, batches: Batches, coding: Coding, kept_names: Names = ()) -> None:
        # With a file or a format, JSON is meant for a report beside the rows.
        if self.as_json and self.output == "-" and not self.format:
            self._print(
                batches, lambda b: _each("state", decode_cells(b.values, coding)), kept_names
            )
            return
        with Writer(self.output, CodedRows(coding, kept_names, _draw_grid), self.format) as writer:
            for batch in batches:
                writer.write(batch.values, batch.names, batch.kept)

    def send_values(self, batches: Batches, key: str, cells: Cells, kept_names: Names) -> None:
        """Numbers for each row, which JSON has under the key."""
        if self.as_json:
            self._print(batches, lambda batch: _each(key, batch.values), kept_names)
        else:
            self._write(batches, lambda batch: batch.values, cells)

    def send_scores(self, scores: Iterable[tuple[Batch, Floats]], key: str, kept: Names) -> None:
        batches = (replace(batch, values=numbers) for batch, numbers in scores)
        self.send_values(batches, key, RowScores(), kept)

    def send_probabilities(self, means: Batches, coding: Coding, kept_names: Names) -> None:
        if self._is("picture"):
            self.send_rows(means, coding, kept_names)
        else:
            cells = Cells(probability_headings(coding), kept_names)
            self.send_values(probabilities(means, coding), "probabilities", cells, kept_names)

    def send_labels(self, posteriors: Batches, classes: Names, kept: Names, in_full: bool) -> None:
        """Each row's most probable class or, `in_full`, the probability of every class."""
        if self.as_json:
            label = partial(_label_object, classes=classes, in_full=in_full)
            self._print(posteriors, lambda batch: map(label, batch.values), kept)
        elif in_full:
            self._write(posteriors, lambda batch: batch.values, Cells(classes, kept))
        else:
            labels = label_cells(classes)
            self._write(posteriors, lambda batch: labels[batch.values.argmax(axis=1)], Cells())

    def send_filled(self, filled: Batches, source: IncompleteTable) -> None:
        """The source as it came, with the values of `filled` in its missing cells."""
        table, kept_names = source.table, source.kept_names
        if self.as_json:
            self._print(filled, lambda batch: _each("state", source.values(batch)), kept_names)
        elif table.glyphs or table.alphabet or self._is("text", "folder", "picture"):
            self.send_rows(filled, source.coding, kept_names)
        else:
            spell = source.numbers if self._is("array") else source.texts
            self._write(filled, spell, Cells(table.header, kept_names))

    def send_records(self, parts: Iterable[Records], keys: Names, kept_names: Names = ()) -> None:
        """Fields of mixed types, which only CSV and JSON can hold."""
        if self.as_json:
            self._print(parts, partial(_record_objects, keys=keys), kept_names)
        else:
            self._write(parts, lambda part: part.columns, RecordCells(keys, kept_names))

    def send_objects(self, objects: Objects, kept: Kept | None = None, names: Names = ()) -> None:
        """An object a line. Kept cells go under one key, so that no column can hide a result."""
        if kept:
            named = (dict(zip(names, cells, strict=True)) for cells in kept)
            objects = ({**item, "kept": cells} for item, cells in zip(objects, named, strict=True))
        print("".join(strict_json(item) + "\n" for item in objects), end="", flush=True)

    def _is(self, *kinds: str) -> bool:
        return output_format(self.output, self.format) in formats_of(*kinds)

    def _print(self, parts: Iterable[Any], objects: Callable[[Any], Objects], kept: Names) -> None:
        for part in parts:
            self.send_objects(objects(part), part.kept, kept)

    def _write(self, parts: Iterable[Any], values: Callable[[Any], Any], cells: Cells) -> None:
        with Writer(self.output, cells, self.format) as writer:
            for part in parts:
                writer.write(values(part), kept=part.kept)


def _each(key: str, values: Iterable[Any]) -> Objects:
    return ({key: value} for value in values)


def _record_objects(part: Records, keys: Names) -> Objects:
    rows = zip(*(column.tolist() for column in part.columns), strict=True)
    return (dict(zip(keys, row, strict=True)) for row in rows)


def _label_object(posterior: Floats, classes: Sequence[str], in_full: bool) -> dict[str, Any]:
    record = {"label": classes[int(posterior.argmax())], "probability": posterior.max()}
    if in_full:
        record["probabilities"] = dict(zip(classes, posterior.tolist(), strict=True))
    return record


def _draw_grid(format: str, *tiles: Any) -> bytes:
    """Matplotlib is loaded only when there is something to draw."""
    from rbmcli.plots.canvas import render
    from rbmcli.plots.tiles import grid

    return render(lambda: grid(*tiles), format)
