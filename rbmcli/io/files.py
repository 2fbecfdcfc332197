"""Opening inputs, and replacing outputs without ever leaving half a file."""

import glob
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import IO

import h5py

from rbmcli.core.errors import RbmError
from rbmcli.core.group import group
from rbmcli.data.spool import scratch_path, spooled

IMAGE_SUFFIXES = (
    ".png",
    ".jpg",
    ".jpeg",
    ".bmp",
    ".gif",
    ".tif",
    ".tiff",
    ".webp",
    ".pbm",
    ".pgm",
    ".ppm",
)


def display_name(source: str | Path) -> str:
    return "standard input" if str(source) == "-" else str(source)


def output_name(target: str | Path) -> str:
    return "standard output" if str(target) == "-" else str(target)


def split_array_name(source: str | Path) -> tuple[str, str | None]:
    """Split FILE:NAME. A file whose own name holds a colon wins."""
    path = text = str(source)
    while path != "-" and not os.path.lexists(path):
        if ":" not in path:
            return text, None
        path = path.rpartition(":")[0]
    return path, text[len(path) + 1 :] or None


@contextmanager
def os_errors(action: str, name: str) -> Iterator[None]:
    """Report an OS error as "Cannot ACTION NAME". A closed pipe is not an error of ours."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise RbmError(f"Cannot {action} {name}: {cause}.") from error


@contextmanager
def opened(source: str | Path) -> Iterator[IO[bytes]]:
    """The bytes of a path, or of standard input for "-"."""
    if str(source) == "-":
        yield sys.stdin.buffer
        return
    with os_errors("read", str(source)):
        stream = Path(source).open("rb")  # noqa: SIM115 (only the opening is a read error)
    with stream:
        yield stream


@contextmanager
def seekable(source: str | Path) -> Iterator[Path]:
    """A regular file with the contents of a path, "-" or a FIFO."""
    name = display_name(source)
    with opened(source) as stream, ExitStack() as stack:
        with os_errors("read", name):
            path = (
                Path(source) if is_regular(source) else stack.enter_context(spooled(stream, name))
            )
        yield path


def is_regular(source: str | Path) -> bool:
    return str(source) != "-" and Path(source).is_file()


def is_stream(target: str | Path) -> bool:
    """Whether this is "-", a device or a FIFO: something to write into, never to replace."""
    path = Path(target)
    return str(target) == "-" or (path.exists() and not path.is_file() and not path.is_dir())


@contextmanager
def writing(target: str | Path) -> Iterator[IO[bytes]]:
    """A stream that reaches a pipe at once, and a file only when complete."""
    target = _for_this_rank(target)
    with os_errors("write", output_name(target)):
        if is_stream(target):
            with (
                nullcontext(sys.stdout.buffer) if target == "-" else Path(target).open("wb") as out
            ):
                yield out
                out.flush()
        else:
            with replacing(target) as path, path.open("wb") as out:
                yield out


@contextmanager
def replacing(target: str | Path) -> Iterator[Path]:
    """A temporary path to write, which becomes the target if the block succeeds."""
    target = _for_this_rank(target)
    with os_errors("write", output_name(target)):
        if is_stream(target):
            with scratch_path() as path:
                yield path
                with path.open("rb") as finished, writing(str(target)) as out:
                    shutil.copyfileobj(finished, out)
        else:
            with _sibling(Path(os.path.realpath(target))) as path:
                yield path


def _for_this_rank(target: str | Path) -> str | Path:
    """Every member of a group runs the same command, and only the first one's output is kept."""
    return target if group().is_root else os.devnull


@contextmanager
def _sibling(target: Path) -> Iterator[Path]:
    path = target.with_name(_sibling_name(target.name[:60], secrets.token_hex(4)))
    path.touch(exist_ok=False)
    try:
        yield path
        with path.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, path)
        path.replace(target)
    finally:
        path.unlink(missing_ok=True)


@contextmanager
def locked(target: str | Path) -> Iterator[None]:
    """The system frees the lock when its holder dies, so a crash leaves nothing to undo."""
    from filelock import FileLock, Timeout  # slow to import, and few commands lock

    if is_stream(_for_this_rank(target)):
        yield
        return
    path = Path(f"{os.path.realpath(target)}.lock")
    lock = FileLock(path, timeout=0)
    with os_errors("lock", str(target)):
        try:
            lock.acquire()
        except Timeout:
            raise RbmError(
                f"Another run is writing {target}. Wait, or choose another -o."
            ) from None
    try:
        yield
    finally:
        path.unlink(missing_ok=True)
        lock.release()


def remove_leftovers(target: str) -> None:
    """Delete what killed writers left half written. Only the holder of the target's lock may."""
    path = Path(os.path.realpath(target))
    for leftover in path.parent.glob(_sibling_name(glob.escape(path.name[:60]), "[0-9a-f]" * 8)):
        leftover.unlink(missing_ok=True)


def _sibling_name(name: str, tag: str) -> str:
    return f".{name}.{tag}.tmp"


def check_output(target: str | Path, *, inputs: Iterable[str] = (), force: bool = False) -> None:
    """Refuse, before any work, an output that cannot be written or should not be replaced."""
    target = _for_this_rank(target)
    with os_errors("write", output_name(target)):
        if is_stream(target):
            return
        path = Path(os.path.realpath(target))
        _check_folder(path, str(target))
        if force or not path.exists():
            return
        if any(_is_same_file(path, source) for source in inputs):
            raise RbmError(f"{target} is also an input. Choose another -o, or pass --force.")
        if _is_model_file(path):
            raise RbmError(f"{target} already holds a model. Choose another -o, or pass --force.")


def _check_folder(path: Path, target: str) -> None:
    if path.is_dir() or target.endswith(os.sep):
        raise RbmError(f"Cannot write {target}: it is a folder. Give -o a file name.")
    if not path.parent.is_dir():
        raise RbmError(f"Cannot write {target}: the folder {path.parent} does not exist.")
    if not os.access(path.parent, os.W_OK | os.X_OK):
        raise RbmError(f"Cannot write {target}: the folder {path.parent} is not writable.")


def _is_same_file(path: Path, source: str) -> bool:
    file = split_array_name(source)[0]
    if file != "-" and Path(file).is_dir():  # a folder of images
        return path.suffix.lower() in IMAGE_SUFFIXES and path.parent.samefile(file)
    if file != "-":
        return Path(file).exists() and path.samefile(file)
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
    except (OSError, ValueError):  # standard input is closed, or is no file
        return False


def holds_model(file: h5py.File) -> bool:
    mark = file.attrs.get("format")
    return isinstance(mark, bytes | str) and mark in (b"rbmcli", "rbmcli")


def _is_model_file(path: Path) -> bool:
    try:
        with h5py.File(path, "r", locking=False) as file:
            return holds_model(file)
    except (OSError, KeyError, RuntimeError):
        return False


def attribute_text(item: h5py.HLObject, key: str) -> str:
    value = item.attrs.get(key, "")
    return value.decode() if isinstance(value, bytes) else str(value)
