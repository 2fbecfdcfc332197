"""Where results go: to a file or a pipe in any format, or one JSON object a line."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rbmcli.api.means import probabilities, probability_headings
from rbmcli.core.arrays import Floats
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
from rbmcli.plots.output import draw_grid, require_matplotlib

__all__ = ["Destination", "plain", "printable", "strict_json"]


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
        if self._is("picture"):
            require_matplotlib()

    def send_rows(
        self, batches: Iterable[Batch], coding: Coding, kept_names: Sequence[str] = ()
    ) -> None:
        # With a file or a format, JSON is meant for a report beside the rows.
        if self.as_json and self.output == "-" and not self.format:
            for batch in batches:
                states = decode_cells(batch.values, coding)
                self.send_objects(({"state": state} for state in states), batch.kept, kept_names)
            return
        with Writer(self.output, CodedRows(coding, kept_names, draw_grid), self.format) as writer:
            for batch in batches:
                writer.write(batch.values, batch.names, batch.kept)

    def send_numbers(
        self, results: Iterable[tuple[Batch, Floats]], key: str, kept_names: Sequence[str]
    ) -> None:
        """One number a row."""
        batches = (replace(batch, values=numbers) for batch, numbers in results)
        self._send_values(batches, RowScores(), key, kept_names)

    def send_vectors(
        self,
        batches: Iterable[Batch],
        key: str,
        headings: Sequence[str] | None,
        kept_names: Sequence[str],
    ) -> None:
        """Several numbers a row."""
        self._send_values(batches, Cells(headings, kept_names), key, kept_names)

    def send_probabilities(
        self, means: Iterable[Batch], coding: Coding, kept_names: Sequence[str]
    ) -> None:
        if self._is("picture"):
            self.send_rows(means, coding, kept_names)
        else:
            batches, headings = probabilities(means, coding), probability_headings(coding)
            self.send_vectors(batches, "probabilities", headings, kept_names)

    def send_labels(
        self,
        posteriors: Iterable[Batch],
        classes: Sequence[str],
        kept_names: Sequence[str],
        in_full: bool,
    ) -> None:
        """Each row's most probable class or, `in_full`, the probability of every class."""
        if self.as_json:
            for batch in posteriors:
                objects = (_label_object(row, classes, in_full) for row in batch.values)
                self.send_objects(objects, batch.kept, kept_names)
        elif in_full:
            self.send_vectors(posteriors, "probabilities", classes, kept_names)
        else:
            labels = label_cells(classes)
            self._write(((labels[b.values.argmax(axis=1)], b.kept) for b in posteriors), Cells())

    def send_filled(self, filled: Iterable[Batch], source: IncompleteTable) -> None:
        """The source as it came, with the values of `filled` in its missing cells."""
        table, kept_names = source.table, source.kept_names
        if self.as_json:
            for batch in filled:
                objects = ({"state": row} for row in source.values(batch))
                self.send_objects(objects, batch.kept, kept_names)
        elif table.glyphs or table.alphabet or self._is("text", "folder", "picture"):
            self.send_rows(filled, source.coding, kept_names)
        else:
            spell = source.numbers if self._is("array") else source.texts
            self._write(((spell(b), b.kept) for b in filled), Cells(table.header, kept_names))

    def send_records(
        self, parts: Iterable[Records], keys: Sequence[str], kept_names: Sequence[str] = ()
    ) -> None:
        """Fields of mixed types, which only CSV and JSON can hold."""
        if self.as_json:
            for part in parts:
                rows = zip(*(column.tolist() for column in part.columns), strict=True)
                objects = (dict(zip(keys, row, strict=True)) for row in rows)
                self.send_objects(objects, part.kept, kept_names)
        else:
            self._write(((p.columns, p.kept) for p in parts), RecordCells(keys, kept_names))

    def send_objects(
        self,
        objects: Iterable[Mapping[str, Any]],
        kept: Kept | None = None,
        kept_names: Sequence[str] = (),
    ) -> None:
        """An object a line. Kept cells go under one key, so that no column can hide a result."""
        if kept:
            named = (dict(zip(kept_names, cells, strict=True)) for cells in kept)
            objects = ({**item, "kept": cells} for item, cells in zip(objects, named, strict=True))
        print("".join(strict_json(item) + "\n" for item in objects), end="", flush=True)

    def _is(self, *kinds: str) -> bool:
        return output_format(self.output, self.format) in formats_of(*kinds)

    def _send_values(
        self, batches: Iterable[Batch], cells: Cells, key: str, kept_names: Sequence[str]
    ) -> None:
        if self.as_json:
            for batch in batches:
                self.send_objects(({key: value} for value in batch.values), batch.kept, kept_names)
        else:
            self._write(((batch.values, batch.kept) for batch in batches), cells)

    def _write(self, parts: Iterable[tuple[Any, Kept | None]], cells: Cells) -> None:
        with Writer(self.output, cells, self.format) as writer:
            for values, kept in parts:
                writer.write(values, kept=kept)


def _label_object(posterior: Floats, classes: Sequence[str], in_full: bool) -> dict[str, Any]:
    record = {"label": classes[int(posterior.argmax())], "probability": posterior.max()}
    if in_full:
        record["probabilities"] = dict(zip(classes, posterior.tolist(), strict=True))
    return record
