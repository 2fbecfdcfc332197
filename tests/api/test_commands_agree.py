"""For one seed, a function and its command give the same result."""

import json

import numpy as np
import pytest

import rbmcli

BITS = (np.random.default_rng(0).random((80, 1)) < 0.5) ^ (
    np.random.default_rng(1).random((80, 9)) < 0.15
)
SPINS = np.where(BITS, 1, -1)
CLASSES = np.where(BITS[:, 0], 7, 3)


@pytest.fixture
def rows(run):
    """The array that a command writes."""
    np.save("data.npy", SPINS)
    np.save("labels.npy", CLASSES)

    def written(line):
        run(f"{line} -o out.npy")
        return np.load("out.npy")

    return written


def assert_records(arrays, output):
    records = [json.loads(line) for line in output.splitlines()]
    assert {key: array.tolist() for key, array in arrays.items()} == {
        key: [record[key] for record in records] for key in records[0]
    }


def test_rbm(run, rows):
    run("rbm train data.npy --hidden 4 --updates 40 --batch-size 8 --l2 0.01 --seed 3")
    model = rbmcli.train(SPINS, hidden=4, updates=40, batch_size=8, l2=0.01, seed=3)
    for name in ("weights", "visible_bias", "hidden_bias"):
        assert np.array_equal(getattr(model, name), getattr(rbmcli.load("rbm.h5"), name))
    assert model.weights.any()
    assert np.array_equal(
        rbmcli.sample(model, samples=9, steps=7, chains=2, start=SPINS, given={"2": -1}, seed=5),
        rows("rbm sample -n 9 --steps 7 --chains 2 --start data.npy --given 2=-1 --seed 5"),
    )
    for function, flag in [
        ("score", None),
        ("score", "free_energy"),
        ("transform", None),
        ("transform", "reconstruct"),
    ]:
        found = getattr(rbmcli, function)(model, SPINS, **({flag: True} if flag else {}))
        option = f"--{flag.replace('_', '-')}" if flag else ""
        assert np.array_equal(found, rows(f"rbm {function} data.npy {option}"))
    assert rbmcli.evaluate(model, SPINS) == json.loads(run("rbm evaluate data.npy --json").stdout)


def test_labels_weights_and_gaps(run, rows):
    weights, gaps = np.arange(80.0), np.where(np.eye(80, 9), np.nan, SPINS)
    np.save("weights.npy", weights)
    np.save("gaps.npy", gaps)
    run(
        "rbm train data.npy --labels labels.npy --weights weights.npy --valid gaps.npy "
        "--valid-labels labels.npy --hidden 4 --updates 40 --seed 3"
    )
    model = rbmcli.train(
        SPINS,
        labels=CLASSES,
        weights=weights,
        valid=gaps,
        valid_labels=CLASSES,
        hidden=4,
        updates=40,
        seed=3,
    )
    assert model.classes.tolist() == [3, 7]
    for name in ("impute", "classify"):
        function = getattr(rbmcli, name)
        assert np.array_equal(function(model, gaps), rows(f"rbm {name} gaps.npy"))
        assert np.array_equal(
            function(model, gaps, probabilities=True, seed=2),
            rows(f"rbm {name} gaps.npy --probabilities --seed 2"),
        )


def test_deep_belief_network(run, rows):
    run("rbm train data.npy --labels labels.npy --hidden 5,3 --updates 20 --seed 3")
    model = rbmcli.train(SPINS, labels=CLASSES, hidden=(5, 3), updates=20, seed=3)
    assert model.kind == "dbn"
    for each in (model, rbmcli.load("rbm.h5")):
        for name in ("score", "transform", "classify"):
            found = getattr(rbmcli, name)(each, SPINS, seed=2)
            assert np.array_equal(found, rows(f"rbm {name} data.npy --seed 2"))
    printed = run("rbm sample --steps 7 --given label=7 --seed 5").stdout.splitlines()[-10:]
    drawn = rbmcli.sample(model, steps=7, given={"label": 7}, seed=5)
    assert np.array_equal(drawn, np.loadtxt(printed, delimiter=","))
    rbmcli.save(model, "saved.h5")
    report = run("rbm evaluate data.npy -m saved.h5 --json").stdout
    assert rbmcli.evaluate(model, SPINS) == json.loads(report)
    with pytest.raises(rbmcli.RbmError, match="needs a single RBM"):
        rbmcli.impute(model, SPINS)
    with pytest.raises(rbmcli.RbmError, match="no free energy"):
        rbmcli.score(model, SPINS, free_energy=True)


@pytest.mark.parametrize(
    ("hidden", "kind"), [(np.int64(3), "rbm"), ([3], "rbm"), (range(4, 2, -1), "dbn")]
)
def test_hidden_sizes(hidden, kind):
    model = rbmcli.train(SPINS, hidden=hidden, updates=2, seed=1)
    assert (model.kind, rbmcli.transform(model, SPINS).shape) == (kind, (80, 3))


def test_memory(run, rows):
    np.save("patterns.npy", SPINS[:2])
    run("hopfield store patterns.npy --rule hebb --thresholds 0.1")
    memory = rbmcli.store(SPINS[:2], rule="hebb", thresholds=0.1)
    assert np.array_equal(rbmcli.energy(memory, SPINS), rows("hopfield energy data.npy"))
    recalled = run("hopfield recall data.npy --seed 4 --json").stdout
    assert_records(rbmcli.recall(memory, SPINS, seed=4), recalled)
    assert np.array_equal(
        rbmcli.sample(memory, steps=5, temperature=2, seed=1),
        rows("hopfield sample --steps 5 --temperature 2 --seed 1"),
    )


def test_fitted_network(run, rows):
    run("hopfield fit data.npy --l2 0.5 --seed 1")
    model = rbmcli.fit(SPINS, l2=0.5, seed=1)
    assert np.array_equal(model.weights, rbmcli.load("hopfield.h5").weights)
    report = run("hopfield evaluate data.npy --temperature 2 --json").stdout
    assert rbmcli.evaluate(model, SPINS, temperature=2) == json.loads(report)
    annealed = run("hopfield anneal -n 2 --steps 20 --seed 1 --json").stdout
    assert_records(rbmcli.anneal(model, samples=2, steps=20, seed=1), annealed)
    recalled = run("hopfield recall data.npy --seed 4 --json").stdout
    assert_records(rbmcli.recall(model, SPINS, seed=4), recalled)


def test_commands_read_a_saved_model(run, rows):
    model = rbmcli.train(SPINS, hidden=2, updates=5, seed=1)
    rbmcli.save(model, "rbm.h5")
    assert np.array_equal(rows("rbm score data.npy"), rbmcli.score(model, "data.npy"))
    run("rbm info")
    with pytest.raises(rbmcli.RbmError, match="already holds a model"):
        rbmcli.save(model, "rbm.h5")
    rbmcli.save(model, "rbm.h5", force=True)
