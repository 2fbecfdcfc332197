"""The failures that a command turns into exit statuses. Help passes their handlers too."""

from rbmcli.core.errors import RbmError, Terminated

__all__ = ["RbmError", "Terminated"]
