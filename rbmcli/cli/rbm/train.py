"""`rbm train`."""

import time
from typing import Any

import click

from rbmcli.cli import mpi, options, terminal
from rbmcli.cli.options import COUNT, NON_NEGATIVE, POSITIVE, Decorator, FiniteRange

_BELOW_ONE = FiniteRange(min=0, max=1, max_open=True)


def _option(name: str, kind: Any, text: str, default: str = "from the data") -> Decorator:
    """An option whose default is settled later, so that a resumed run can tell what was given."""
    if isinstance(kind, list):
        kind = click.Choice(kind)
    return click.option(name, type=kind, help=f"{text}  [default: {default}]")


def _parse_layers(ctx: click.Context, param: click.Parameter, text: str | None) -> list[int]:
    return [] if text is None else [COUNT(part, param, ctx) for part in text.split(",")]


@click.command()
@options.data_argument()
@options.model_output("rbm.h5")
@click.option(
    "--hidden",
    metavar="UNITS",
    callback=_parse_layers,
    help="Hidden units. A list such as 500,500,2000 makes a deep belief network.  "
    "[default: from the data]",
)
@_option("--method", ["cd", "pcd", "pt", "ptt", "exact"], "Use ptt for clustered data.", "pcd")
@click.option("--epochs", type=COUNT, help="Passes over the data.  [default: as --updates]")
@_option("--updates", COUNT, "Gradient steps.")
@click.option(
    "--time-limit", type=POSITIVE, metavar="SECONDS", help="Train for this long.  [default: none]"
)
@click.option(
    "--valid",
    metavar="DATA",
    help="Held-out rows that judge the model.  [default: see --valid-share]",
)
@_option("--valid-share", _BELOW_ONE, "Otherwise hold out this share.", "0.1, up to 2000 rows")
@click.option(
    "--valid-labels", metavar="FILE", help="Their labels, if --labels is a file.  [default: none]"
)
@click.option("--weights", metavar="FILE", help="A weight for each row.  [default: equal]")
@_option(
    "--identity", options.FRACTION, "Rows this alike share one weight.", "0.8 for FASTA; 0 is off"
)
@click.option("--resume", is_flag=True, help="Continue or extend the run that -o names.")
@click.option(
    "--checkpoint-every", type=POSITIVE, default=60, metavar="SECONDS", help="How often to save."
)
@_option("--gibbs-steps", COUNT, "Sweeps an update: the k of CD-k.")
@_option("--batch-size", COUNT, "Rows an update.", "100")
@_option("--chains", COUNT, "Persistent chains.", "100; 64 for ptt")
@_option(
    "--optimizer",
    ["sgd", "adam"],
    "How the gradient becomes a step.",
    "sgd; adam for exact, ptt and Gaussian columns",
)
@_option("--learning-rate", POSITIVE, "The rate at the start.")
@_option(
    "--momentum",
    _BELOW_ONE,
    "Memory of the gradient's running mean.",
    "0; 0.9 for adam without ptt",
)
@_option(
    "--decay", ["quadratic", "linear", "cosine", "constant"], "How the rate falls.", "quadratic"
)
@_option("--l1", NON_NEGATIVE, "Penalty on |weight|.", "tuned on held-out rows")
@_option("--l2", NON_NEGATIVE, "Penalty on weight² / 2.")
@click.option(
    "--sparsity",
    type=FiniteRange(0, 1, True, True),
    help="Aim for this hidden activity.  [default: no aim]",
)
@_option("--sparsity-cost", NON_NEGATIVE, "The strength of that aim.", "1")
@click.option(
    "--units",
    metavar="TYPES",
    help="binary, spin, categorical or gaussian: one type, or a list such as "
    "age=gaussian,q1=categorical.  [default: from the data]",
)
@click.option(
    "--binarize",
    type=NON_NEGATIVE,
    metavar="THRESHOLD",
    help="Numbers above this are 1, others 0.  [default: none]",
)
@_option("--label-weight", NON_NEGATIVE, "The weight of log p(label | row).", "20")
@options.reading(labels=True)
@options.seed
@mpi.option
@options.threads
@options.quiet
def train(
    data: str,
    output: str,
    force: bool,
    resume: bool,
    valid: str | None,
    valid_labels: str | None,
    units: str | None,
    binarize: float | None,
    weights: str | None,
    identity: float | None,
    checkpoint_every: float,
    hidden: list[int],
    reading: Any,
    **choices: Any,
) -> None:
    """Fit an RBM, or a stack of them, to rows of data.

    Example: rbm train data/digits.h5 --hidden 100
    """
    started = time.monotonic()
    sources = {"valid": valid, "labels": reading.labels, "valid_labels": valid_labels}
    refuse_clashes(resume=resume, force=force, **sources, **choices)
    from rbmcli.api.training import training
    from rbmcli.api.training_data import read_training_data
    from rbmcli.io.checkpoints import Checkpoints
    from rbmcli.io.reading import Typing
    from rbmcli.models.rbm.layered import LayeredModel

    inputs = [source for source in (data, weights, *sources.values()) if source]
    with Checkpoints.claim(output, inputs, LayeredModel, force=force, resume=resume) as files:
        rows = read_training_data(
            data, reading, valid, weights, Typing(units, binarize), valid_labels, identity
        )
        command = terminal.command_line()
        given = {k: v for k, v in (choices | {"hidden": hidden or None}).items() if v is not None}
        files.finish(
            training(rows, given, files.previous, command).finish(
                files.keep, checkpoint_every, started
            )
        )


def refuse_clashes(**given: Any) -> None:
    """The Python interface asks this too, so a value may be an array."""
    for first, second in (("epochs", "updates"), ("valid", "valid_share"), ("resume", "force")):
        if all(given[name] is not None and given[name] is not False for name in (first, second)):
            raise click.UsageError(f"Give --{first} or --{second.replace('_', '-')}, not both.")
    if given["sparsity_cost"] is not None and given["sparsity"] is None:
        raise click.UsageError("--sparsity-cost needs --sparsity.")
    if given["label_weight"] is not None and given["labels"] is None:
        raise click.UsageError("--label-weight needs --labels.")
    if given["valid_labels"] is not None and (given["valid"] is None or given["labels"] is None):
        raise click.UsageError("--valid-labels needs --valid and --labels.")
