"""transform, impute, classify and sample --given, on models whose answers are known."""

import csv
import io
import json

import numpy as np
import pytest
from scipy.special import expit, logsumexp

from rbmcli.data import encoding as decoding
from rbmcli.data.coding import Coding, Label
from rbmcli.data.column_types import Bits, Categories, Greys, Numbers
from rbmcli.io.models import save_model
from rbmcli.models.rbm.model import RbmModel
from rbmcli.units.layer import Layer
from tests.machines import typed_rbm
from tests.reference import all_states

# One hidden unit is on for large, red, sweet apples, and off for small, green, sour limes.
FRUIT = Coding(
    5,
    (1, 2, 3),
    (Numbers(1, (100.0,), (10.0,)), Categories(1, ("green", "=red")), Bits(1)),
    ("mass", "colour", "sweet"),
    label=Label("kind", ("lime", "apple"), 4),
)
GAPS = """id;sweet;colour;mass;kind
007;Yes;=red;NA;apple
;No;;80,50;lime
c;?;green;79.0;
"""


def save(coding, weights, visible_bias, hidden_bias):
    parts = (np.array(part, float) for part in (weights, visible_bias, hidden_bias))
    save_model("rbm.h5", RbmModel(typed_rbm(*parts, Layer.for_coding(coding)), coding))


@pytest.fixture
def fruit(run):
    save(FRUIT, [[4], [-8], [8], [16], [-8], [8]], [-2, 4, -4, -8, 4, -4], [-8])


@pytest.fixture
def tiny(run):
    """Three bits and three classes. Gives p[row, class] by enumeration, and writes every row."""
    rng, hidden = np.random.default_rng(0), all_states(2)
    weights, visible_bias, hidden_bias = (rng.normal(size=shape) for shape in [(6, 2), 6, 2])
    coding = Coding(3, (0, 1, 2), (Bits(3),), label=Label("label", ("5", "7", "9")))
    save(coding, weights, visible_bias, hidden_bias)
    np.savetxt("rows.csv", all_states(3), "%d", ",")
    states = np.array([[[*row, *label] for label in np.eye(3)] for row in all_states(3)])
    log_p = logsumexp((states @ weights + hidden_bias) @ hidden.T, axis=2) + states @ visible_bias
    return np.exp(log_p - logsumexp(log_p))


def table(result):
    return list(csv.reader(io.StringIO(result.stdout)))


def numbers(result, header=0):
    return np.array(table(result)[header:], float).squeeze()


def test_classify_follows_bayes_rule(run, tiny):
    result = run("rbm classify rows.csv --probabilities")
    assert table(result)[0] == ["5", "7", "9"]
    assert numbers(result, 1) == pytest.approx(tiny / tiny.sum(axis=1, keepdims=True), rel=1e-6)
    best = [5 + 2 * n for n in tiny.argmax(axis=1)]
    assert numbers(run("rbm classify rows.csv")).tolist() == best
    run("rbm classify rows.csv -o best.npy")
    assert np.load("best.npy").tolist() == best


def test_score_and_evaluate_sum_over_labels_that_are_not_given(run, tiny):
    assert numbers(run("rbm score rows.csv")) == pytest.approx(np.log(tiny.sum(axis=1)))
    report = json.loads(run("rbm evaluate rows.csv --json").stdout)
    assert report["log_likelihood"] == pytest.approx(np.log(tiny.sum(axis=1)).mean())
    assert report["likelihood_of"] == "rows, summed over labels"
    assert "accuracy" not in report


def test_evaluate_with_labels_reports_the_joint_likelihood_and_accuracy(run, tiny):
    labels = np.arange(8) % 3
    np.save("labels.npy", 5 + 2 * labels)
    report = json.loads(run("rbm evaluate rows.csv --labels labels.npy --json").stdout)
    assert report["log_likelihood"] == pytest.approx(np.log(tiny[range(8), labels]).mean())
    assert report["likelihood_of"] == "rows, with their labels"
    assert report["accuracy"] == (tiny.argmax(axis=1) == labels).mean()


def test_impute_returns_the_table_as_it_was_written(run, fruit):
    header, *rows = table(run("rbm impute", GAPS))
    assert header == ["id", "sweet", "colour", "mass", "kind"]
    assert float(rows[0].pop(3)) == pytest.approx(120, abs=0.01)
    assert rows == [
        ["007", "Yes", "'=red", "apple"],
        ["", "No", "green", "80,50", "lime"],
        ["c", "No", "green", "79.0", "lime"],
    ]
    assert "cannot hold" in run("rbm impute -o out.npy", GAPS, status=1).stderr
    last = json.loads(run("rbm impute --json", GAPS).stdout.splitlines()[-1])
    assert last["state"][:3] == ["c", "No", "green"]


def test_impute_probabilities_name_each_category(run, fruit):
    header, first, *_ = table(run("rbm impute --probabilities --keep id", GAPS))
    assert ",".join(header) == "mass,colour=green,colour==red,sweet,kind=lime,kind=apple,id"
    assert list(map(float, first)) == pytest.approx([120, 0, 1, 1, 0, 1, 7], abs=0.01)


@pytest.mark.parametrize(
    ("block", "rows", "filled"),
    [
        (Bits(2), "-1,?\n1,?\n", "-1,-1\n1,1\n"),
        (Bits(2, (-1, 1)), "0,?\n255,?\n", "0,0\n255,255\n"),
        (Greys(2), "0,?\n255,?\n", "0,0\n255,255\n"),
        (Greys(2), "0,?\n1,?\n", "0,0\n1,1\n"),
    ],
)
def test_filled_cells_are_spelt_like_their_file(run, block, rows, filled):
    save(Coding(2, (0, 1), (block,)), [[80], [30]], [-40, -15], [-55])
    assert run("rbm impute", rows).stdout == filled


def test_impute_keeps_the_shape_of_arrays_across_batches(run, monkeypatch):
    save(Coding.bits(4), [[30]] * 4, [-15] * 4, [-60])
    whole = np.repeat(np.arange(7.0) % 2, 4).reshape(7, 2, 2)
    np.save("gaps.npy", np.where(np.arange(28).reshape(7, 2, 2) % 5, whole, np.nan))
    monkeypatch.setattr(decoding, "BATCH_ROWS", 3)
    run("rbm impute gaps.npy -o filled.npy")
    assert np.array_equal(np.load("filled.npy"), whole)


def test_greys_are_probabilities_for_transform_and_drawn_for_score(run, monkeypatch):
    save(Coding(2, (0, 1), (Greys(2),)), [[1, 2], [3, -1]], [0, 0], [0, 1])
    hidden = expit([3.2, 0.4])
    assert numbers(run("rbm transform", "51,255\n")) == pytest.approx(hidden)
    visible = numbers(run("rbm transform --reconstruct --probabilities", "51,255\n"))
    assert visible == pytest.approx(expit([[1, 2], [3, -1]] @ hidden))
    rows = "51,255\n" * 2000
    scores = numbers(run("rbm score", rows))
    off, on = numbers(run("rbm score", "0,255\n255,255\n"))
    assert set(scores) == {off, on}
    assert (scores == on).mean() == pytest.approx(0.2, abs=5 * 0.4 / np.sqrt(2000))
    monkeypatch.setattr(decoding, "BATCH_ROWS", 77)
    assert np.array_equal(numbers(run("rbm score", rows)), scores)


def test_reconstruction_and_samples_are_rows_that_other_commands_read(run, fruit):
    rebuilt = run("rbm transform --reconstruct", GAPS).stdout
    assert run("rbm classify", rebuilt).stdout.split() == ["apple", "lime", "lime"]
    drawn = run("rbm sample --given label=apple --given colour==red --seed 0 --steps 50")
    assert {tuple(row[1:]) for row in table(drawn)[1:]} == {("'=red", "1", "apple")}


def test_chains_start_from_rows_without_labels(run, tiny):
    rows = numbers(run("rbm sample --start rows.csv --given 2=1 --steps 1 --seed 0"))
    assert (rows[:, 1] == 1).all()
    assert set(rows[:, 3]) <= {5, 7, 9}


@pytest.mark.parametrize(
    ("given", "message", "status"),
    [
        ("7", "is not COLUMN=VALUE", 2),
        ("label=6", "not among the model's categories", 1),
        ("1=0 --given 1=1", "two values", 1),
        ("1=0 --given 2=0 --given 3=0 --given label=5", "nothing to draw", 1),
    ],
)
def test_impossible_conditions_are_refused(run, tiny, given, message, status):
    assert message in run(f"rbm sample --given {given}", status=status).stderr


def test_classify_needs_a_labelled_model(run):
    save(Coding.bits(2), [[1], [1]], [0, 0], [0])
    assert "--labels" in run("rbm classify", "0,1\n", status=1).stderr
