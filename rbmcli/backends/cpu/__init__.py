"""Numba kernels, and the code that lays out their arrays.

The names in __init__.pyi are all that the rest of the package may use. They take and give plain
arrays, and each loads on first use, since importing Numba takes most of a second.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
