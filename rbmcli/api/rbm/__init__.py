"""What only `rbm` does."""
