"""`rbm sample`."""

from typing import Any

import click

from rbmcli.cli import options, sampling


def _parse_given(
    _ctx: click.Context, _param: click.Parameter, texts: tuple[str, ...]
) -> list[tuple[str, str]]:
    for text in texts:
        if "=" not in text:
            raise click.BadParameter(f"{text!r} is not COLUMN=VALUE, such as label=7.")
    return [(column, value) for column, _, value in (text.partition("=") for text in texts)]


@click.command()
@options.model_input("rbm.h5", as_argument=True)
@click.option(
    "--given",
    metavar="COLUMN=VALUE",
    multiple=True,
    callback=_parse_given,
    help="Hold a column at a value, such as label=7. Repeatable.  [default: none]",
)
@sampling.method("gibbs", "metropolis", "pt", "ptt")
@sampling.sample_options
def sample(model: str, given: list[tuple[str, str]], **choices: Any) -> None:
    """Draw rows from a model.

    Example: rbm sample -n 8 | rbm show
    """
    from rbmcli.api import inference

    loaded = inference.load(model)
    sampling.run_sample(type(loaded).sample, loaded, given=given, **choices)
