"""--mpi: joining a job, in which only rank 0 speaks and any rank's failure ends them all."""

import os
import sys
import time
import traceback

import click

# A failure that every rank meets should be reported by rank 0, which gets this long to do so.
_ROOT_GOES_FIRST = 3.0


def _join(_ctx: click.Context, _param: click.Parameter, wanted: bool) -> None:
    if not wanted:
        return
    import logging

    from rbmcli.core.group import group, use_group
    from rbmcli.core.mpi import MpiGroup

    use_group(MpiGroup())
    if not group().is_root:
        logging.disable()
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


option = click.option(
    "--mpi",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_join,
    help="Share the work between the ranks that mpiexec started.",
)


def end_job_after(failure: BaseException) -> None:
    """In a job of several ranks, report the failure and never return."""
    from rbmcli.core.group import group

    if group().size == 1:
        return
    if not group().is_root:
        time.sleep(_ROOT_GOES_FIRST)
    if isinstance(failure, click.ClickException):
        failure.show()
    elif not isinstance(failure, click.exceptions.Exit):
        traceback.print_exception(failure)
    sys.stderr.flush()
    time.sleep(0.2)  # mpiexec drops what it has not yet forwarded.
    group().abort(getattr(failure, "exit_code", 1))
