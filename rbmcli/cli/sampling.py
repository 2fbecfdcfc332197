"""What `sample` and `audit` share between the two programs."""

import functools
from collections.abc import Callable
from typing import Any

import click
from click.core import ParameterSource

from rbmcli.cli import mpi, options
from rbmcli.cli.options import COUNT, POSITIVE, Command, Decorator
from rbmcli.cli.reports import print_report


def method(*samplers: str) -> Decorator:
    """--temperature, and the choice of sampler gathered into `method`, a Method."""

    def decorate(command: Command) -> Command:
        @click.option(
            "--sampler",
            type=click.Choice(["auto", *samplers]),
            default="auto",
            help="How chains move. pt is parallel tempering.",
        )
        @click.option(
            "--proposal",
            type=click.Choice(["single", "multiple", "informed"]),
            default="single",
            help="What Metropolis proposes to flip.",
        )
        @click.option(
            "--flips", type=COUNT, default=3, help="The most flips in a multiple proposal."
        )
        @click.option("--temperature", type=POSITIVE, default=1.0, help="Divides the energy.")
        @functools.wraps(command)
        def run(*, sampler: str, proposal: str, flips: int, **rest: Any) -> Any:
            from rbmcli.mcmc.chains import Method

            if _was_given("proposal") and sampler != "metropolis":
                raise click.UsageError("--proposal needs --sampler metropolis.")
            if _was_given("flips") and proposal != "multiple":
                raise click.UsageError("--flips needs --proposal multiple.")
            return command(method=Method(sampler, proposal, flips), **rest)

        return run

    return decorate


def _was_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) != ParameterSource.DEFAULT


sample_options = options.combined(
    click.option("-n", "--samples", type=COUNT, default=10, help="Rows to draw."),
    click.option("--steps", type=COUNT, default=1000, help="Sweeps before a chain's first sample."),
    click.option("--chains", type=COUNT, help="Chains to run.  [default: one a sample]"),
    click.option("--thin", type=COUNT, default=10, help="Sweeps between a chain's samples."),
    click.option(
        "--start",
        metavar="DATA",
        help="Start the chains at these rows, in turn.  [default: random]",
    ),
    click.option("--diagnose", is_flag=True, help="Report how well the chains mixed."),
    click.option(
        "--trace", metavar="FILE", help="Save the chains' traces, for ArviZ.  [default: none]"
    ),
    options.destination,
    options.seed,
    mpi.option,
    options.threads,
    options.quiet,
)


def run_sample(
    draw: Callable[[Any, Any], Any],
    model: Any,
    *,
    samples: int,
    steps: int,
    chains: int | None,
    thin: int,
    start: str | None,
    diagnose: bool,
    trace: str | None,
    destination: Any,
    seed: int | None,
    method: Any,
    temperature: float,
    given: Any = (),
) -> None:
    """Run `draw(model, request)`, and send the rows, the trace and the report where they go."""
    from rbmcli.api.destination import Destination
    from rbmcli.api.sampling import make_request
    from rbmcli.models.diagnosis import UNITS

    traced = diagnose or trace is not None
    request = make_request(
        model.coding,
        method,
        temperature,
        seed,
        start,
        samples=samples,
        steps=steps,
        chains=chains,
        thin=thin,
        traced=traced,
        given=given,
    )
    drawn = draw(model, request)
    destination.send_rows(drawn, model.coding)
    if trace:
        Destination(trace).send_trace(drawn.trace, model.coding)
    if diagnose:
        busy = "-" in (destination.output, trace)
        print_report(drawn.report(), destination.as_json, UNITS, to_stderr=busy)


def print_audit(report: dict[str, Any], as_json: bool) -> None:
    """The table leaves out the lists of states. A failed audit is failed work."""
    lists = () if as_json else ("classes", "closed_classes", "stationary")
    print_report({key: value for key, value in report.items() if key not in lists}, as_json)
    if not report["passed"]:
        raise click.ClickException("The sampler failed its audit on this model.")
