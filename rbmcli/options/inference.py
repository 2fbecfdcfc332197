"""The options of applying a model to rows."""

from rbmcli.options.option import Option, switch
from rbmcli.options.values import COUNT, POSITIVE, WHOLE, choice

EFFORT = (
    METHOD := Option(
        "method",
        choice("auto", "exact", "ais"),
        "Find log Z by enumeration, or by annealed importance sampling (AIS).",
        "auto",
    ),
    PRECISION := Option("precision", POSITIVE, "The standard error to aim for, in nats.", 0.05),
    MAX_STEPS := Option("max_steps", COUNT, "Cap on an AIS run.", unset="by model size"),
    Option("seed", WHOLE, "The seed of AIS.", 0, deferred=True),
)
AVERAGING = (
    Option("chains", COUNT, "Chains for a row with missing cells.", 4),
    Option("steps", COUNT, "Sweeps of each of those chains.", 100),
    Option("seed", WHOLE, "Their seed.", 0),
)
FREE_ENERGY = switch("free_energy", "Print free energies, which need no log Z.")
RECONSTRUCT = switch("reconstruct", "Print the rows that those features give back.")
UNIT_PROBABILITIES = switch("probabilities", "With --reconstruct, print probabilities.")
VALUE_PROBABILITIES = switch("probabilities", "Print each value's probability instead.")
CLASS_PROBABILITIES = switch("probabilities", "Print every class's probability instead.")
