"""The types of column. A block is a run of `count` modelled columns that are coded alike."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

Levels = tuple[int, int]

BITS: Levels = (0, 1)
SPINS: Levels = (-1, 1)
PIXELS: Levels = (0, 255)
SPELLINGS = (BITS, SPINS, PIXELS)


@dataclass(frozen=True)
class Block:
    count: int
    type: ClassVar[str]

    @property
    def width(self) -> int:
        """Units in a column."""
        return 1

    @property
    def units(self) -> int:
        return self.count * self.width

    def to_json(self) -> dict[str, Any]:
        return {"type": self.type, **asdict(self)}


@dataclass(frozen=True)
class Bits(Block):
    """Units of 0 and 1, which were spelt as `levels`."""

    levels: Levels = BITS
    type = "binary"


@dataclass(frozen=True)
class Spins(Block):
    """Units of −1 and +1, which were spelt as `levels`."""

    levels: Levels = SPINS
    type = "spin"


@dataclass(frozen=True)
class Greys(Block):
    """Binary units whose cells run from 0 to `top`.

    A cell gives the probability cell / top or, with a `threshold`, 1 if it is above that.
    """

    top: float = 255
    threshold: float | None = None
    type = "grey"


@dataclass(frozen=True)
class Categories(Block):
    """A unit for each category of each column, in this order, of which one is 1."""

    categories: tuple[str, ...]
    type = "categorical"

    @property
    def width(self) -> int:
        return len(self.categories)


@dataclass(frozen=True)
class Numbers(Block):
    """Gaussian units of (cell − mean) / scale."""

    means: tuple[float, ...]
    scales: tuple[float, ...]
    type = "gaussian"


BLOCK_TYPES: dict[str, type[Block]] = {
    kind.type: kind for kind in (Bits, Spins, Greys, Categories, Numbers)
}


def block_from_json(type: str, **fields: Any) -> Block:
    frozen: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in fields.items()}
    return BLOCK_TYPES[type](**frozen)
