"""Where per-row results go: rows or numbers in any format, or one JSON object a line."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rbmcli import plots
from rbmcli.cli.reports import print_json_lines
from rbmcli.core.arrays import Floats
from rbmcli.data.coding import Coding
from rbmcli.data.rows import Batch
from rbmcli.data.spelling import decode_cells
from rbmcli.io.writers import output_format, row_writer, value_writer


@dataclass(frozen=True)
class Destination:
    output: str
    format: str | None
    as_json: bool

    @property
    def is_picture(self) -> bool:
        return output_format(self.output, self.format) in plots.FORMATS

    def send_rows(
        self, batches: Iterable[Batch], coding: Coding, kept_names: Sequence[str] = ()
    ) -> None:
        if self.as_json and self.output == "-" and not self.format:
            for batch in batches:
                records = ({"state": cells} for cells in decode_cells(batch.values, coding))
                send_records(records, batch, kept_names)
            return
        with row_writer(self.output, coding, self.format, kept_names=kept_names) as writer:
            for batch in batches:
                writer.write(batch.values, batch.names, batch.kept)

    def send_numbers(
        self, results: Iterable[tuple[Batch, Floats]], key: str, kept_names: Sequence[str]
    ) -> None:
        if self.as_json:
            for batch, numbers in results:
                send_records(({key: number} for number in numbers), batch, kept_names)
            return
        with value_writer(self.output, self.format) as writer:
            for batch, numbers in results:
                writer.write(numbers, batch.kept)


def send_records(
    records: Iterable[Mapping[str, Any]], batch: Batch, kept_names: Sequence[str]
) -> None:
    """Kept cells go under one key, so that no column's name can hide a result."""
    if batch.kept:
        kept = (dict(zip(kept_names, cells, strict=True)) for cells in batch.kept)
        records = ({**record, "kept": cells} for record, cells in zip(records, kept, strict=True))
    print_json_lines(records)
