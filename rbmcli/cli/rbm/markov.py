"""`rbm markov`."""

import click

from rbmcli.cli import options


@click.command()
@options.data_argument("MATRIX")
@click.option(
    "--target",
    metavar="WEIGHTS",
    help="Use MATRIX as the Metropolis-Hastings proposal for these weights: a list or a file."
    "  [default: none]",
)
@click.option(
    "--steps",
    type=click.IntRange(min=0),
    help="Report the distribution after this many steps.  [default: none]",
)
@click.option(
    "--simulate",
    type=options.COUNT,
    help="Print a path of this many states instead.  [default: none]",
)
@click.option("--start", metavar="STATE", help="Where --steps or --simulate begins.  [default: 1]")
@options.encoding
@options.as_json
@options.seed
@options.quiet
def markov(
    data: str,
    target: str | None,
    steps: int | None,
    simulate: int | None,
    start: str | None,
    encoding: str,
    as_json: bool,
    seed: int | None,
) -> None:
    """Analyse or simulate a finite Markov chain.

    Row i of MATRIX holds the probabilities of the moves from state i. States count from 1.

    Example: printf '0.9,0.1\\n1/2,1/2\\n' | rbm markov --steps 3
    """
    if steps is not None and simulate:
        raise click.UsageError("--steps reports and --simulate prints a path. Choose one.")
    if start is not None and steps is None and not simulate:
        raise click.UsageError("--start needs --steps or --simulate.")
    if data == target == "-":
        raise click.UsageError("The matrix and the target cannot both be standard input.")

    from rbmcli.api import markov as api
    from rbmcli.api.destination import send_json
    from rbmcli.cli.reports import print_report
    from rbmcli.core.seeds import resolve_seed
    from rbmcli.data.table import ReadOptions
    from rbmcli.io.readers.matrix import Matrix, parse_list, read_matrix

    reading = ReadOptions(encoding=encoding)
    chain = api.chain_from(read_matrix(data, reading))
    if target is not None:
        typed = parse_list(target)
        weights = read_matrix(target, reading) if typed is None else Matrix("--target", typed[None])
        chain = api.with_target(chain, weights)
    first = chain.state(start)
    if simulate is None:
        print_report(api.report(chain, first, steps), as_json)
        return
    for block in api.simulate(chain, first, simulate, resolve_seed(seed)):
        if as_json:
            send_json({"state": state} for state in block)
        else:
            click.echo("\n".join(map(str, block)))
