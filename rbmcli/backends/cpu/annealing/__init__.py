"""Simulated annealing of a network of spins."""
