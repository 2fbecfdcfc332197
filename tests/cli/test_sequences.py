"""Training on a family of sequences, and asking the model about its sites."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from rbmcli.api.rbm.training_data import read_training_data
from rbmcli.cli import main
from rbmcli.data.coding import Coding
from rbmcli.data.column_types import SPINS, Bits, Categories, Numbers, Spins
from rbmcli.io.models import save_model
from rbmcli.io.reading import ReadOptions
from rbmcli.models.rbm.model import RbmModel
from rbmcli.units.layer import Layer
from tests.machines import typed_rbm

FAMILY = Path(__file__).parents[2] / "data" / "family.fasta"
PLANTED = {(2, 17), (5, 12), (8, 19)}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("family") / "rbm.h5"
    line = f"train {FAMILY} -o {path} --hidden 16 --updates 2500 --gibbs-steps 1 --seed 1"
    line += " --valid-share 0 --chains 32 --batch-size 32"
    result = CliRunner().invoke(main.rbm, line.split(), catch_exceptions=False)
    assert "at 80% identity, 500 sequences count as" in result.stderr
    return path


def table(result):
    return list(csv.DictReader(result.stdout.splitlines()))


def letters(fasta):
    return np.array([list(line) for line in fasta.splitlines() if line[0] != ">"])


def save(blocks, columns, weights, hidden_bias=0.0, names=None):
    coding = Coding(max(columns) + 1, columns, blocks, names)
    weights = np.array(weights, float)[:, None]
    rbm = typed_rbm(
        weights, np.zeros(len(weights)), np.array([hidden_bias]), Layer.for_coding(coding)
    )
    save_model("rbm.h5", RbmModel(rbm, coding))


def test_couplings_find_the_planted_pairs(run, model):
    pairs = table(run(f"rbm couplings {model} --min-separation 5 --seed 1"))
    assert {(int(pair["i"]), int(pair["j"])) for pair in pairs[:3]} == PLANTED
    assert len(pairs) == 15 * 16 // 2
    scores = [float(pair["score"]) for pair in pairs]
    assert scores == sorted(scores, reverse=True)
    assert "19 or less" in run(f"rbm couplings {model} --min-separation 20", status=1).stderr


def test_samples_read_back_and_look_like_the_family(run, model):
    fasta = run(f"rbm sample {model} -n 400 --steps 200 --seed 1").stdout
    assert len(run(f"rbm score -m {model} --free-energy", fasta).stdout.split()) == 400
    allowed = np.mean([a + b in ("KE", "EK", "RD") for a, b in letters(fasta)[:, [1, 16]]])
    assert allowed > 0.7  # The data has 0.94, and independent sites would give a third.


def test_mutations_are_differences_of_scores(run, model):
    first = "-" + "".join(letters(FAMILY.read_text())[0, 1:])
    changes = table(run(f"rbm mutate -m {model}", f">first\n{first}\n"))
    assert list(changes[0]) == ["row", "site", "from", "to", "delta_log_probability"]
    assert all(change["from"] == first[int(change["site"]) - 1] for change in changes)
    mutants = [first[: int(c["site"]) - 1] + c["to"] + first[int(c["site"]) :] for c in changes]
    assert len(changes) == len(set(mutants) - {first}) == 20 * 20
    fasta = "".join(f">s\n{sequence}\n" for sequence in [first, *mutants])
    energies = np.array(run(f"rbm score -m {model} --free-energy", fasta).stdout.split(), float)
    deltas = [float(change["delta_log_probability"]) for change in changes]
    assert deltas == pytest.approx(energies[0] - energies[1:], abs=1e-6)


def test_rows_are_numbered_across_batches(run, model, monkeypatch):
    monkeypatch.setattr("rbmcli.api.rbm.sequences._RECORDS_AT_ONCE", 1000)
    fasta = "".join(FAMILY.read_text().splitlines(keepends=True)[:10])
    changes = table(run(f"rbm mutate -m {model} --keep name", fasta))
    expected = [(str(n), f"synthetic_{n}") for n in range(1, 6) for _ in range(400)]
    assert [(change["row"], change["name"]) for change in changes] == expected


def test_tables_mutate_in_their_own_values(run):
    blocks = Categories(1, ("=a", "b")), Numbers(1, (0.0,), (1.0,)), Bits(1, SPINS)
    save(blocks, (1, 2, 3), [1, 0, 0.5, 2], names=("kind", "size", "on"))
    rows = "id,kind,size,on\nx,b,2,-1\n"
    lines = run("rbm mutate --json --keep id", rows).stdout.splitlines()
    gains = np.logaddexp(0, [2, 3]) - np.logaddexp(0, 1)
    assert [list(json.loads(line).values()) for line in lines] == [
        [1, 2, "b", "=a", pytest.approx(gains[0]), {"id": "x"}],
        [1, 4, -1, 1, pytest.approx(gains[1]), {"id": "x"}],
    ]
    run("rbm mutate -o changes.csv", rows)
    assert "1,2,b,'=a," in Path("changes.csv").read_text()
    run("rbm mutate -o changes.npy", rows, status=2)


@pytest.mark.parametrize(
    ("block", "values"), [(Bits(3), (0, 1)), (Bits(3, SPINS), (0, 1)), (Spins(3), (-1, 1))]
)
def test_two_valued_columns_get_signed_couplings(run, block, values):
    save((block,), (0, 1, 2), [0, 2, -3], hidden_bias=0.5)
    best = json.loads(run("rbm couplings --json --seed 1").stdout.splitlines()[0])
    (a, b), (c, d) = [[np.logaddexp(0, 0.5 + 2 * x - 3 * y) for y in values] for x in values]
    expected = (a - b - c + d) / np.ptp(block.levels) ** 2
    assert expected < 0
    assert best == {"i": 2, "j": 3, "score": pytest.approx(expected)}


def test_identity_weights_multiply_given_ones_and_reach_held_out_rows(tmp_path):
    path = tmp_path / "four.fasta"
    path.write_text(">a\nEFILP\n>b\nEFILQ\n>c\nEFILP\n>d\nKKKKK\n")

    def shares(identity, weights=None):
        data = read_training_data(str(path), ReadOptions(), str(path), weights, identity=identity)
        return [part.shares for part in data.split(None, 0)]

    trained, held_out = shares(None, np.array([[1.0, 1, 4, 2]]))
    assert trained == pytest.approx(np.array([1, 1, 4, 6]) / 12)
    assert held_out == pytest.approx(np.array([1, 1, 1, 3]) / 6)
    assert shares(1)[0] == pytest.approx(np.array([1, 2, 1, 2]) / 6)
    assert shares(0)[0] == pytest.approx([0.25] * 4)


def test_identity_refuses_continuous_columns(run):
    rows = "a,b\n0.5,1.25\n7.1,3.5\n2.2,9.5\n"
    assert "--identity" in run("rbm train --identity 0.9", rows, status=1).stderr
