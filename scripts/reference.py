"""Print the command reference, made from each command's --help."""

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


def sections(program: click.Group) -> list[str]:
    top = click.Context(program, info_name=program.name, terminal_width=WIDTH, **SETTINGS)
    names = program.list_commands(top)
    links = " · ".join(f"[{name}](#{program.name}-{name})" for name in names)
    commands = (click.Context(program.get_command(top, name), top, name) for name in names)
    return [section(top), f"{links}\n", *map(section, commands)]


if __name__ == "__main__":
    click.echo("\n".join([INTRODUCTION, *sections(rbm), *sections(hopfield)]).encode(), nl=False)
