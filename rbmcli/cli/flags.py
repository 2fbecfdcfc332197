"""Click's commands and parameters, made from declared options."""

import functools
import inspect
import re
import sys
from collections.abc import Callable
from typing import Any

import click
from click.core import ParameterSource

from rbmcli import api
from rbmcli.cli import terminal
from rbmcli.options import Option, UsageError, check_rules, output
from rbmcli.options.common import MPI, QUIET, THREADS
from rbmcli.options.values import ASSIGNMENTS, BOOLEAN

Body = Callable[..., Any]

# These configure the process, and a command never sees them.
_EFFECTS: dict[Option, Callable[[Any], object]] = {
    QUIET: terminal.configure,
    THREADS: lambda count: api.use_threads(count),
    MPI: lambda wanted: api.join_mpi() if wanted else None,
}


class _Parsed(click.ParamType[Any]):
    """A file's name is completed as a path, though it may also be `-`, or FILE:NAME."""

    name = "text"

    def __init__(self, parse: Callable[[str], Any] = str, is_file: bool = True) -> None:
        self._parse, self._is_file = parse, is_file

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(str(value))
        except UsageError as error:
            self.fail(str(error), param, ctx)

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> Any:
        return click.Path().shell_complete(ctx, param, incomplete) if self._is_file else []


class _Flag(click.Option):
    def __init__(self, option: Option) -> None:
        kind, name = option.type, str(option)
        unset = option.unset if option.default is None and not option.required else ""
        self._extra = {"range": kind.limits} if kind.limits else {}
        if option.deferred:
            unset = str(option.default).removesuffix(".0")
        details: dict[str, Any] = {"help": option.help + (f"  [default: {unset}]" if unset else "")}
        if kind is BOOLEAN:
            details |= {"is_flag": True, "default": option.default}
            name += f"/--no-{option.keyword}" if option.default is None else ""
        elif kind.choices:
            details["type"] = click.Choice(kind.choices)
        else:
            metavar = details["metavar"] = option.metavar or kind.metavar
            details["type"] = _Parsed(kind.parse, bool(re.search("FILE|DATA", metavar)))
        if option.initial is not None:
            details["default"] = option.initial
        if effect := _EFFECTS.get(option):
            details["callback"] = lambda _ctx, _param, value: effect(value)
        super().__init__(
            [*filter(None, [option.short]), name, option.keyword],
            required=option.required,
            multiple=kind is ASSIGNMENTS,
            expose_value=effect is None,
            is_eager=option is MPI,
            **details,
        )

    def get_help_extra(self, ctx: click.Context) -> Any:
        return {**super().get_help_extra(ctx), **self._extra}


_flag = functools.cache(_Flag)  # Commands share most of their flags.


def argument(name: str, **details: Any) -> click.Argument:
    return click.Argument([name], type=_Parsed(), **details)


def data(metavar: str = "DATA") -> click.Argument:
    """The main input: standard input by default, unless that is a terminal."""
    refusal = f"Name a file as {metavar}, or pipe it in."
    return argument("data", metavar=f"[{metavar}]", required=False, callback=piped(refusal, "-"))


def piped(refusal: str, standard_input: Any) -> Body:
    def resolve(ctx: click.Context, _param: click.Parameter, value: Any) -> Any:
        if value in (None, ()) and sys.stdin.isatty() and not ctx.resilient_parsing:
            raise click.UsageError(refusal, ctx)
        return standard_input if value in (None, ()) else value

    return resolve


# Beside the -m option, for a command whose main input is the model.
MODEL = argument("model_argument", metavar="[MODEL]", required=False)


def command(*declared: Option | click.Argument) -> Callable[[Body], click.Command]:
    """The body is given each value by its keyword, and `output.ROWS` as one `destination`."""
    options = [each for each in declared if isinstance(each, Option)]

    def decorate(body: Body) -> click.Command:
        def run(**values: Any) -> None:
            source = click.get_current_context().get_parameter_source
            given = {key: values[key] for key in values if source(key) != ParameterSource.DEFAULT}
            try:
                if model := next((each for each in options if each.keyword == "model"), None):
                    values["model"] = _model(values, model.default)
                check_rules(options, given)
                if output.TO in options:
                    chosen = (values.pop(option.keyword) for option in output.ROWS)
                    values["destination"] = api.Destination(*chosen)
                body(**values)
            except UsageError as error:
                raise click.UsageError(str(error)) from None

        params = (_flag(each) if isinstance(each, Option) else each for each in declared)
        name = body.__name__.rstrip("_")  # as in import_
        return click.Command(name, callback=run, params=[*params], help=_help(body))

    return decorate


def chart(default: str, *declared: Option | click.Argument) -> Callable[[Body], click.Command]:
    """A command whose body returns a figure."""
    make = command(*declared, *output.chart(default), QUIET)
    return lambda draw: make(functools.wraps(draw)(lambda **values: api.plot(draw, **values)))


def charts(*commands: click.Command) -> Callable[[Body], click.Group]:
    usage = "KIND [ARGS]..."
    return lambda body: click.Group("plot", commands, subcommand_metavar=usage, help=_help(body))


def _help(body: Body) -> str:
    """Examples are never wrapped: Click leaves a paragraph that begins with a backspace."""
    return inspect.cleandoc(body.__doc__ or "").replace("\n\nExample:", "\n\n\b\nExample:")


def _model(values: dict[str, Any], default: str) -> str:
    """The model to read: from -m, the argument if there is one, or the default."""
    named = values.pop("model_argument", None)
    if values["model"] and named:
        raise UsageError("Name the model once: as the argument or with -m.")
    if values["model"] == "-" == values.get("data"):
        raise UsageError("The model and the data cannot both be standard input.")
    return str(values["model"] or named or terminal.announce_default(default))
