"""Every option, declared once. A declaration gives the flag, the keyword and their checks.

Help is made from this package, so it imports neither NumPy nor Click, and choices are literal.
"""

from rbmcli.options.option import Option, check_rules, flag, gather
from rbmcli.options.values import UsageError

__all__ = ["Option", "UsageError", "check_rules", "flag", "gather"]
