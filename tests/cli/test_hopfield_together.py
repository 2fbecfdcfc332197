"""One model file, passed between the Hopfield commands."""

import json
from pathlib import Path

import pytest

from rbmcli.mcmc.drawing import chains_at_once

LATTICE = Path(__file__).parents[2] / "data" / "lattice.txt"
PATTERNS = "1,0,1,0,1,1\n0,0,1,1,0,1\n"


@pytest.mark.parametrize("command", ["sample", "audit", "evaluate", "anneal", "export"])
def test_a_dense_memory_is_refused_with_a_remedy(run, command):
    run("hopfield store --rule exponential", input=PATTERNS)
    message = run(f"hopfield {command}", status=1).stderr
    assert "hopfield.h5 is a dense memory" in message
    assert "--rule projection" in message


def test_annealing_a_projection_does_not_warn_of_rounding_residue(run):
    run("hopfield store", input=PATTERNS)
    result = run("hopfield anneal --seed 1 --json")
    assert json.loads(result.stdout)["energy"] == pytest.approx(-2)
    assert "Warning" not in result.stderr


def test_the_example_lattice_is_cut_on_two_sides_of_every_triangle(run):
    run("hopfield import", input=LATTICE.read_text())
    best = run("hopfield anneal --seed 1").stdout
    assert json.loads(run("hopfield energy --json", input=best).stdout)["objective"] == 72


def test_capacity_warns_once_in_each_run(run):
    line = "hopfield capacity --rule perceptron --margin 9 --units 8 --values 0.5 --trials 2"
    for seed in (1, 2):
        assert run(f"{line} --seed {seed}").stderr.count("did not reach") == 1


@pytest.mark.parametrize(("width", "chains"), [(784, 1024), (100_000, 128), (10**7, 64)])
def test_wide_chains_run_in_fewer_whole_panels(width, chains):
    assert chains_at_once(width) == chains


def test_samples_do_not_depend_on_how_many_panels_run_at_once(run, monkeypatch):
    run("hopfield import", input=LATTICE.read_text())
    line = "hopfield sample -n 200 --steps 20 --seed 1"
    together = run(line).stdout
    monkeypatch.setattr("rbmcli.mcmc.drawing._VALUES_AT_ONCE", 1)
    assert run(line).stdout == together
