"""Fitting an RBM to data."""
