"""The inverse Ising problem: weights and thresholds from rows of data."""
