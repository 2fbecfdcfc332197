"""The one door for the commands and adapters. `public` opens it to Python's users.

A function takes options by their keywords, already checked. The names in __init__.pyi load on
first use, so that help loads none, and a command only what it needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
