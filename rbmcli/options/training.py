"""The options of `rbm train` and `hopfield fit`.

A resumed run must tell what was given, so none that settles a run has a value until then.
"""

from functools import partial

from rbmcli.options.common import time_limit
from rbmcli.options.option import Option, switch
from rbmcli.options.values import (
    BELOW_ONE,
    COUNT,
    DATA,
    FRACTION,
    NON_NEGATIVE,
    POSITIVE,
    TEXT,
    choice,
    list_of,
    number,
)

_setting = partial(Option, deferred=True)
_FROM_DATA = "from the data"

PLAN = (
    HIDDEN := Option(
        "hidden",
        list_of(COUNT),
        "Hidden units. A list such as 500,500,2000 makes a deep belief network.",
        unset=_FROM_DATA,
        metavar="UNITS",
    ),
    METHOD := _setting(
        "method",
        choice("auto", "cd", "pcd", "stratified", "pt", "ptt", "exact"),
        "auto is stratified for clusters that chains cannot cross, and else pcd.",
        "auto",
    ),
    EPOCHS := Option(
        "epochs", COUNT, "Passes over the data.", unset="as --updates", excludes="--updates"
    ),
    UPDATES := Option("updates", COUNT, "Gradient steps.", unset=_FROM_DATA),
    TIME_LIMIT := time_limit("Train for this long."),
)
# One more declaration here is a flag, a keyword, and an entry of `Given` when it is set.
LEARNING = (
    Option("gibbs_steps", COUNT, "Sweeps an update: the k of CD-k.", unset=_FROM_DATA),
    BATCH_SIZE := Option("batch_size", COUNT, "Rows an update.", unset="100"),
    CHAINS := Option("chains", COUNT, "Persistent chains.", unset="100; 64 for ptt"),
    Option(
        "optimizer",
        choice("sgd", "adam"),
        "How the gradient becomes a step.",
        unset="sgd; adam for exact, ptt and Gaussian columns",
    ),
    LEARNING_RATE := Option("learning_rate", POSITIVE, "The rate at the start.", unset=_FROM_DATA),
    Option(
        "momentum",
        BELOW_ONE,
        "Memory of the gradient's running mean.",
        unset="0; 0.9 for adam without ptt",
    ),
    DECAY := _setting(
        "decay",
        choice("quadratic", "linear", "cosine", "constant"),
        "How the rate falls.",
        "quadratic",
    ),
    L1 := Option("l1", NON_NEGATIVE, "Penalty on |weight|.", unset="tuned on held-out rows"),
    L2 := Option("l2", NON_NEGATIVE, "Penalty on weight² / 2.", unset=_FROM_DATA),
    Option("sparsity", number(0, 1, "()"), "Aim for this hidden activity.", unset="no aim"),
    SPARSITY_COST := _setting(
        "sparsity_cost", NON_NEGATIVE, "The strength of that aim.", 1.0, needs=("--sparsity",)
    ),
)
LABEL_WEIGHT = _setting(
    "label_weight", NON_NEGATIVE, "The weight of log p(label | row).", 20.0, needs=("--labels",)
)

VALID = Option(
    "valid",
    DATA,
    "Held-out rows that judge the model.",
    unset="see --valid-share",
    excludes="--valid-share",
)
VALID_SHARE = Option(
    "valid_share", BELOW_ONE, "Otherwise hold out this share.", unset="0.1, up to 2000 rows"
)
VALID_LABELS = Option(
    "valid_labels",
    DATA,
    "Their labels, if --labels is a file.",
    metavar="FILE",
    needs=("--valid", "--labels"),
)
WEIGHTING = (
    Option("weights", DATA, "A weight for each row.", unset="equal", metavar="FILE"),
    Option(
        "identity", FRACTION, "Rows this alike share one weight.", unset="0.8 for FASTA; 0 is off"
    ),
)
TYPING = (
    UNITS := Option(
        "units",
        TEXT,
        "binary, spin, categorical or gaussian: one type, or a list such as "
        "age=gaussian,q1=categorical.",
        unset=_FROM_DATA,
        metavar="TYPES",
    ),
    Option("binarize", NON_NEGATIVE, "Numbers above this are 1, others 0.", metavar="THRESHOLD"),
)

RESUME = switch("resume", "Continue or extend the run that -o names.", excludes="--force")
CHECKPOINT_EVERY = Option("checkpoint_every", POSITIVE, "How often to save.", 60, metavar="SECONDS")

FITTING = (
    FIT_METHOD := _setting(
        "method",
        choice("pseudo", "likelihood"),
        "Stop at the pseudo-likelihood fit, or refine it by maximum likelihood.",
        "likelihood",
    ),
    FIT_L2 := Option(
        "l2",
        POSITIVE,
        "Penalty on squared parameters, against the log-likelihood of all the rows.",
        unset="chosen on held-out rows",
    ),
    FIT_TIME_LIMIT := time_limit("Stop by then."),
)
FIT_RESUME = switch("resume", "Continue the unfinished fit that -o names.", excludes="--force")
