"""Holding back Ctrl-C and SIGTERM until a step of work is whole."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from rbmcli.core.errors import Terminated
from rbmcli.core.group import group

_EXCEPTIONS = {signal.SIGINT: KeyboardInterrupt, signal.SIGTERM: Terminated}


class Interrupts:
    """While entered, both signals raise at once, except inside `held`.

    In a group they wait for the end of the next `held`, so that all members stop together.
    """

    def __init__(self) -> None:
        self._holding = False
        self._pending: type[KeyboardInterrupt] | None = None
        self._previous: dict[signal.Signals, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._previous = {number: signal.signal(number, self._handle) for number in _EXCEPTIONS}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    @contextmanager
    def held(self) -> Iterator[None]:
        self._holding = True
        try:
            yield
        finally:
            self._holding = False
        if pending := next(filter(None, group().gather(self._pending)), None):
            self._pending = None
            raise pending

    def _handle(self, number: int, _frame: object) -> None:
        exception = _EXCEPTIONS[signal.Signals(number)]
        if not self._holding and group().size == 1:
            raise exception
        self._pending = exception
