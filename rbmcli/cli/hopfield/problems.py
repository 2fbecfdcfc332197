"""`hopfield import` and `hopfield export`."""

import click

from rbmcli.cli import options, terminal
from rbmcli.cli.hopfield.models import DEFAULT_MODEL, load_ising

_FORMATS = "gset, biqmac, qubo, coo, coo-spin, coo-binary, dense or mtx"


@click.command("import")
@options.data_argument("FILE")
@click.option(
    "--from", "format", metavar="FORMAT", help=f"{_FORMATS}.  [default: by suffix, then content]"
)
@click.option("--maximize", is_flag=True, help="Seek the highest value. A cut always does.")
@options.model_output(DEFAULT_MODEL)
@options.encoding
@options.quiet
def import_(
    data: str, format: str | None, maximize: bool, output: str, force: bool, encoding: str
) -> None:
    """Make a network from an Ising, QUBO or max-cut problem, or a weight matrix.

    Example: hopfield import data/lattice.txt -o lattice.h5
    """
    from dataclasses import replace

    from rbmcli.api.problems import read_problem
    from rbmcli.io.files import check_output, locked
    from rbmcli.io.models import save_model

    check_output(output, inputs=[data], force=force)
    model = read_problem(data, format, maximize, encoding=encoding)
    with locked(output):
        save_model(output, replace(model, history={"command": terminal.command_line()}))


@click.command()
@options.model_input(DEFAULT_MODEL, as_argument=True)
@click.option("-o", "--output", default="-", metavar="FILE", help="The file to write.")
@click.option(
    "--to", metavar="FORMAT", help=f"{_FORMATS}.  [default: by suffix, then the problem's kind]"
)
@options.force
@options.quiet
def export(model: str, output: str, to: str | None, force: bool) -> None:
    """Write a network as an Ising, QUBO or max-cut problem, or a weight matrix.

    Example: hopfield export lattice.h5 -o lattice.qubo
    """
    from rbmcli.api.problems import write_problem
    from rbmcli.io.files import check_output

    check_output(output, inputs=[model], force=force)
    write_problem(output, load_ising(model).machine, to)
