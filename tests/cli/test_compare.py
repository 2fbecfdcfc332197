import json
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def files(run):
    rows = np.random.default_rng(0).integers(2, size=(300, 40))
    for name, part in zip(["data", "test", "fresh"], np.split(rows, 3), strict=True):
        np.savetxt(f"{name}.csv", part, "%d", ",")


def test_the_table_ends_with_a_verdict(run):
    assert run("rbm compare data.csv fresh.csv").stdout.endswith("no sign of copying.\n")
    copied = run("rbm compare data.csv -", input=Path("data.csv").read_text()).stdout
    assert copied.endswith("The samples copy rows of the data.\n")


def test_json_holds_both_columns(run):
    report = json.loads(run("rbm compare data.csv data.csv --test test.csv --json").stdout)
    assert (report["rows"], report["baseline"], report["copying"]) == (100, "test", True)
    assert (report["samples"]["exact_copies"], report["real"]["exact_copies"]) == (1, 0)


def test_samples_lack_the_ignored_columns(run):
    lines = Path("data.csv").read_text().splitlines()
    Path("labelled.csv").write_text("".join(f"7,{line}\n" for line in lines))
    expected = run("rbm compare data.csv fresh.csv").stdout
    assert run("rbm compare labelled.csv fresh.csv --ignore 1").stdout == expected


def test_bad_input_is_explained(run):
    assert "at least 20" in run("rbm compare data.csv -", "0," * 39 + "1\n", status=1).stderr
    assert "standard input" in run("rbm compare data.csv -", "0,1\n" * 30, status=1).stderr
    assert "Only one" in run("rbm compare - -", status=2).stderr
