"""The numbers by which kernels know the types of visible unit."""

BINARY, SPIN, CATEGORICAL, GAUSSIAN = range(4)
