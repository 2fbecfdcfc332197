"""The one training loop, and what fits an RBM in it: batches, trainers, defaults, validation."""
