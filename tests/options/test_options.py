import subprocess
import sys

import pytest

from rbmcli import options
from rbmcli.backends.cpu.ising.proposals import KINDS
from rbmcli.io.exchange.rbm import NAMES
from rbmcli.io.writers import FORMATS, formats_of
from rbmcli.models.memory.rules import RULES
from rbmcli.options import UsageError, check_rules, memory, output, sampling, tools, training
from rbmcli.training.schedule import DECAYS
from rbmcli.training.trainers import TRAINERS


@pytest.mark.parametrize(
    ("option", "table"),
    [
        (training.METHOD, ["auto", *TRAINERS]),
        (training.DECAY, DECAYS),
        (sampling.PROPOSAL, KINDS),
        (memory.RULE, RULES),
        (tools.FROM_RBM, NAMES),
        (output.TO, FORMATS),
        (output.TO_TABLE, formats_of("table", "array")),
        (output.TO_PICTURE, formats_of("picture")),
    ],
)
def test_choices_agree_with_their_tables(option, table):
    assert sorted(option.type.choices) == sorted(table)


def test_an_option_reads_as_its_flag():
    assert f"Lower {training.BATCH_SIZE}." == "Lower --batch-size."
    assert options.flag("format") == "--from"


def test_a_deferred_default_is_not_a_given_value():
    assert (training.METHOD.default, training.METHOD.initial) == ("auto", None)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"epochs": 1, "updates": 1}, "Give --epochs or --updates, not both."),
        ({"sparsity_cost": 0.0}, "--sparsity-cost needs --sparsity."),
        ({"proposal": "single", "sampler": "pt"}, "--proposal needs --sampler metropolis."),
    ],
)
def test_rules_between_options(given, message):
    declared = (*training.PLAN, *training.LEARNING, *sampling.METROPOLIS)
    with pytest.raises(UsageError, match=message):
        check_rules(declared, given)
    check_rules(declared, {"epochs": 1, "proposal": "single", "sampler": "metropolis"})


def test_options_import_neither_numpy_nor_click():
    code = "import sys, rbmcli.options; sys.exit(bool({'numpy', 'click'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
