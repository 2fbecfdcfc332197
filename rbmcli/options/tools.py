"""The options of the commands that look at, compare, import and export."""

from rbmcli.options.option import Option, switch
from rbmcli.options.training import WEIGHTING
from rbmcli.options.values import COUNT, DATA, TEXT, WHOLE, choice, integer

COMPARING = (
    Option("test", DATA, "Real rows not trained on.", unset="split DATA"),
    Option("seed", WHOLE, "Picks the rows compared.", 0),
    *WEIGHTING,
    switch("strict", "Exit with status 1 unless the samples pass."),
)
MIN_SEPARATION = Option("min_separation", COUNT, "Only columns this far apart or more.", 1)
MARKOV = (
    Option(
        "target",
        TEXT,
        "Use MATRIX as the Metropolis-Hastings proposal for these weights: a list or a file.",
        metavar="WEIGHTS",
    ),
    Option("steps", WHOLE, "Report the distribution after this many steps."),
    Option("simulate", COUNT, "Print a path of this many states instead."),
    Option("start", TEXT, "Where --steps or --simulate begins.", unset="1", metavar="STATE"),
)
SHOWN_ROWS = Option("samples", COUNT, "Draw only the first so many.", unset="all", short="-n")
SHOWN_FILTERS = Option("count", integer(1, 2500), "Hidden units to draw.", 100)
SHOWN_PROBES = Option("count", integer(1, 100), "Draw the first so many.", 10)

_RBM_FORMATS = ("npz", "mat", "hinton", "sklearn", "rbms")
_PROBLEM_FORMATS = "gset, biqmac, qubo, coo, coo-spin, coo-binary, dense or mtx."

FROM_RBM = Option(
    "format", choice(*_RBM_FORMATS, "h5"), "Whose names the arrays have.", unset="by content"
)
TO_RBM = Option("to", choice(*_RBM_FORMATS), "The format.", unset="by suffix, .h5 being rbms")
ALPHABET = Option(
    "alphabet",
    choice("protein", "dna", "rna", "numbers"),
    "What a Potts model's states are.",
    unset="protein for 21 states, else numbers",
)
FROM_PROBLEM = Option(
    "format", TEXT, _PROBLEM_FORMATS, unset="by suffix, then content", metavar="FORMAT"
)
TO_PROBLEM = Option(
    "to", TEXT, _PROBLEM_FORMATS, unset="by suffix, then the problem's kind", metavar="FORMAT"
)
MAXIMIZE = switch("maximize", "Seek the highest value. A cut always does.")
