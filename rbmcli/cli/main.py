"""The `rbm` and `hopfield` commands: their help, and how failures become exit statuses."""

import atexit
import gc
import importlib
import os
import sys
from functools import partial
from typing import Any

import click

from rbmcli import __version__, api
from rbmcli.cli.commands import HOPFIELD_COMMANDS, RBM_COMMANDS, Tasks


class Program(click.Group):
    """Loads its subcommands only when one is named, and ends every failure without a traceback."""

    def __init__(self, *args: Any, tasks: Tasks, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.tasks = tasks
        self.names = [name for task in tasks.values() for name in task]

    def list_commands(self, ctx: click.Context) -> list[str]:
        return self.names

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.names:
            return None
        module = vars(importlib.import_module(f"rbmcli.cli.{self.name}"))
        command: click.Command = module.get(cmd_name) or module[f"{cmd_name}_"]
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name not in self.names and not name.startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"No such command {name!r}. {self._suggestion(name)}")
        return super().resolve_command(ctx, args)

    def _suggestion(self, name: str) -> str:
        from difflib import get_close_matches  # Only a mistake needs it.

        if name in ("help", "version"):
            return f"Did you mean '{self.name} --{name}'?"
        for other in (rbm, hopfield):
            if name in other.names:
                return f"Did you mean '{other.name} {name}'?"
        if close := get_close_matches(name.lower(), self.names, n=1):
            return f"Did you mean '{self.name} {close[0]}'?"
        return f"'{self.name} --help' lists them."

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.names))
        for title, task in self.tasks.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), text) for name, text in task.items()])

    def invoke(self, ctx: click.Context) -> None:
        # BLAS threads would fight the kernels for cores, and change how results round.
        for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
            os.environ[variable] = "1"
        # On the way out, Python would spend a quarter of a second collecting Numba's objects.
        atexit.register(gc.freeze)
        try:
            self._invoke_with_statuses(ctx)
        except Exception as failure:
            if status := getattr(failure, "exit_code", 1):
                api.end_job(partial(_report, failure), status)
            raise

    def _invoke_with_statuses(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            _abandon_output()
            ctx.exit(141)
        except api.Terminated:
            ctx.exit(143)
        except KeyboardInterrupt:
            ctx.exit(130)
        except api.RbmError as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException("not enough memory. Use smaller sizes.") from error
        except OSError as error:
            _abandon_output()
            raise click.ClickException(str(error)) from error


def _report(failure: Exception) -> None:
    if isinstance(failure, click.ClickException):
        failure.show()
    elif not isinstance(failure, click.exceptions.Exit):
        sys.excepthook(type(failure), failure, failure.__traceback__)


def _abandon_output() -> None:
    """Stop Python from failing again when it flushes standard output on the way out."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


SETTINGS = {"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 100}
version_option = click.version_option(__version__, message="rbmcli %(version)s")


def _epilog(program: str) -> str:
    return (
        f"'{program} COMMAND --help' gives a command's options and an example.\n\n"
        "\b\nFor completion in bash (zsh_source for zsh):\n"
        f'  eval "$(_{program.upper()}_COMPLETE=bash_source {program})"'
    )


@click.group(cls=Program, tasks=RBM_COMMANDS, context_settings=SETTINGS, epilog=_epilog("rbm"))
@version_option
def rbm() -> None:
    """Train, sample and evaluate restricted Boltzmann machines.

    \b
    Example: rbm train data/digits.h5 && rbm sample -n 8 | rbm show
    """


@click.group(
    cls=Program, tasks=HOPFIELD_COMMANDS, context_settings=SETTINGS, epilog=_epilog("hopfield")
)
@version_option
def hopfield() -> None:
    """Store and recall patterns, fit Ising models and solve max-cut problems.

    \b
    Example: hopfield store data/letters.txt
             hopfield corrupt data/letters.txt --flip 0.15 | hopfield recall
    """
