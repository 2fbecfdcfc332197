"""The types of options' values: how each is read from text, and its limits."""

import codecs
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rbmcli.core.errors import RbmError


class UsageError(RbmError):
    """Options that are wrong in themselves or together. A command exits with status 2."""


@dataclass(frozen=True, eq=False)
class ValueType:
    parse: Callable[[str], Any]
    annotation: Any  # of a keyword
    metavar: str = "TEXT"
    limits: str = ""
    choices: tuple[str, ...] = ()


def integer(least: int, most: int | None = None) -> ValueType:
    return _bounded(int, "integer range", "N", least, most)


def number(least: float, most: float | None = None, ends: str = "[]") -> ValueType:
    """`ends` are an interval's brackets: a round one leaves its limit out."""
    return _bounded(float, "number", "NUMBER", least, most, ends)


def _bounded(
    kind: type, noun: str, metavar: str, least: float, most: float | None, ends: str = "[]"
) -> ValueType:
    low, high = ("=" if end in "[]" else "" for end in ends)
    limits = f"x>{low}{least}" if most is None else f"{least}<{low}x<{high}{most}"

    def parse(text: str) -> Any:
        try:
            value = kind(text)
        except ValueError:
            raise UsageError(f"{text!r} is not a valid {noun}.") from None
        outside = value < least or (most is not None and value > most)
        if outside or (value == least and not low) or (value == most and not high):
            raise UsageError(f"{value} is not in the range {limits}.")
        return _finite(value, text)

    return ValueType(parse, kind, metavar, limits)


def _finite(value: float, text: str) -> float:
    if not abs(value) < math.inf:
        raise UsageError(f"{text} is not a finite number.")
    return value


def choice(*names: str) -> ValueType:
    def parse(text: str) -> str:
        if text not in names:
            raise UsageError(f"{text!r} is not one of {', '.join(map(repr, names))}.")
        return text

    return ValueType(parse, Literal[names], choices=names)


def list_of(item: ValueType) -> ValueType:
    annotation = item.annotation | Sequence[item.annotation]  # type: ignore[name-defined]
    return ValueType(lambda text: list(map(item.parse, text.split(","))), annotation, "LIST")


_TRUTHS = dict.fromkeys(("1", "on", "t", "true", "y", "yes"), True)
_TRUTHS |= dict.fromkeys(("", "0", "f", "false", "n", "no", "off"), False)


def _boolean(text: str) -> bool:
    if (truth := _TRUTHS.get(text.strip().lower())) is None:
        known = ", ".join(sorted(_TRUTHS))
        raise UsageError(f"{text!r} is not a valid boolean. Recognized values: {known}")
    return truth


def _shape(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([1-9]\d*)[xX×]([1-9]\d*)", text)):
        raise UsageError(f"{text!r} is not HEIGHTxWIDTH, such as 28x28.")
    return int(match[1]), int(match[2])


def _codec(name: str) -> str:
    try:
        codecs.lookup(name)
    except LookupError:
        raise UsageError(f"{name!r} is no known encoding. Try cp1252 or utf-16.") from None
    return name


def _assignment(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not equals:
        raise UsageError(f"{text!r} is not COLUMN=VALUE, such as label=7.")
    return column, value


def _number_or_file(text: str) -> float | str:
    try:
        return _finite(float(text), text)
    except ValueError:
        return text


def is_csv_name(name: str) -> bool:
    from pathlib import PurePath  # Help does not wait for it.

    return PurePath(name).suffix.lower() in ("", ".csv", ".txt")


def _csv_file(name: str) -> str:
    if not is_csv_name(name):
        raise UsageError(f"the table is written as CSV, so end {name} in .csv.")
    return name


COUNT = integer(1)
WHOLE = integer(0)
POSITIVE = number(0, ends="()")
NON_NEGATIVE = number(0)
FRACTION = number(0, 1)
BELOW_ONE = number(0, 1, "[)")
BOOLEAN = ValueType(_boolean, bool)
TEXT = ValueType(str, str)
CELL = ValueType(str, str | float, "VALUE")
CODEC = ValueType(_codec, str)
IMAGE_SHAPE = ValueType(_shape, tuple[int, int], "HxW")
FILE = ValueType(str, str, "FILE")
CSV_FILE = ValueType(_csv_file, str, "FILE")
# In Python these are not text: data may be an array, and the repeated flag is one mapping.
DATA = ValueType(str, Any, "DATA")
NUMBER_OR_DATA = ValueType(_number_or_file, Any, "NUMBER|FILE")
ASSIGNMENTS = ValueType(_assignment, Mapping[str, str | float], "COLUMN=VALUE")
