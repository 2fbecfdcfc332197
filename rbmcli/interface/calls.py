"""What happens around every public function: its keywords are checked and its threads set."""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

import click
import numpy as np
import scipy.linalg  # noqa: F401 (it has a BLAS of its own, which is limited only once loaded)
from threadpoolctl import ThreadpoolController

from rbmcli.cli import main
from rbmcli.core.errors import RbmError
from rbmcli.core.workers import thread_count, use_threads
from rbmcli.interface.model import contents
from rbmcli.interface.values import Reading

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# These hold data, which is checked as it is read.
_DATA = {"valid", "labels", "valid_labels", "weights", "start", "given", "thresholds"}
_libraries = ThreadpoolController()


def like_command(
    *programs: str, name: str | None = None
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Hold a function to the options of the command of its name, in one of `programs`."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        signature = inspect.signature(function)

        @functools.wraps(function)
        def call(*args: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            program = _program(function, programs, signature.bind(*args, **keywords).arguments)
            group = getattr(main, program)
            command = group.get_command(click.Context(group), name or function.__name__)
            for key, value in keywords.items():
                if _is_chosen(function, signature, key, value):
                    keywords[key] = _checked(command, program, key, value)
            with _usage_errors(), _threads(keywords.get("threads")):
                return function(*args, **keywords)

        return call

    return decorate


def _program(function: Any, programs: tuple[str, ...], arguments: Mapping[str, Any]) -> str:
    if "model" not in arguments:
        return programs[0]
    kind = contents(arguments["model"]).kind
    program = "hopfield" if kind == "hopfield" else "rbm"
    if program not in programs:
        raise RbmError(f"{function.__name__} is for {programs[0]} models, and this one is {kind}.")
    return program


def _is_chosen(function: Any, signature: inspect.Signature, key: str, value: Any) -> bool:
    """Whether a keyword is an option, and is not merely left open with None."""
    if parameter := signature.parameters.get(key):
        is_open = value is None and parameter.default is None
        return parameter.kind == parameter.KEYWORD_ONLY and not is_open
    if key not in Reading.__annotations__:
        raise TypeError(f"{function.__name__}() got an unexpected keyword argument {key!r}")
    return value is not None or key == "encoding"


def _checked(command: click.Command, program: str, key: str, value: Any) -> Any:
    option = next((option for option in command.params if option.name == key), None)
    if option is None:
        raise RbmError(f"{key} does not apply to {program} models. Leave it out.")
    if key in _DATA:
        return value
    try:
        value = option.type.convert(_as_typed(key, value), option, None)
        if option.callback and option.expose_value:
            return option.callback(click.Context(command), option, value)
    except click.BadParameter as error:
        raise RbmError(f"{key}: {error.message}") from None
    return value


def _as_typed(key: str, value: Any) -> str:
    """Going through text refuses 2.5 for a count, which int() would round."""
    if isinstance(value, Sequence | np.ndarray) and not isinstance(value, str):
        return ("x" if key == "shape" else ",").join(map(str, np.ravel(value)))
    return str(value)


@contextmanager
def _usage_errors() -> Iterator[None]:
    try:
        yield
    except click.UsageError as error:
        raise RbmError(error.message) from None


@contextmanager
def _threads(count: Any) -> Iterator[None]:
    """BLAS threads would fight the kernels for cores, and change how results round."""
    before = thread_count()
    use_threads(count)
    try:
        with _libraries.limit(limits=1, user_api="blas"):
            yield
    finally:
        use_threads(before)
