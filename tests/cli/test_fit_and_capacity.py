import csv
import json
from pathlib import Path

import pytest

from rbmcli.io.models import load_model
from rbmcli.models.pairwise.model import PairwiseModel

PAIRS = "a,b\n" + "1,1\n0,0\n" * 400 + "1,0\n0,1\n" * 100
SMALL = "hopfield capacity --units 40 --trials 2 --seed 1"


def test_fit_saves_the_model_in_the_datas_coding(run):
    result = run("hopfield fit", input=PAIRS)
    model = load_model("hopfield.h5", PairwiseModel)
    assert "standard errors from the data" in result.stderr
    assert not result.stdout
    assert model.coding.names == ("a", "b")
    assert model.machine.weights[0, 1] == pytest.approx(0.6931, abs=1e-3)  # tanh w = 0.6
    assert "already holds a model" in run("hopfield fit", input=PAIRS, status=1).stderr


def test_fit_warns_of_a_poor_match(run):
    assert "smaller --l2" in run("hopfield fit --l2 10000", input=PAIRS).stderr


def test_capacity_gives_the_same_numbers_in_every_form(run):
    line = f"{SMALL} --values 0.1,0.5"
    records = [json.loads(text) for text in run(f"{line} --json").stdout.splitlines()]
    run(f"{line} -o curve.csv")
    rows = csv.DictReader(Path("curve.csv").read_text().splitlines())
    assert [{key: float(cell) for key, cell in row.items()} for row in rows] == records
    assert [record["patterns"] for record in records] == [4, 20]
    assert f"{records[1]['overlap']:.4f}" in run(line).stdout.splitlines()[2]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--load 0.1", 2, "--values"),
        ("--values 0.1,nan", 2, "finite"),
        ("--values 1e30", 1, "too large"),
        ("--vary noise --values 15", 1, "from 0 to 1"),
        ("-o curve.h5", 2, "CSV"),
        ("-o curve.csv --json", 2, "Drop -o"),
    ],
)
def test_capacity_refuses_bad_settings(run, arguments, status, message):
    assert message in run(f"{SMALL} {arguments}", status=status).stderr
