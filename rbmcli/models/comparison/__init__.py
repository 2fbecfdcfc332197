"""Samples beside the data."""
