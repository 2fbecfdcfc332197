"""What only `hopfield` does."""
