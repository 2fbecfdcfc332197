"""Where results go: to a file or a pipe in any format, or one JSON object a line."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rbmcli.core.arrays import Floats
from rbmcli.data.coding import Coding
from rbmcli.data.rows import Batch
from rbmcli.data.spelling import decode_cells
from rbmcli.io.files import check_output, output_name, writing
from rbmcli.io.writers import Writer, formats_of, output_format
from rbmcli.io.writers.cells import Cells, CodedRows, Kept, RowScores, label_cells
from rbmcli.io.writers.filling import IncompleteTable
from rbmcli.io.writers.images import check_image_folder
from rbmcli.io.writers.json_lines import plain, strict_json
from rbmcli.io.writers.records import RecordCells, Records
from rbmcli.io.writers.terminal import print_pictures
from rbmcli.io.writers.traces import write_trace
from rbmcli.mcmc.diagnostics import Trace
from rbmcli.plots.output import draw_grid, picture_format, require_matplotlib

__all__ = ["Destination", "plain", "send_json", "strict_json"]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Destination:
    output: str = "-"
    format: str | None = None  # None goes by the suffix
    as_json: bool = False

    @classmethod
    def picture(cls, output: str, format: str | None = None) -> "Destination":
        return cls(output, picture_format(output, format))

    def check(self, inputs: Iterable[str] = (), force: bool = False) -> None:
        """Refuse, before any work, an output that cannot be written or should not be replaced."""
        check = check_image_folder if self._is("folder") else check_output
        check(self.output, inputs=inputs, force=force)
        if self._is("picture"):
            require_matplotlib()

    def send_rows(
        self, batches: Iterable[Batch], coding: Coding, kept_names: Sequence[str] = ()
    ) -> None:
        # With a file or a format, JSON is meant for a report beside the rows.
        if self.as_json and self.output == "-" and not self.format:
            for batch in batches:
                states = decode_cells(batch.values, coding)
                send_json(({"state": state} for state in states), batch.kept, kept_names)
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
        from rbmcli.api.inference import probabilities, probability_headings  # loads Numba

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
                send_json(objects, batch.kept, kept_names)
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
                send_json(({"state": row} for row in source.values(batch)), batch.kept, kept_names)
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
                send_json(
                    (dict(zip(keys, row, strict=True)) for row in rows), part.kept, kept_names
                )
        else:
            self._write(((p.columns, p.kept) for p in parts), RecordCells(keys, kept_names))

    def show_rows(self, batches: Iterable[Batch], coding: Coding, limit: int | None) -> None:
        """Draw the first rows: in the picture file, or else in the terminal."""
        send = self.send_rows if self.format else print_pictures
        send(_first_rows(batches, limit) if limit else batches, coding)

    def send_figure(self, draw: Callable[[], Any]) -> None:
        from rbmcli.plots.canvas import render  # loads matplotlib

        picture = render(draw, picture_format(self.output, self.format))
        with writing(self.output) as stream:
            stream.write(picture)
        log.info("wrote %s", output_name(self.output))

    def send_trace(self, trace: Trace, coding: Coding) -> None:
        write_trace(self.output, trace, coding)

    def _is(self, *kinds: str) -> bool:
        return output_format(self.output, self.format) in formats_of(*kinds)

    def _send_values(
        self, batches: Iterable[Batch], cells: Cells, key: str, kept_names: Sequence[str]
    ) -> None:
        if self.as_json:
            for batch in batches:
                send_json(({key: value} for value in batch.values), batch.kept, kept_names)
        else:
            self._write(((batch.values, batch.kept) for batch in batches), cells)

    def _write(self, parts: Iterable[tuple[Any, Kept | None]], cells: Cells) -> None:
        with Writer(self.output, cells, self.format) as writer:
            for values, kept in parts:
                writer.write(values, kept=kept)


def send_json(
    objects: Iterable[Mapping[str, Any]], kept: Kept | None = None, kept_names: Sequence[str] = ()
) -> None:
    """Print an object a line. Kept cells go under one key, so that no column can hide a result."""
    if kept:
        named = (dict(zip(kept_names, cells, strict=True)) for cells in kept)
        objects = ({**item, "kept": cells} for item, cells in zip(objects, named, strict=True))
    print("".join(strict_json(item) + "\n" for item in objects), end="", flush=True)


def _label_object(posterior: Floats, classes: Sequence[str], in_full: bool) -> dict[str, Any]:
    record = {"label": classes[int(posterior.argmax())], "probability": posterior.max()}
    if in_full:
        record["probabilities"] = dict(zip(classes, posterior.tolist(), strict=True))
    return record


def _first_rows(batches: Iterable[Batch], count: int) -> Iterator[Batch]:
    """Asks for no batch beyond them, since a pipe may never send one."""
    for batch in batches:
        room = count - batch.start
        yield replace(batch, values=batch.values[:room], names=batch.names and batch.names[:room])
        if room <= len(batch.values):
            return
