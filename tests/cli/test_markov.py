import json
from pathlib import Path

import numpy as np
import pytest

WEATHER = "0.9,0.1\n0.5,0.5\n"


def report(run, text, flags=""):
    return json.loads(run(f"rbm markov --json {flags}", text).stdout)


@pytest.mark.parametrize(
    ("text", "first_row"),
    [
        ("0,1\n1,0\n", [0, 1]),
        ("1\n", [1]),
        ("1/2,1/4,1/4\n1/3,1/3,1/3\n0,0,1\n", [0.5, 0.25, 0.25]),
        ("1/4 3/4\n1/2 1/2\n", [0.25, 0.75]),
        ("0,9;0,1\n0,5;0,5\n", [0.9, 0.1]),
        ("sun,rain\n" + WEATHER, [0.9, 0.1]),
        ("sun,0.9,0.1\nrain,0.5,0.5\n", [0.9, 0.1]),
        (",rain,sun\nsun,0.1,0.9\nrain,0.5,0.5\n", [0.9, 0.1]),
        ("from,sun,rain\nsun,0.9,0.1\nrain,0.5,0.5\n", [0.9, 0.1]),
        (",0,1\n0,0.9,0.1\n1,0.5,0.5\n", [0.9, 0.1]),
        (",1,2\n1,0.9,0.1\n2,0.5,0.5\n", [0.9, 0.1]),
        ("0.333,0.333,0.333\n0,0,1\n1,0,0\n", [1 / 3] * 3),
        ("0.33,0.33,0.33\n" * 3, [1 / 3] * 3),
    ],
)
def test_ways_to_write_a_matrix(run, text, first_row):
    assert report(run, text, "--steps 1")["distribution"] == pytest.approx(first_row)


def test_array_file(run):
    np.save("m.npy", np.array([[0.9, 0.1], [0.5, 0.5]], np.float32))
    assert report(run, None, "m.npy")["stationary"] == pytest.approx([5 / 6, 1 / 6])


def test_rescaling_is_announced(run):
    assert "sums to 0.99." in run("rbm markov", "0.33,0.33,0.33\n" * 3).stderr


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("0,1\n" + WEATHER, "", "not square"),
        ("1.5,-0.5\n0,1\n", "", "row 1, column 2: -0.5 is negative"),
        ("0.5,0.49\n0,1\n", "", "row 1 sums to 0.99"),
        ("0.9,0.5\n0.1,0.5\n", "", "transpose"),
        ("0,1\n1/0,1\n", "", "line 2, column 1"),
        (",a,b\na,0,1\nc,1,0\n", "", "same names"),
        (WEATHER, "--steps 1 --start 0", "from 1 to 2"),
        (WEATHER, "--target 1,2,3", "has 2 states"),
        (WEATHER, "--target 1,-2", "negative"),
        (WEATHER, "--target 0,0", "every weight is 0"),
    ],
)
def test_refusals(run, text, flags, message):
    assert message in run(f"rbm markov {flags}", text, status=1).stderr


@pytest.mark.parametrize("target", ["1,3", "1/4,3/4", "column.txt", "named.csv"])
def test_target(run, target):
    Path("column.txt").write_text("10\n30\n")
    Path("named.csv").write_text("state,weight\nb,3\na,1\n")
    found = report(run, "a,b\n0,1\n1,0\n", f"--target {target} --steps 1 --start b")
    assert found["stationary"] == pytest.approx([0.25, 0.75])
    assert found["distribution"] == pytest.approx([1 / 3, 2 / 3])
    assert found["acceptance_rate"] == pytest.approx(0.5)
    assert found["stationary_error"] < 1e-14


def test_a_one_way_proposal_never_moves(run):
    found = report(run, "0,1,0\n0,0,1\n1,0,0\n", "--target 1,1,2")
    assert (found["acceptance_rate"], found["stationary_error"]) == (0, 0.75)


def test_simulate(run):
    assert run("rbm markov --simulate 3 --start 2", "0,1\n1,0\n").stdout == "2\n1\n2\n"
    paths = [run(f"rbm markov --simulate 99 --seed {seed}", WEATHER).stdout for seed in (1, 1, 2)]
    assert paths[0] == paths[1] != paths[2]
