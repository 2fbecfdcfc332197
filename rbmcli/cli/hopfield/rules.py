"""The options that choose a learning rule."""

import click

from rbmcli.cli.options import NON_NEGATIVE, Decorator, FiniteRange, combined

_RULES = ["projection", "hebb", "storkey", "perceptron", "polynomial", "exponential"]


def rule_options(default: str) -> Decorator:
    """--rule and its parameters. Each is None unless given, so `default` is only shown."""
    return combined(
        click.option(
            "--rule",
            type=click.Choice(_RULES),
            help="Projection holds correlated patterns, and exponential far more patterns than "
            f"units.  [default: {default}]",
        ),
        click.option("--margin", type=NON_NEGATIVE, help="Of the perceptron rule.  [default: 1]"),
        click.option(
            "--degree", type=click.IntRange(2, 100), help="Of the polynomial rule.  [default: 3]"
        ),
        click.option(
            "--beta", type=FiniteRange(1e-6, 100), help="Of the exponential rule.  [default: 1]"
        ),
    )
