"""The `rbm` and `hopfield` commands: their subcommands, and how failures become exit statuses."""

import importlib
import os
import sys
from typing import Any

import click

from rbmcli import __version__
from rbmcli.core.errors import RbmError, Terminated

RBM_COMMANDS = {
    "train": "rbm.train:train",
    "sample": "rbm.sample:sample",
    "evaluate": "rbm.evaluate:evaluate",
    "score": "rbm.evaluate:score",
    "transform": "rbm.inference:transform",
    "impute": "rbm.inference:impute",
    "classify": "rbm.inference:classify",
    "mutate": "rbm.sequences:mutate",
    "couplings": "rbm.sequences:couplings",
    "convert": "rbm.convert:convert",
    "compare": "rbm.compare:compare",
    "markov": "rbm.markov:markov",
    "audit": "rbm.audit:audit",
    "import": "rbm.models:import_",
    "info": "rbm.models:info",
    "show": "show:show",
}
HOPFIELD_COMMANDS = {
    "store": "hopfield.store:store",
    "recall": "hopfield.recall:recall",
    "corrupt": "hopfield.corrupt:corrupt",
    "energy": "hopfield.energy:energy",
    "capacity": "hopfield.capacity:capacity",
    "fit": "hopfield.fit:fit",
    "sample": "hopfield.sample:sample",
    "evaluate": "hopfield.sample:evaluate",
    "audit": "hopfield.sample:audit",
    "anneal": "hopfield.anneal:anneal",
    "import": "hopfield.problems:import_",
    "export": "hopfield.problems:export",
    "info": "hopfield.models:info",
    "show": "show:show",
}


class Program(click.Group):
    """Loads a subcommand only when it is named, and ends every failure without a traceback."""

    def __init__(self, *args: Any, locations: dict[str, str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.locations = locations

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.locations)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.locations:
            return None
        module, name = self.locations[cmd_name].split(":")
        command: click.Command = getattr(importlib.import_module(f"rbmcli.cli.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> None:
        # BLAS threads would fight the kernels for cores, and change how results round.
        for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
            os.environ[variable] = "1"
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            _abandon_output()
            ctx.exit(141)
        except Terminated:
            ctx.exit(143)
        except KeyboardInterrupt:
            ctx.exit(130)
        except RbmError as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException("not enough memory. Use smaller sizes.") from error
        except OSError as error:
            _abandon_output()
            raise click.ClickException(str(error)) from error


def _abandon_output() -> None:
    """Stop Python from failing again when it flushes standard output on the way out."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


_SETTINGS = {"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 100}


@click.group(cls=Program, locations=RBM_COMMANDS, context_settings=_SETTINGS)
@click.version_option(__version__, message="rbmcli %(version)s")
def rbm() -> None:
    """Train, sample and evaluate restricted Boltzmann machines."""


@click.group(cls=Program, locations=HOPFIELD_COMMANDS, context_settings=_SETTINGS)
@click.version_option(__version__, message="rbmcli %(version)s")
def hopfield() -> None:
    """Store and recall patterns with Hopfield networks."""
