"""Which columns of a table are modelled, and which are kept beside the results."""

import logging
import re
from collections import Counter
from collections.abc import Sequence

from rbmcli.core.errors import RbmError
from rbmcli.data import cells
from rbmcli.data.coding import Coding
from rbmcli.data.table import Chunk, ReadOptions, Table, listed, quoted

log = logging.getLogger(__name__)

ROW_NAME = "name"  # what --keep calls the name of a glyph or a sequence


def named(table: Table, text: str | None, option: str) -> list[int]:
    """The columns, from 0, that an option lists by name, number from 1, or range."""
    if text is None:
        return []
    items = [text] if text in (table.header or ()) else text.split(",")
    found = (column for item in items for column in _resolve(table, item.strip(), option))
    return list(dict.fromkeys(found))


def _resolve(table: Table, item: str, option: str) -> list[int]:
    if match := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", item):
        first, last = int(match[1]), int(match[2] or match[1])
        if 1 <= first <= last <= table.width:
            return list(range(first - 1, last))
    header = list(enumerate(table.header or ()))
    exact = [column for column, name in header if name == item]
    if found := exact or [column for column, name in header if name.lower() == item.lower()]:
        return found
    names = f", or names: {listed(table.header)}" if table.header else " (it has no header)"
    raise RbmError(
        f"{option}: {table.name} has no column {quoted(item)}. "
        f"Give numbers from 1 to {table.width}{names}."
    )


def kept(table: Table, options: ReadOptions) -> list[int]:
    if (table.glyphs or table.alphabet) and options.keep == ROW_NAME:
        return []
    return named(table, options.keep, "--keep")


def label_column(table: Table, options: ReadOptions) -> int | None:
    """The column that --labels names, unless it names a file."""
    if not isinstance(text := options.labels, str):
        return None
    is_column = text in (table.header or ()) or text.isdecimal()
    if not is_column and table.label_file_exists:
        return None
    try:
        found = named(table, text, "--labels")
    except RbmError as error:
        raise RbmError(f"{error}\nOr give a file of labels, as FILE or FILE:NAME.") from None
    if len(found) != 1:
        raise RbmError(f"--labels: {quoted(text)} is {len(found)} columns. Give one.")
    return found[0]


def matched_label(table: Table, options: ReadOptions, coding: Coding) -> int | None:
    """The table's column for a model's label, if it has one."""
    if options.labels is not None or not (label := coding.label):
        return label_column(table, options)
    offered = _without(_offered(table, options), list(table.margins))
    if table.header and (label.name in table.header or coding.names):
        found = [column for column in offered if table.header[column] == label.name]
        return found[-1] if len(found) > (coding.names or ()).count(label.name) else None
    if table.width == coding.width and label.column in offered:
        return label.column
    usable = _without(offered, kept(table, options))
    is_extra = len(usable) == len(coding.columns) + 1 and table.width != coding.width
    return usable[-1] if is_extra else None


def kept_cells(chunk: Chunk, options: ReadOptions, at: list[int]) -> list[tuple[str, ...]] | None:
    """Each row's cells in the columns that `kept` gave, or else its name."""
    if options.keep is None:
        return None
    if not at:
        return [(name,) for name in chunk.names or [""] * len(chunk.cells)]
    return [tuple(map(cells.text, row)) for row in chunk.cells[:, at]]


def chosen(table: Table, options: ReadOptions, label: int | None = None) -> list[int]:
    """The columns to model when there is no model yet."""
    columns = _without(_offered(table, options), [*kept(table, options), *table.margins, label])
    if not columns:
        raise RbmError(f"{table.name} has no columns left. Check --columns, --ignore and --keep.")
    return columns


def matched(
    table: Table, options: ReadOptions, coding: Coding, label: int | None = None
) -> list[int]:
    """The table's column for each of a model's columns but the label, which is at `label`."""
    offered, count = _without(_offered(table, options), [label]), len(coding.columns)
    if table.header and coding.names:
        names = [table.header[column] for column in offered]
        # With --columns, columns that share no name with the model's stand in for them.
        if options.columns is None or set(names) & set(coding.names):
            return _by_name(table, dict(zip(offered, names, strict=True)), coding.names)
    trimmed = _without(offered, list(table.margins))
    for columns in (_without(trimmed, kept(table, options)), trimmed, offered):
        if len(columns) == count:
            if label is not None and options.labels is None:
                _note_last_label(table, coding)
            return columns
    if coding.width in (table.width, len(trimmed)) and options.columns is None:
        original = range(table.width) if table.width == coding.width else trimmed
        if set(columns := [original[column] for column in coding.columns]) <= set(offered):
            _note_layout(table, _without(list(original), [label]), columns)
            return columns
    also = f" (or the original {coding.width})" if coding.width != count else ""
    raise RbmError(
        f"{table.name} has {len(trimmed)} columns, but the model takes {count}{also}. "
        "Check the file, or choose columns with --columns or --ignore."
    )


def _note_layout(table: Table, original: Sequence[int], columns: list[int]) -> None:
    """Rows written with --keep can have the original width too, but their extra cells come last."""
    left_out = [str(column + 1) for column in _without(list(original), columns)]
    if left_out and table.header is None and columns != list(original[: len(columns)]):
        log.info(
            "%s is read like the model's own data, without column %s. "
            "If --keep wrote it, name its last columns with --keep or --ignore.",
            table.name,
            listed(left_out),
        )


def _note_last_label(table: Table, coding: Coding) -> None:
    """The model's own data, less its label, can be as wide as its columns and a label."""
    if table.header is None and table.width == coding.width - 1 == len(coding.columns) + 1:
        log.info(
            "%s: the last column is read as the label. If it is not, --ignore the extra column.",
            table.name,
        )


def _by_name(table: Table, offered: dict[int, str], wanted: tuple[str, ...]) -> list[int]:
    if tuple(offered.values()) == wanted:
        return list(offered)
    present, needed = Counter(offered.values()), Counter(wanted)
    if absent := [name for name in needed if name not in present]:
        raise RbmError(
            f"{table.name} lacks the model's column {listed(absent, 5)}. "
            "Correct the header, or remove it to match columns by position."
        )
    if repeated := [name for name in needed if present[name] > 1 or needed[name] > 1]:
        if tuple(name for name in offered.values() if name in needed) == wanted:
            return [column for column, name in offered.items() if name in needed]
        raise RbmError(
            f"{table.name}: more than one column is called {quoted(repeated[0])}. "
            "Choose by number with --columns."
        )
    position = {name: column for column, name in offered.items()}
    return [position[name] for name in wanted]


def _offered(table: Table, options: ReadOptions) -> list[int]:
    every = list(range(int(table.indexed), table.width))
    columns = named(table, options.columns, "--columns") or every
    return _without(columns, named(table, options.ignore, "--ignore"))


def _without(columns: list[int], unwanted: Sequence[int | None]) -> list[int]:
    dropped = set(unwanted)
    return [column for column in columns if column not in dropped]
