import json
from pathlib import Path

import numpy as np
import pytest

from rbmcli.io.models import load_model
from rbmcli.models.dbn.model import DbnModel
from rbmcli.training.run import RbmRun

TRAIN = "rbm train rows.csv --labels kind --hidden 12,8,10 --seed 1"


@pytest.fixture
def kinds(run):
    """Rows of two kinds, which are noisy copies of opposite patterns."""
    rng = np.random.default_rng(0)
    kinds = rng.integers(2, size=300)
    bits = (kinds[:, None] + np.arange(8) + (rng.random((300, 8)) < 0.03)) % 2
    lines = [",".join([*map(str, row), "xy"[kind]]) for row, kind in zip(bits, kinds, strict=True)]
    Path("rows.csv").write_text("\n".join(["a,b,c,d,e,f,g,h,kind", *lines]))
    return ["xy"[kind] for kind in kinds]


def test_a_trained_stack_classifies_samples_and_scores(run, kinds):
    run(f"{TRAIN} --updates 400")
    assert json.loads(run("rbm info --json").stdout)["hidden_layers"] == [12, 8, 10]
    assert run("rbm classify rows.csv").stdout.split() == kinds
    assert np.loadtxt(run("rbm transform rows.csv").stdout.split(), delimiter=",").shape == (
        300,
        10,
    )
    drawn = run("rbm sample -n 100 --given kind=y --seed 1 --steps 200").stdout.split()[1:]
    assert sum(row == "1,0,1,0,1,0,1,0,y" for row in drawn) > 50
    report = json.loads(run("rbm evaluate rows.csv --json --seed 1").stdout)
    scores = np.array(run("rbm score rows.csv --seed 1").stdout.split(), float)
    assert report["log_likelihood_lower_bound"] == pytest.approx(scores.mean(), abs=1e-4)
    assert report["accuracy"] == 1
    assert "log_likelihood" not in report
    # Independent columns would give 9 log ½.
    assert -4 < scores.mean() < 0


def test_mixed_columns_with_gaps_train_alike_on_any_threads(run, with_threads):
    rng = np.random.default_rng(0)
    lines = [f"{rng.normal():.3f},{rng.choice(['p', 'q', 'r', 'NA'])}" for _ in range(100)]
    Path("rows.csv").write_text("\n".join(["size,colour", *lines]))

    def features(threads):
        run(f"rbm train rows.csv --hidden 4,3 --updates 20 --seed 1 --force --threads {threads}")
        return run("rbm transform rows.csv --reconstruct --probabilities").stdout

    assert with_threads(1, lambda: features(1)) == with_threads(2, lambda: features(2))
    assert len(run("rbm sample -n 5 --steps 10").stdout.split()) == 6


def test_what_a_stack_cannot_do_is_refused(run, kinds):
    run(f"{TRAIN} --updates 2")
    for line in (
        *("impute rows.csv", "mutate rows.csv", "couplings", "audit", "sample --given a=1"),
        *("sample --temperature 2", "score rows.csv --free-energy", "train rows.csv --resume"),
    ):
        assert "deep belief network" in run(f"rbm {line}", status=1).stderr
    assert "cannot be resumed" in run(f"{TRAIN} --resume", status=1).stderr
    assert "one layer only" in run(f"{TRAIN} --force --method pt", status=1).stderr
    run("rbm train rows.csv --hidden 4,,3", status=2)


@pytest.mark.parametrize(("stop", "layers"), [(5, [12]), (15, [12, 8]), (35, [12, 8, 10])])
def test_an_interrupt_leaves_a_usable_checkpoint(run, kinds, monkeypatch, stop, layers):
    rule, updates = RbmRun._rule, iter(range(100))

    def interrupted(self, update):
        if next(updates) == stop:
            raise KeyboardInterrupt
        return rule(self, update)

    monkeypatch.setattr(RbmRun, "_rule", interrupted)
    run(f"{TRAIN} --updates 10 --method pcd", status=130)
    assert load_model("rbm.h5.checkpoint", DbnModel).machine.sizes[1:] == layers
    assert len(run("rbm classify rows.csv -m rbm.h5.checkpoint").stdout.split()) == 300
    assert len(run("rbm sample rbm.h5.checkpoint -n 3 --steps 10").stdout.split()) == 4
    assert "--force" in run(f"{TRAIN} --updates 10", status=1).stderr
