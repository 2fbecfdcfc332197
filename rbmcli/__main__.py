"""`python -m rbmcli rbm ...` and `python -m rbmcli hopfield ...`."""

import click

from rbmcli.cli.main import SETTINGS, hopfield, rbm, version_option


@click.group(commands=[rbm, hopfield], context_settings=SETTINGS)
@version_option
def main() -> None:
    """Run either of rbmcli's commands with this interpreter.

    Example: python -m rbmcli rbm train data/digits.h5
    """


if __name__ == "__main__":
    main()
