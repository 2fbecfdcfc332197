"""Print the command reference, made from each command's --help."""

from collections.abc import Iterator

import click

from rbmcli.cli.main import SETTINGS, hopfield, rbm

INTRODUCTION = """\
# Command reference

`make reference` writes this page from `--help`. [Using the commands](usage.md) has the rules that
they share.
"""
WIDTH = 110


def section(context: click.Context) -> str:
    level = "###" if context.parent else "##"
    return f"{level} {context.command_path}\n\n```text\n{context.get_help()}\n```\n"


def sections(context: click.Context) -> Iterator[str]:
    """The help of a command, then that of all the commands below it."""
    yield section(context)
    if isinstance(group := context.command, click.Group):
        names = group.list_commands(context)
        anchor = context.command_path.replace(" ", "-")
        yield " · ".join(f"[{name}](#{anchor}-{name})" for name in names) + "\n"
        for name in names:
            yield from sections(click.Context(group.get_command(context, name), context, name))


def reference() -> Iterator[str]:
    yield INTRODUCTION
    for program in (rbm, hopfield):
        top = click.Context(program, info_name=program.name, terminal_width=WIDTH, **SETTINGS)
        yield from sections(top)


if __name__ == "__main__":
    click.echo("\n".join(reference()).encode(), nl=False)
