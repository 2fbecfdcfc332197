"""Arguments and options that mean the same in every command."""

import codecs
import functools
import math
import re
import sys
from collections.abc import Callable
from typing import Any

import click

from rbmcli.cli import terminal

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


class FiniteRange(click.FloatRange):
    """Click's own range lets NaN and infinity through."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


COUNT = click.IntRange(min=1)
POSITIVE = FiniteRange(min=0, min_open=True)
NON_NEGATIVE = FiniteRange(min=0)
FRACTION = FiniteRange(min=0, max=1)


def combined(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _setting(*names: str, apply: Callable[[Any], None], **details: Any) -> Decorator:
    """An option that configures the process, and that the command itself never sees."""
    return click.option(
        *names, expose_value=False, callback=lambda _ctx, _param, value: apply(value), **details
    )


def _use_threads(count: int | None) -> None:
    from rbmcli.core.workers import use_threads

    use_threads(count)


quiet = _setting(
    "-q", "--quiet", apply=terminal.configure, is_flag=True, help="Show no notes or progress."
)
threads = _setting(
    "--threads", apply=_use_threads, type=COUNT, help="Threads to use.  [default: every core]"
)
seed = click.option(
    "--seed", type=click.IntRange(min=0), help="Fixes the result.  [default: drawn and reported]"
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
force = click.option("--force", is_flag=True, help="Allow replacing a model or an input file.")
_INPUTS = ("data", "model", "start")


def destination(command: Command) -> Command:
    """-o, --to, --force and --json, checked and gathered into `destination`.

    It goes below `model_input`, so that it sees which model is read.
    """

    @click.option(
        "-o",
        "--output",
        default="-",
        metavar="FILE",
        help="Where results go; - is standard output.",
    )
    @click.option(
        "--to",
        type=click.Choice(
            ["csv", "glyphs", "fasta", "images", "h5", "npy", "npz", "png", "svg", "pdf"]
        ),
        help="Output format.  [default: by suffix]",
    )
    @force
    @as_json
    @functools.wraps(command)
    def run(*, output: str, to: str | None, force: bool, as_json: bool, **rest: Any) -> Any:
        from rbmcli.api.destination import Destination

        # With --diagnose, --json may be meant for the report alone.
        if as_json and (output != "-" or to) and not rest.get("diagnose"):
            raise click.UsageError("--json prints to standard output. Drop -o and --to.")
        if rest.get("trace") == output:
            raise click.UsageError("--trace and -o name the same output.")
        inputs = list(filter(None, map(rest.get, _INPUTS)))
        chosen = Destination(output, to, as_json)
        chosen.check(inputs, force)
        if trace := rest.get("trace"):
            Destination(trace, "h5").check(inputs, force)
        return command(destination=chosen, **rest)

    return run


def model_output(default: str) -> Decorator:
    return combined(
        click.option("-o", "--output", default=default, metavar="FILE", help="The model to write."),
        force,
    )


def data_argument(metavar: str = "DATA") -> Decorator:
    """The main input, as `data`: standard input by default, unless that is a terminal."""

    def resolve(ctx: click.Context, _param: click.Parameter, value: str | None) -> str:
        if value is None and sys.stdin.isatty() and not ctx.resilient_parsing:
            raise click.UsageError(f"Name a file as {metavar}, or pipe it in.", ctx)
        return "-" if value is None else value

    return click.argument("data", metavar=f"[{metavar}]", required=False, callback=resolve)


def model_input(default: str, *, as_argument: bool = False) -> Decorator:
    """The model to read, as `model`: from -m, the argument if there is one, or the default."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(*, model: str | None, model_argument: str | None = None, **rest: Any) -> Any:
            if model and model_argument:
                raise click.UsageError("Name the model once: as the argument or with -m.")
            model = model or model_argument
            if model == "-" and rest.get("data") == "-":
                raise click.UsageError("The model and the data cannot both be standard input.")
            return command(model=model or terminal.announce_default(default), **rest)

        help_text = f"The model to read.  [default: {default}]"
        with_option = click.option("-m", "--model", metavar="FILE", help=help_text)(run)
        if as_argument:
            return click.argument("model_argument", metavar="[MODEL]", required=False)(with_option)
        return with_option

    return decorate


def _parse_shape(
    _ctx: click.Context, _param: click.Parameter, text: str | None
) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"([1-9]\d*)[xX×]([1-9]\d*)", text)):
        raise click.BadParameter(f"{text!r} is not HEIGHTxWIDTH, such as 28x28.")
    return int(match[1]), int(match[2])


def _check_encoding(_ctx: click.Context, _param: click.Parameter, name: str) -> str:
    try:
        codecs.lookup(name)
    except LookupError:
        raise click.BadParameter(f"{name!r} is no known encoding. Try cp1252 or utf-16.") from None
    return name


shape = click.option(
    "--shape",
    metavar="HxW",
    callback=_parse_shape,
    help="Rows are such images.  [default: the data's own]",
)
encoding = click.option(
    "--encoding", default="utf-8-sig", callback=_check_encoding, help="Encoding of text input."
)
_READING = {
    "columns": click.option(
        "--columns",
        metavar="LIST",
        help="Use only these: names, numbers from 1, or ranges.  [default: all]",
    ),
    "ignore": click.option(
        "--ignore", metavar="LIST", help="Leave these columns out.  [default: none]"
    ),
    "missing": click.option(
        "--missing",
        metavar="VALUE",
        help="Another value that means unknown.  [default: only empty, ?, NA and the like]",
    ),
    "header": click.option(
        "--header/--no-header",
        default=None,
        help="Whether a text table's first line names the columns.  [default: by content]",
    ),
    "encoding": encoding,
    "shape": shape,
    "format": click.option(
        "--from", "format", metavar="FORMAT", help="Input format.  [default: by content]"
    ),
}
_KEEP = click.option(
    "--keep", metavar="LIST", help="Append these columns to each result.  [default: none]"
)
_LABELS = click.option(
    "--labels",
    metavar="COLUMN|FILE",
    help="Each row's class: a column, FILE or FILE:NAME.  [default: none]",
)


def reading(*, keep: bool = False, labels: bool = False) -> Decorator:
    """The options of commands that read data, gathered into `reading`, a ReadOptions."""
    options = _READING | ({"keep": _KEEP} if keep else {}) | ({"labels": _LABELS} if labels else {})

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> Any:
            from rbmcli.io.reading import ReadOptions

            chosen = ReadOptions(**{name: values.pop(name) for name in options})
            return command(reading=chosen, **values)

        return combined(*options.values())(run)

    return decorate
