"""Small tables of numbers as people type them: with fractions, and names for rows and columns."""

import io
import re
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.limits import require_memory
from rbmcli.data import cells, columns
from rbmcli.data.encoding import finite_cells, joined
from rbmcli.data.table import ReadContext, ReadOptions
from rbmcli.io.files import display_name, split_array_name
from rbmcli.io.readers import READERS, choose_reader, open_input, read_errors
from rbmcli.io.readers.source import Input

_FRACTION = re.compile(r"(?<![\w./])(\d{1,30}) ?/ ?([1-9]\d{0,29})(?![\w./])")


@dataclass(frozen=True)
class Matrix:
    name: str
    values: Floats
    row_names: tuple[str, ...] = ()
    column_names: tuple[str, ...] = ()


def read_matrix(source: str, options: ReadOptions) -> Matrix:
    path, array = split_array_name(source)
    context = ReadContext(display_name(path), options, array=array, any_numbers=True)
    with ExitStack() as stack, read_errors(context):
        data = open_input(stack, path, context)
        if (reader := choose_reader(data, context)) is READERS["csv"]:
            # Fractions become decimals first, or a row of them would pass for a header.
            text = _decimals("".join(data.text_blocks()))
            data = Input(io.BytesIO(text.encode()), stack, context.name)
        table = reader.read(data, context)
        # A row of weights implies a square matrix too, and its analysis holds several copies.
        cells_held = max(table.declared_rows, table.width) * table.width
        what = f"{table.name}, as a matrix of {table.width:,} columns,"
        require_memory(48 * cells_held, what, "Use fewer states.")
        whole = joined(table)
    wanted, header = columns.chosen(table, options), table.header
    if header is None and _is_numbered(whole.cells[:, wanted]):
        header, whole = _texts(whole.cells[0]), whole.take(slice(1, None))
        labels = wanted.pop(0)
    elif table.indexed:
        labels = 0
    elif len(wanted) > 1 and all(cells.is_text(str(cell)) for cell in whole.cells[:, wanted[0]]):
        labels = wanted.pop(0)
    else:
        labels = None
    return Matrix(
        table.name,
        finite_cells(table, whole, wanted, None, "Write each entry like 0, 0.25 or 1/3."),
        () if labels is None else _texts(whole.cells[:, labels]),
        tuple(header[column].strip() for column in wanted) if header else (),
    )


def parse_list(text: str) -> Floats | None:
    """The numbers of a comma-separated list, or None if it is anything else."""
    values = np.array([cells.number(item) for item in _decimals(text).split(",")])
    return values if np.isfinite(values).all() else None


def _decimals(text: str) -> str:
    return _FRACTION.sub(lambda match: repr(int(match[1]) / int(match[2])), text)


def _texts(line: Array) -> tuple[str, ...]:
    return tuple(cells.text(cell).strip() for cell in line)


def _is_numbered(grid: Array) -> bool:
    """Whether the same numbers run along the top and down the side, from a corner that is none."""
    top, side = _texts(grid[0]), _texts(grid[:, 0])
    return len(top) > 1 and top[1:] == side[1:] and not np.isfinite(cells.number(top[0]))
