"""What the help, the suggestions and shell completion add to Click's own."""

import inspect
import re
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


class _FileName(click.types.StringParamType):
    """Text that the shell completes as a path. It may also be `-`, or FILE:NAME."""

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        return [CompletionItem(incomplete, type="file")]


def polished(command: click.Command) -> click.Command:
    """The command, with examples that are never wrapped, and file names that complete."""
    # Click leaves a paragraph that begins with a backspace as it is.
    command.help = inspect.cleandoc(command.help or "").replace("\n\nExample:", "\n\n\b\nExample:")
    for param in command.params:
        if param.type is click.STRING and _names_a_file(param):
            param.type = _FileName()
        elif isinstance(param, click.Option) and isinstance(param.type, click.IntRange):
            param.metavar = param.metavar or "N"
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            polished(subcommand)
    return command


def _names_a_file(param: click.Parameter) -> bool:
    return isinstance(param, click.Argument) or bool(
        re.search("FILE|DATA|MODEL|PATTERNS|PROBES", param.metavar or "")
    )


def suggestion(name: str, program: str, commands: Mapping[str, Collection[str]]) -> str:
    """What was probably meant by a name that is not among `commands[program]`."""
    from difflib import get_close_matches

    if name in ("help", "version"):
        return f"Did you mean '{program} --{name}'?"
    for other, names in commands.items():
        if name in names:
            return f"Did you mean '{other} {name}'?"
    if close := get_close_matches(name.lower(), commands[program], n=1):
        return f"Did you mean '{program} {close[0]}'?"
    return f"'{program} --help' lists them."
