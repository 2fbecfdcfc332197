"""The error that users see."""


class RbmError(Exception):
    """Bad input or failed work. The message names the cause and the remedy, in a line or two."""


class Terminated(KeyboardInterrupt):
    """SIGTERM, which is treated as Ctrl-C is."""
