"""Store and recall patterns."""

from collections.abc import Iterable
from typing import Any

import click

from rbmcli import api
from rbmcli.cli.flags import command, data
from rbmcli.cli.reports import print_capacity
from rbmcli.cli.terminal import command_line
from rbmcli.options import memory
from rbmcli.options.common import HOPFIELD_MODEL, QUIET, SEED, THREADS
from rbmcli.options.output import JSON, NEW_HOPFIELD, ROWS, TABLE
from rbmcli.options.reading import KEEP, READING


@command(
    *(data("PATTERNS"), memory.RULE, *memory.RULE_PARAMETERS, memory.THRESHOLDS, memory.APPEND),
    *(*NEW_HOPFIELD, *READING, QUIET),
)
def store(**values: Any) -> None:
    """Build a memory that holds each row of PATTERNS.

    Example: hopfield store data/letters.txt
    """
    api.store(command=command_line(), **values)


@command(data("PATTERNS"), *memory.DAMAGE, SEED, *ROWS, *READING, KEEP, QUIET)
def corrupt(**values: Any) -> None:
    """Make probes for recall, by damaging each row of PATTERNS.

    Example: hopfield corrupt data/letters.txt --flip 0.15 | hopfield recall
    """
    api.corrupt(**values)


@command(
    *(data("PROBES"), HOPFIELD_MODEL, *memory.DYNAMICS, memory.TRACE, SEED),
    *(*ROWS, *READING, KEEP, THREADS, QUIET),
)
def recall(trace: bool, **values: Any) -> None:
    """Let each row of PROBES settle, and print where it ends.

    Unknown cells are inferred. With --json, also
    say whether it converged and which stored pattern it is nearest.

    Example: hopfield corrupt data/letters.txt --mask 0.5 | hopfield recall --clamp
    """
    api.recall(trace=_print_trace if trace else None, **values)


def _print_trace(number: int, energies: Iterable[Any]) -> None:
    listed = " ".join(f"{energy:.10g}" for energy in energies)
    click.echo(f"probe {number}: {listed}", err=True)


@command(*memory.CAPACITY, SEED, TABLE, JSON, THREADS, QUIET)
def capacity(**values: Any) -> None:
    """Measure recall of random patterns against load, noise or temperature.

    Example: hopfield capacity --values 0.1,0.14,0.2
    """
    if points := api.measure_capacity(**values):
        print_capacity(points)
