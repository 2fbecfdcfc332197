"""`rbm import` and `rbm info`."""

import click

from rbmcli.cli import options, terminal
from rbmcli.cli.reports import print_report


@click.command("import")
@click.argument("file")
@options.model_output("rbm.h5")
@options.shape
@options.quiet
def import_(file: str, output: str, force: bool, shape: tuple[int, int] | None) -> None:
    """Make a model from the arrays weights, visible_bias and hidden_bias in HDF5 or npz.

    Example: rbm import published.npz --shape 28x28
    """
    from rbmcli.api.foreign import import_rbm
    from rbmcli.io.files import check_output
    from rbmcli.io.models import save_model

    check_output(output, inputs=[file], force=force)
    save_model(output, import_rbm(file, shape, terminal.command_line()))


@click.command()
@options.model_input("rbm.h5", as_argument=True)
@options.as_json
@options.quiet
def info(model: str, as_json: bool) -> None:
    """Describe a model.

    Example: rbm info rbm.h5
    """
    from rbmcli.io.models import load_model
    from rbmcli.rbm.model import RBM

    loaded = load_model(model, RBM)
    rbm = loaded.machine
    report = {
        "kind": rbm.kind,
        "visible_units": rbm.units,
        "hidden_units": rbm.hidden_units,
        "data": loaded.coding.describe(),
        "largest_weight": float(abs(rbm.weights).max()),
        "ladder_checkpoints": len(rbm.ladder) or None,
        "log_z": rbm.log_z and rbm.log_z.value,
        "log_z_stderr": rbm.log_z and rbm.log_z.stderr,
        **{
            key: loaded.history.get(key)
            for key in ("rows", "command", "seed", "settings", "updates", "best_update")
        },
    }
    print_report(report | ({"curve": loaded.history.get("curve")} if as_json else {}), as_json)
