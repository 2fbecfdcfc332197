"""Write plants.csv beside this script: a synthetic table of mixed types, with gaps."""

import csv
from pathlib import Path

import numpy as np

ROWS, MISSING = 400, 0.08
HEADER = ["plant_id", "height_cm", "leaf_mm", "colour", "soil", "thorns", "species"]
COLOURS, SOILS = ["blue", "white", "yellow"], ["clay", "peat", "sand"]
# Mean height, mean leaf length, chances of each colour and each soil, and the chance of thorns.
SPECIES = {
    "alpine": (15, 20, [0.85, 0.1, 0.05], [0.1, 0.1, 0.8], 0.1),
    "hedge": (90, 40, [0.05, 0.85, 0.1], [0.8, 0.1, 0.1], 0.9),
    "marsh": (55, 85, [0.1, 0.05, 0.85], [0.15, 0.8, 0.05], 0.1),
}


def plant(number: int, rng: np.random.Generator) -> list[str]:
    species = rng.choice(list(SPECIES))
    height, leaf, colours, soils, thorns = SPECIES[species]
    vigour = rng.normal(1, 0.12)  # Tall plants have long leaves.
    cells = [
        *(f"{size * (vigour + rng.normal(0, 0.06)):.1f}" for size in (height, leaf)),
        rng.choice(COLOURS, p=colours),
        rng.choice(SOILS, p=soils),
        "yes" if rng.random() < thorns else "no",
        species,
    ]
    return [f"P{number:03}", *("" if rng.random() < MISSING else cell for cell in cells)]


def main() -> None:
    rng = np.random.default_rng(0)
    with Path(__file__).with_name("plants.csv").open("w", newline="") as file:
        rows = (plant(number, rng) for number in range(1, ROWS + 1))
        csv.writer(file, lineterminator="\n").writerows([HEADER, *rows])


if __name__ == "__main__":
    main()
