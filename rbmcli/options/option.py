"""The declaration of an option, and the rules between options."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeVar

from rbmcli.options.values import BOOLEAN, UsageError, ValueType

Gathered = TypeVar("Gathered")

_IRREGULAR_FLAGS = {"as_json": "--json", "count": "-n", "format": "--from"}


def flag(keyword: str) -> str:
    return _IRREGULAR_FLAGS.get(keyword, "--" + keyword.replace("_", "-"))


@dataclass(frozen=True, eq=False)
class Option:
    """As text it is its flag, for messages."""

    keyword: str
    type: ValueType
    help: str
    default: Any = None
    _: KW_ONLY
    unset: str = "none"  # for help: what happens without the option, if no constant says it
    deferred: bool = False  # None unless given, so that whoever applies `default` can tell
    required: bool = False
    metavar: str = ""
    short: str = ""
    # Other flags, as they are typed: "--sparsity", or "--sampler metropolis".
    needs: tuple[str, ...] = ()
    excludes: str = ""

    def __str__(self) -> str:
        return flag(self.keyword)

    @property
    def initial(self) -> Any:
        """Its value when it is not given."""
        return None if self.deferred else self.default


def switch(keyword: str, help: str, **details: Any) -> Option:
    return Option(keyword, BOOLEAN, help, False, **details)


def check_rules(options: Sequence[Option], given: Mapping[str, Any]) -> None:
    """`given` holds only what the user set, by keyword."""
    typed = {flag(keyword) for keyword in given}
    typed |= {f"{flag(key)} {value}" for key, value in given.items() if isinstance(value, str)}
    for option in (option for option in options if option.keyword in given):
        if option.excludes in typed:
            raise UsageError(f"Give {option} or {option.excludes}, not both.")
        if not typed.issuperset(option.needs):
            raise UsageError(f"{option} needs {' and '.join(option.needs)}.")


def gather(kind: type[Gathered], values: Mapping[str, Any], **more: Any) -> Gathered:
    """A dataclass, from those of the values that are named as its fields are."""
    names = vars(kind)["__dataclass_fields__"]
    return kind(**{key: value for key, value in values.items() if key in names} | more)
