"""Markov chains small enough to write down, and the audit of samplers by them."""
