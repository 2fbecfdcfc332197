"""Rows as sequences of discrete sites."""
