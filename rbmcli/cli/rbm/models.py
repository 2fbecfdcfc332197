"""`rbm import`, `rbm export` and `rbm info`."""

import click

from rbmcli.cli import options, terminal
from rbmcli.cli.reports import print_report

_FORMATS = ["npz", "mat", "hinton", "sklearn", "rbms"]


@click.command("import")
@click.argument("file")
@click.option(
    "--from",
    "format",
    type=click.Choice([*_FORMATS, "h5"]),
    help="Whose names the arrays have.  [default: by content]",
)
@click.option(
    "--alphabet",
    type=click.Choice(["protein", "dna", "rna", "numbers"]),
    help="What a Potts model's states are.  [default: protein for 21 states, else numbers]",
)
@options.model_output("rbm.h5")
@options.shape
@options.quiet
def import_(
    file: str,
    format: str | None,
    alphabet: str | None,
    output: str,
    force: bool,
    shape: tuple[int, int] | None,
) -> None:
    """Make a model from another tool's npz, MATLAB or HDF5 file.

    The arrays are weights, visible_bias and hidden_bias, or have the names that Hinton's code,
    scikit-learn or the rbms package gives them. Of an rbms archive the last update is read,
    unless one is named, as in FILE:update_100.

    Example: rbm import published.npz --shape 28x28
    """
    from rbmcli.api.foreign import import_rbm
    from rbmcli.io.files import check_output, locked
    from rbmcli.io.models import save_model

    check_output(output, inputs=[file], force=force)
    with locked(output):
        save_model(output, import_rbm(file, shape, terminal.command_line(), format, alphabet))


@click.command()
@options.model_input("rbm.h5", as_argument=True)
@click.option("-o", "--output", required=True, metavar="FILE", help="The file to write.")
@click.option(
    "--to",
    type=click.Choice(_FORMATS),
    help="The format.  [default: by suffix, .h5 being rbms]",
)
@options.force
@options.quiet
def export(model: str, output: str, to: str | None, force: bool) -> None:
    """Write a model's parameters for NumPy, MATLAB, scikit-learn or the rbms package.

    Example: rbm export rbm.h5 -o weights.npz
    """
    from rbmcli.api.foreign import export_rbm
    from rbmcli.core.errors import RbmError
    from rbmcli.io.files import check_output, is_regular
    from rbmcli.io.models import load_model
    from rbmcli.models.rbm.model import RbmModel

    check_output(output, inputs=[model], force=force)
    if is_regular(output) and not force:  # It may be another tool's whole training run.
        raise RbmError(f"{output} already exists. Choose another -o, or pass --force.")
    export_rbm(output, load_model(model, RbmModel), to)


@click.command()
@options.model_input("rbm.h5", as_argument=True)
@options.as_json
@options.quiet
def info(model: str, as_json: bool) -> None:
    """Describe a model.

    Example: rbm info rbm.h5
    """
    from rbmcli.api.inference import load

    print_report(load(model).describe(as_json), as_json)
