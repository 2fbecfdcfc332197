"""The options of looking at rows, models and Markov chains."""

from rbmcli.options.option import Option
from rbmcli.options.values import COUNT, DATA, TEXT, WHOLE, integer

COMPARING = (
    Option("test", DATA, "Real rows not trained on.", unset="split DATA"),
    Option("seed", WHOLE, "Picks the rows compared.", 0),
)
MIN_SEPARATION = Option("min_separation", COUNT, "Only columns this far apart or more.", 1)
MARKOV = (
    TARGET := Option(
        "target",
        TEXT,
        "Use MATRIX as the Metropolis-Hastings proposal for these weights: a list or a file.",
        unset="none",
        metavar="WEIGHTS",
    ),
    Option("steps", WHOLE, "Report the distribution after this many steps.", unset="none"),
    Option("simulate", COUNT, "Print a path of this many states instead.", unset="none"),
    Option("start", TEXT, "Where --steps or --simulate begins.", unset="1", metavar="STATE"),
)
SHOWN_ROWS = Option("samples", COUNT, "Draw only the first so many.", unset="all", short="-n")
SHOWN_FILTERS = Option("count", integer(1, 2500), "Hidden units to draw.", 100)
SHOWN_PROBES = Option("count", integer(1, 100), "Draw the first so many.", 10)
