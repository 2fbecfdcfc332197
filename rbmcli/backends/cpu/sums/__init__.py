"""Exact sums in float64: over states, over changes to a row, and over pairs of rows."""
