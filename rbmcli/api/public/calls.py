"""Keywords from declared options: their signature, their checks, and the threads of a call."""

import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from inspect import Parameter, Signature, signature
from numbers import Real
from typing import Any, TypedDict, Unpack

import numpy as np
import scipy.linalg  # noqa: F401 (it has a BLAS of its own, which is limited only once loaded)
from threadpoolctl import ThreadpoolController

from rbmcli.api.public.arrays import Data, source
from rbmcli.api.public.model import contents
from rbmcli.core.errors import RbmError
from rbmcli.core.workers import thread_count, use_threads
from rbmcli.data import cells
from rbmcli.options import Option, UsageError, check_rules
from rbmcli.options.reading import READING
from rbmcli.options.values import ASSIGNMENTS, DATA, IMAGE_SHAPE, NUMBER_OR_DATA

Function = Callable[..., Any]
_libraries = ThreadpoolController()


def _annotation(option: Option) -> Any:
    annotation = Data if option.type in (DATA, NUMBER_OR_DATA) else option.type.annotation
    return annotation | None if option.initial is None else annotation


Reading = TypedDict("Reading", {o.keyword: _annotation(o) for o in READING}, total=False)  # type: ignore[misc]


def public(
    *keywords: Option, program: str | None = None, **only: Sequence[Option]
) -> Callable[[Function], Function]:
    """Give a function these keywords, and READING if it takes `data`. It gets all their values.

    A model must be one of `program`'s. `only` names, for each program, the options that its
    models alone take, or take with limits of their own.
    """
    specific = {option.keyword for options in only.values() for option in options}

    def decorate(function: Function) -> Function:
        name, shown = function.__name__, _signature(signature(function), keywords)
        reading = READING if "data" in shown.parameters else ()
        declared = {option.keyword: option for option in (*keywords, *reading)}
        shared = [option for key, option in declared.items() if key not in specific]

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            bound = shown.bind(*args, **kwargs)
            own = _program(name, program, bound.arguments)
            options, given = {o.keyword: o for o in (*shared, *only.get(own, ()))}, {}
            for key, value in bound.kwargs.items():
                if key not in declared:
                    raise TypeError(f"{name}() got an unexpected keyword argument {key!r}")
                if value is None and declared[key].initial is None:
                    continue
                if key not in options:
                    raise RbmError(f"{key} does not apply to {own} models. Leave it out.")
                given[key] = _checked(options[key], value)
            check_rules(list(options.values()), given)
            values = {key: option.initial for key, option in options.items()} | given
            with _threads(values.pop("threads", None)):
                return function(*bound.args, **values)

        call.__signature__ = shown  # type: ignore[attr-defined]
        call.__annotations__ = {key: each.annotation for key, each in shown.parameters.items()}
        call.__annotations__["return"] = shown.return_annotation
        return call

    return decorate


def _signature(written: Signature, keywords: Sequence[Option]) -> Signature:
    parameters = [each for each in written.parameters.values() if each.kind != each.VAR_KEYWORD]
    parameters += [
        Parameter(o.keyword, Parameter.KEYWORD_ONLY, default=o.initial, annotation=_annotation(o))
        for o in keywords
    ]
    if "data" in written.parameters:
        parameters.append(Parameter("reading", Parameter.VAR_KEYWORD, annotation=Unpack[Reading]))
    return written.replace(parameters=parameters)


def _program(name: str, wanted: str | None, arguments: Mapping[str, Any]) -> str:
    if "model" not in arguments:
        return ""
    model = contents(arguments["model"])
    if wanted not in (None, model.program):
        raise RbmError(f"{name} is for {wanted} models, and this one is {model.kind}.")
    return model.program


def _checked(option: Option, value: Any) -> Any:
    if option.type is NUMBER_OR_DATA and isinstance(value, Real):
        return float(value) if math.isfinite(value) else source([float(value)], option.keyword)
    if option.type in (DATA, NUMBER_OR_DATA):  # It is checked as it is read.
        return source(value, option.keyword)
    if option.type is ASSIGNMENTS:
        if not isinstance(value, Mapping):
            raise RbmError(f'{option.keyword} must map columns to values, as in {{"label": 7}}.')
        return [(str(column), cells.text(cell)) for column, cell in value.items()]
    if isinstance(value, Sequence | np.ndarray) and not isinstance(value, str):
        value = ("x" if option.type is IMAGE_SHAPE else ",").join(map(str, np.ravel(value)))
    try:
        # Going through text refuses 2.5 for a count, which int() would round.
        return option.type.parse(str(value))
    except UsageError as error:
        raise RbmError(f"{option.keyword}: {error}") from None


@contextmanager
def _threads(count: int | None) -> Iterator[None]:
    """BLAS threads would fight the kernels for cores, and change how results round."""
    before = thread_count()
    use_threads(count)
    try:
        with _libraries.limit(limits=1, user_api="blas"):
            yield
    finally:
        use_threads(before)
