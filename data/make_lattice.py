"""Rebuild lattice.txt: a periodic triangular lattice, as a max-cut problem in Gset format."""

from pathlib import Path

SIDE = 6


def node(row: int, column: int) -> int:
    return row % SIDE * SIDE + column % SIDE + 1


edges = [
    f"{node(row, column)} {node(row + down, column + right)} 1\n"
    for row in range(SIDE)
    for column in range(SIDE)
    for down, right in [(0, 1), (1, 0), (1, 1)]
]
Path(__file__).with_name("lattice.txt").write_text(f"{SIDE**2} {len(edges)}\n" + "".join(edges))
