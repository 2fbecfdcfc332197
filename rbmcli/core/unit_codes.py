"""The numbers by which kernels know the types of visible unit."""

BINARY = 0
