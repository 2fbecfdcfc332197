"""Networks of pairwise weights: their samples, partition function and lowest states."""
