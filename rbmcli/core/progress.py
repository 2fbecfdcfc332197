"""Long computations report their progress here; whoever owns the terminal decides what to show."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from rbmcli.core.group import group


class Task:
    """What a display gives: the part of tqdm's interface that is used. This one shows nothing."""

    def update(self, n: float, /) -> None:
        pass

    def set_postfix_str(self, text: str, /) -> None:
        pass


Display = Callable[[str, float | None, str], AbstractContextManager[Task]]
_display: Display | None = None


def show_progress(display: Display | None) -> None:
    global _display
    _display = display


@contextmanager
def task(name: str, total: float | None, unit: str) -> Iterator[Task]:
    """Track `total` units of work, or an unknown amount."""
    if _display is None or not group().is_root:
        yield Task()
    else:
        with _display(name, total, unit) as shown:
            yield shown
