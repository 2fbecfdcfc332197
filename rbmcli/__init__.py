"""Restricted Boltzmann machines and Hopfield networks on a CPU.

Only the names in `__all__` are public. The modules below may change in any release.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
