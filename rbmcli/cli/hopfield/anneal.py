"""`hopfield anneal`."""

from typing import TYPE_CHECKING

import click

from rbmcli.cli import mpi, options
from rbmcli.cli.hopfield.models import DEFAULT_MODEL, load_ising

if TYPE_CHECKING:
    from rbmcli.api.destination import Destination


@click.command()
@options.model_input(DEFAULT_MODEL, as_argument=True)
@click.option(
    "-n", "--samples", type=options.COUNT, default=1, help="How many distinct states to print."
)
@click.option(
    "--steps",
    type=options.COUNT,
    help="Sweeps from hot to cold.  [default: 1000, or fitted to --time-limit]",
)
@click.option(
    "--chains",
    type=options.COUNT,
    help="Independent replicas.  [default: 128, or 64 a thread with --time-limit]",
)
@click.option(
    "--order",
    type=click.Choice(["random", "fixed"]),
    default="fixed",
    help="The order in which a sweep visits the spins.",
)
@click.option(
    "--time-limit",
    type=options.POSITIVE,
    metavar="SECONDS",
    help="Keep restarting for this long.  [default: none]",
)
@options.seed
@options.destination
@mpi.option
@options.threads
@options.quiet
def anneal(
    *,
    model: str,
    samples: int,
    steps: int | None,
    chains: int | None,
    order: str,
    time_limit: float | None,
    seed: int | None,
    destination: "Destination",
) -> None:
    """Search for the lowest-energy states by simulated annealing.

    The best objective goes to standard error. With --json, each state comes with its energy, its
    objective, and how many chains reached that energy.

    Example: hopfield anneal lattice.h5 --time-limit 2
    """
    from rbmcli.api.destination import send_json
    from rbmcli.data.rows import Batch
    from rbmcli.models.pairwise.annealing import Search

    problem = load_ising(model)
    result = problem.anneal(Search(samples, steps, chains, order, time_limit), seed)
    if destination.as_json:
        send_json(problem.anneal_records(result))
    else:
        destination.send_rows([Batch(0, (result.states > 0).astype("f4"))], problem.coding)
