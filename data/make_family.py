"""Write family.fasta beside this script: a synthetic protein family with known couplings."""

from pathlib import Path

import numpy as np

AMINO_ACIDS = list("ACDEFGHIKLMNPQRSTVWY")
FOUNDERS, COPIES, SITES = 450, 50, 20
# Each pair of sites, counted from 1, mostly holds one of these pairs of letters.
PAIRS = {(2, 17): ["KE", "EK", "RD"], (5, 12): ["CC", "AV", "ST"], (8, 19): ["FG", "GF", "LL"]}
NOISE = 0.03


def founders(rng: np.random.Generator) -> np.ndarray:
    """Other sites are independent, and each favours a few letters."""
    profiles = rng.dirichlet(np.full(len(AMINO_ACIDS), 0.12), SITES)
    rows = np.column_stack([rng.choice(AMINO_ACIDS, FOUNDERS, p=p) for p in profiles])
    for (i, j), pairs in PAIRS.items():
        rows[:, [i - 1, j - 1]] = [list(pair) for pair in rng.choice(pairs, FOUNDERS)]
    return rows


def main() -> None:
    rng = np.random.default_rng(0)
    rows = founders(rng)
    rows = np.vstack([rows, rows[[0] * COPIES]])  # One sequence is over-represented.
    rows = np.where(rng.random(rows.shape) < NOISE, rng.choice(AMINO_ACIDS, rows.shape), rows)
    rows[rng.random(len(rows)) < 0.1, :1] = "-"
    records = (f">synthetic_{n}\n{''.join(row)}\n" for n, row in enumerate(rows, 1))
    Path(__file__).with_name("family.fasta").write_text("".join(records))


if __name__ == "__main__":
    main()
