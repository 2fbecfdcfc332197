import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy.sparse import csr_array

from rbmcli.data.coding import Coding
from rbmcli.io.models import save_model
from rbmcli.models.memory.rules import RULES
from rbmcli.models.pairwise.ising import Ising, Objective
from rbmcli.models.pairwise.model import PairwiseModel

LETTERS = (Path(__file__).parents[2] / "data" / "letters.txt").read_text()
PATTERN = "1,1,1,1,0,0,0,0\n"


def table(count, units):
    rows = np.random.default_rng(0).integers(0, 2, (count, units))
    return [",".join(map(str, row)) + "\n" for row in rows]


def record(result):
    return json.loads(result.stdout)


def contents(path):
    with h5py.File(path) as file:
        arrays = {name: file[name][()].tolist() for name in file if name != "metadata"}
        return arrays, json.loads(file["metadata"][()])["model"]


@pytest.mark.parametrize(
    "rule", [*RULES, "perceptron --margin 0.3", "polynomial --degree 5", "exponential --beta 2"]
)
def test_appending_equals_storing_at_once(run, rule):
    rows = table(6, 40)
    run(f"hopfield store --rule {rule} --thresholds 0.01 -o whole.h5", input="".join(rows))
    run(f"hopfield store --rule {rule} --thresholds 0.01", input="".join(rows[:4]))
    assert "of 6 patterns" in run("hopfield store --append", input="".join(rows[4:])).stderr
    assert contents("hopfield.h5") == contents("whole.h5")


def test_appending_keeps_names_and_can_change_the_rule(run):
    first, second, *_ = LETTERS.split("\n\n")
    run("hopfield store --rule perceptron", input=first)
    run("hopfield store --append --rule exponential", input=second)
    arrays, settings = contents("hopfield.h5")
    assert settings == {"rule": "exponential", "names": ["A", "B"], "beta": 1.0}
    assert set(arrays) == {"patterns", "thresholds"}
    assert record(run("hopfield recall --json", input=second))["name"] == "B"
    assert record(run("hopfield info --json"))["stable"] == 2


@pytest.mark.parametrize(
    ("line", "text", "status", "cause"),
    [
        ("store --append", "1,0,1\n", 1, "standard input"),
        ("store --append -o absent.h5", PATTERN, 1, "absent.h5"),
        ("store --append -o -", PATTERN, 2, "model file"),
        ("store --append --degree 3", PATTERN, 1, "--rule polynomial"),
        ("store --force --rule exponential", PATTERN + "1,0\n", 1, "line 2"),
        ("recall --temperature nan", PATTERN, 2, "finite"),
    ],
)
def test_errors_leave_the_model_alone(run, line, text, status, cause):
    run("hopfield store", input=PATTERN)
    before = Path("hopfield.h5").read_bytes()
    assert cause in run(f"hopfield {line}", input=text, status=status).stderr
    assert Path("hopfield.h5").read_bytes() == before


@pytest.mark.parametrize(
    ("text", "cause", "other_cause", "remedy"),
    [
        ("".join(table(60, 40)), "load is too high", "correlated", "exponential"),
        (
            "".join(table(2, 99) + table(1, 99) * 20),
            "20 patterns are dup",
            "too high",
            "projection",
        ),
        ("\n\n".join(LETTERS.split("\n\n")[:10]), "correlated", "too high", "projection"),
    ],
    ids=["load", "duplicates", "correlation"],
)
def test_store_explains_failures_and_its_remedy_works(run, text, cause, other_cause, remedy):
    notes = run("hopfield store --rule hebb", input=text).stderr
    assert cause in notes
    assert other_cause not in notes
    assert f"Try --rule {remedy}." in notes
    assert "Warning" not in run(f"hopfield store --force --rule {remedy}", input=text).stderr


def test_clamping_keeps_a_wrong_known_bit(run):
    run("hopfield store", input=PATTERN)
    probe = "0,1,1,?,0,,0,0\n"
    assert run("hopfield recall", input=probe).stdout == PATTERN
    assert run("hopfield recall --clamp", input=probe).stdout == "0,1,1,1,0,0,0,0\n"
    assert "held every cell" in run("hopfield recall --clamp", input=PATTERN).stderr


def test_the_trace_goes_in_the_json_or_to_standard_error(run):
    run("hopfield store --rule hebb", input=PATTERN)
    probe = "0,1,1,1,0,0,0,0\n"
    assert record(run("hopfield recall --trace --json", input=probe))["trace"] == [-1.75, -3.5]
    result = run("hopfield recall --trace --order fixed", input=probe)
    assert (result.stdout, result.stderr) == (PATTERN, "probe 1: -1.75 -3.5\n")
    hot = run("hopfield recall --trace --json --temperature 2 --max-sweeps 7 -q", input=probe)
    assert (len(record(hot)["trace"]), record(hot)["status"], hot.stderr) == (8, "limit", "")


@pytest.mark.parametrize("form", [np.array, csr_array])
def test_a_network_with_no_patterns(run, form):
    triangle = Ising(form(np.eye(3) - 1), np.zeros(3), Objective("cut", -0.5, 1.5))
    save_model("hopfield.h5", PairwiseModel(triangle, Coding.spins(3)))
    assert record(run("hopfield energy --json", input="1,1,1\n")) == {"energy": 3, "objective": 0}
    assert record(run("hopfield recall --json --order fixed", input="1,1,1\n")) == {
        "state": [-1, 1, 1],
        "status": "converged",
        "sweeps": 1,
        "energy": -1,
        "objective": 2,
        **dict.fromkeys(["nearest", "overlap", "outcome"]),
    }
    info = record(run("hopfield info --json"))
    assert (info["couplings"], info["sparse"], info["sense"]) == (3, form is csr_array, "maximize")
    assert "no rule" in run("hopfield store --append", input="1,1,1\n", status=1).stderr
