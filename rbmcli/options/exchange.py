"""The options of importing and exporting other tools' models and problems."""

from rbmcli.options.option import Option, switch
from rbmcli.options.values import TEXT, choice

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
