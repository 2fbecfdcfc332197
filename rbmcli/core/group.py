"""The processes that work together: this one alone, unless `use_group` says otherwise.

Every member must call `gather`, `broadcast` and `add_up` at the same points.
"""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar, cast

if TYPE_CHECKING:  # Options import this module, and help must not wait for NumPy.
    from rbmcli.core.arrays import Floats

Value = TypeVar("Value")


class Group:
    rank = 0
    size = 1
    # Members on one machine share its cores.
    cores_each = sys.maxsize

    @property
    def is_root(self) -> bool:
        return self.rank == 0

    def gather(self, value: Value) -> list[Value]:
        """Every member's value, in order of rank."""
        return [value]

    def broadcast(self, value: Value) -> Value:
        """The root's value."""
        return value

    def add_up(self, array: "Floats") -> None:
        """Replace each member's array by the sum of them all."""

    def abort(self, status: int) -> None:
        """End the other members, which may be waiting for this one."""

    def on_root(self, action: Callable[[], Value]) -> Value:
        """Do something once, as a single process, and give every member the result."""
        use_group(Group())
        try:
            result = action() if self.is_root else None
        finally:
            use_group(self)
        return cast(Value, self.broadcast(result))

    def shard(self, numbers: range, grain: int = 1) -> range:
        """This member's part, in whole grains. Earlier members get theirs first."""
        grains = -(-len(numbers) // grain)
        start, stop = (-(-grains * rank // self.size) for rank in (self.rank, self.rank + 1))
        return numbers[start * grain : stop * grain]


_group = Group()


def group() -> Group:
    return _group


def use_group(members: Group) -> None:
    global _group
    _group = members
