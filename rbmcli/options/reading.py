"""How data is read."""

from rbmcli.options.option import Option
from rbmcli.options.values import BOOLEAN, CELL, CODEC, DATA, IMAGE_SHAPE, TEXT

READING = (
    COLUMNS := Option(
        "columns",
        TEXT,
        "Use only these: names, numbers from 1, or ranges.",
        unset="all",
        metavar="LIST",
    ),
    Option("ignore", TEXT, "Leave these columns out.", metavar="LIST"),
    MISSING := Option(
        "missing", CELL, "Another value that means unknown.", unset="only empty, ?, NA and the like"
    ),
    Option(
        "header",
        BOOLEAN,
        "Whether a text table's first line names the columns.",
        unset="by content",
    ),
    ENCODING := Option("encoding", CODEC, "Encoding of text input.", "utf-8-sig"),
    SHAPE := Option("shape", IMAGE_SHAPE, "Rows are such images.", unset="the data's own"),
    Option("format", TEXT, "Input format.", unset="by content", metavar="FORMAT"),
)
KEEP = Option("keep", TEXT, "Append these columns to each result.", metavar="LIST")
LABELS = Option(
    "labels", DATA, "Each row's class: a column, FILE or FILE:NAME.", metavar="COLUMN|FILE"
)
