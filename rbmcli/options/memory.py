"""The options of storing, damaging and recalling patterns."""

from dataclasses import replace

from rbmcli.options.option import Option, switch
from rbmcli.options.values import (
    COUNT,
    FRACTION,
    NON_NEGATIVE,
    NUMBER_OR_DATA,
    choice,
    integer,
    list_of,
    number,
)

RULE = Option(
    "rule",
    choice("projection", "hebb", "storkey", "perceptron", "polynomial", "exponential"),
    "Projection holds correlated patterns, and exponential far more patterns than units.",
    "projection",
    deferred=True,
)
RULE_PARAMETERS = (
    MARGIN := Option("margin", NON_NEGATIVE, "Of the perceptron rule.", 1.0, deferred=True),
    DEGREE := Option("degree", integer(2, 100), "Of the polynomial rule.", 3, deferred=True),
    BETA := Option("beta", number(1e-6, 100), "Of the exponential rule.", 1.0, deferred=True),
)
THRESHOLDS = Option(
    "thresholds",
    NUMBER_OR_DATA,
    "One threshold for all units, or a file with a number for each.",
    0.0,
    deferred=True,
)
APPEND = switch("append", "Add to the model in -o, and keep its settings.")

DAMAGE = (
    Option("flip", FRACTION, "Flip this share of each row.", unset="0", metavar="FRACTION"),
    Option("mask", FRACTION, "Make this share unknown (?).", unset="0", metavar="FRACTION"),
    Option("repeat", COUNT, "Probes to make from each pattern.", 1),
)

DYNAMICS = (
    UPDATE := Option(
        "update", choice("async", "sync"), "Update units one at a time, or all at once.", "async"
    ),
    ORDER := Option(
        "order", choice("random", "fixed"), "The order of asynchronous updates.", "random"
    ),
    MAX_SWEEPS := Option("max_sweeps", COUNT, "Stop a probe after this many sweeps.", 100),
    CLAMP := switch("clamp", "Change only the unknown cells (? or empty)."),
    Option("temperature", NON_NEGATIVE, "Above 0, make --max-sweeps heat-bath sweeps.", 0.0),
)
TRACE = switch("trace", "Give the energy after each sweep: in the JSON, or on standard error.")

CAPACITY = (
    Option("vary", choice("load", "noise", "temperature"), "What changes from row to row.", "load"),
    Option(
        "values", list_of(NON_NEGATIVE), "Its values, such as 0.1,0.2.", unset="around Hebb's limit"
    ),
    UNITS := Option("units", integer(2), "Units in each network.", 1000),
    Option(
        "load",
        NON_NEGATIVE,
        "Patterns a unit.",
        unset="0.05 against noise, one pattern against temperature",
    ),
    Option("noise", FRACTION, "Share of each probe's bits to flip.", unset="0"),
    Option("temperature", NON_NEGATIVE, "Of recall.", unset="0"),
    replace(RULE, default="hebb"),
    *RULE_PARAMETERS,
    Option("trials", integer(2), "Independent networks for each row.", 10),
)
