"""Standard error: notes, warnings and progress bars."""

import os
import shlex
import sys
from contextlib import AbstractContextManager
from typing import Any

from rbmcli import api


def configure(quiet: bool) -> None:
    """Send the package's log and progress to standard error. Warnings survive --quiet."""
    import logging  # Help does not wait for it.

    on_terminal = sys.stderr.isatty()
    clear_bar = "\r\x1b[K" if on_terminal else ""

    class Notes(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            prefix = "Warning: " if record.levelno >= logging.WARNING else ""
            print(f"{clear_bar}{prefix}{record.getMessage()}", file=sys.stderr)

    logger = logging.getLogger("rbmcli")
    logger.handlers = [Notes()]
    logger.setLevel(logging.WARNING if quiet else logging.INFO)
    api.show_progress(_progress_bar if on_terminal and not quiet else None)


def _progress_bar(name: str, total: float | None, unit: str) -> AbstractContextManager[Any]:
    from tqdm import tqdm  # Only a terminal needs it.

    return tqdm(desc=name, total=total, unit=f" {unit}", unit_scale=True, leave=False, delay=0.5)


def announce_default(model: str) -> str:
    import logging  # Help does not wait for it.

    if sys.stderr.isatty():
        logging.getLogger(__name__).info("model %s", model)
    return model


def command_line() -> str:
    """What was typed, for a model's history."""
    program = os.path.basename(sys.argv[0])  # noqa: PTH119 (pathlib would slow help)
    # Under `python -m rbmcli`, the first argument names the program.
    return shlex.join(sys.argv[1:] if program == "__main__.py" else [program, *sys.argv[1:]])
