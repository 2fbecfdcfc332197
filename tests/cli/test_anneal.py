import json

import numpy as np
import pytest

from rbmcli.data.coding import Coding
from rbmcli.io.models import save_model
from rbmcli.models.pairwise.ising import Ising, Objective
from rbmcli.models.pairwise.model import PairwiseModel


@pytest.fixture
def square(run):
    """Max-cut of a 4-cycle, whose two best states cut every edge."""
    ring = np.roll(np.eye(4), 1, axis=1)
    ising = Ising(-(ring + ring.T), np.zeros(4), Objective("cut", -0.5, 2.0))
    save_model("hopfield.h5", PairwiseModel(ising, Coding.spins(4)))


def test_prints_a_row_and_reports_the_objective(run, square):
    run("hopfield anneal")  # A first run would also say that it compiles.
    result = run("hopfield anneal --seed 1")
    assert result.stdout in ("1,-1,1,-1\n", "-1,1,-1,1\n")
    assert result.stderr == "cut 4 (energy -4), reached by 128 of 128 chains of 1000 sweeps\n"


def test_json_has_a_record_for_each_distinct_state(run, square):
    result = run("hopfield anneal hopfield.h5 -n 3 --chains 70 --seed 1 --json")
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert sorted(record.pop("state") for record in records) == [[-1, 1, -1, 1], [1, -1, 1, -1]]
    assert records == [{"energy": -4, "objective": 4, "hits": 70}] * 2
    assert "only 2 of the 3 distinct states" in result.stderr


def test_even_the_shortest_time_limit_gives_a_state(run, square):
    record = json.loads(run("hopfield anneal --time-limit 1e-9 --seed 1 --json").stdout)
    assert record["objective"] == 4


def test_a_memory_anneals_to_its_pattern_in_its_own_coding(run):
    run("hopfield store --rule hebb", input="1,1,0,0,1,0\n")
    record = json.loads(run("hopfield anneal --seed 1 --json").stdout)
    assert record["state"] in ([1, 1, 0, 0, 1, 0], [0, 0, 1, 1, 0, 1])
    assert record["objective"] == record["energy"] == pytest.approx(-2.5)
