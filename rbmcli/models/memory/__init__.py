"""Associative memories: learning rules, recall and capacity."""
