"""Checkpoints, interrupts and divergence."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

from rbmcli.core.log_z import LogZ
from rbmcli.io.models import load_model
from rbmcli.models.rbm import training
from rbmcli.models.rbm.model import RbmModel
from rbmcli.training.run import RbmRun
from rbmcli.training.trainers import TRAINERS, tempered

TRAIN = "rbm train rows.npy --hidden 5 --seed 1 --learning-rate 0.05"


@pytest.fixture(autouse=True)
def _rows(run):
    rng = np.random.default_rng(0)
    np.save("rows.npy", (rng.random((120, 1)) < 0.3) ^ (rng.random((120, 20)) < 0.1))


def contents(path):
    with h5py.File(path) as file:
        arrays = [file[name][()].tobytes() for name in ("weights", "training/learner/weights")]
    return arrays, load_model(path, RbmModel).history["curve"]


def signal_during_update(monkeypatch, update, number):
    step = RbmRun.step

    def interrupted(run, most):
        if run.update == update:
            os.kill(os.getpid(), number)
        step(run, min(most, update - run.update) if run.update < update else most)

    monkeypatch.setattr(RbmRun, "step", interrupted)


@pytest.mark.parametrize("method", TRAINERS)
def test_an_interrupted_run_resumes_to_the_same_weights(run, monkeypatch, method):
    line = f"{TRAIN} --method {method} --updates 420 --momentum 0.5"
    run(f"{line} -o whole.h5")
    signal_during_update(monkeypatch, 139, signal.SIGINT)
    signal_during_update(monkeypatch, 333, signal.SIGTERM)
    assert "rbm.h5.checkpoint" in run(line, status=130).stderr
    assert len(run("rbm sample rbm.h5.checkpoint -n 2 --steps 2").stdout.split()) == 2
    assert "--resume" in run(line, status=1).stderr
    run(f"{line} --resume", status=143)
    run("rbm train rows.npy --resume")
    assert contents("rbm.h5") == contents("whole.h5")
    assert sorted(path.name for path in Path().iterdir()) == ["rbm.h5", "rows.npy", "whole.h5"]


def test_kill_9_never_leaves_an_unreadable_model(run):
    line = f"{TRAIN} --updates 3000"
    run(f"{line} -o whole.h5")
    command = [str(Path(sys.executable).with_name("rbm")), *line.split()[1:], "--resume", "-q"]
    checkpoint, rng, reached = Path("rbm.h5.checkpoint"), random.Random(0), [0]
    for _ in range(3):
        with subprocess.Popen([*command, "--checkpoint-every", "0.001"]) as process:
            while process.poll() is None:
                if checkpoint.exists() and updates(checkpoint) > reached[-1]:
                    break
                time.sleep(0.01)
            assert "Another run" in run(f"{line} --resume", status=1).stderr
            time.sleep(rng.uniform(0, 0.05))
            process.kill()
        reached.append(updates(checkpoint))
    assert reached[-1] < 3000
    run(f"{line} --resume")
    assert contents("rbm.h5") == contents("whole.h5")
    assert sorted(path.name for path in Path().iterdir()) == ["rbm.h5", "rows.npy", "whole.h5"]


def updates(path):
    return load_model(str(path), RbmModel).history["updates"]


def test_a_finished_run_can_be_extended_but_not_changed(run):
    run(f"{TRAIN} --updates 100")
    before = Path("rbm.h5").read_bytes()
    np.save("other.npy", np.load("rows.npy")[::-1])
    assert "other data" in run("rbm train other.npy --resume --updates 200", status=1).stderr
    assert "--hidden" in run("rbm train rows.npy --resume --hidden 6", status=1).stderr
    assert "already made 100" in run("rbm train rows.npy --resume --updates 50", status=1).stderr
    assert Path("rbm.h5").read_bytes() == before
    run("rbm train rows.npy --resume --updates 300")
    history = load_model("rbm.h5", RbmModel).history
    assert (history["updates"], history["schedule"]["first"]) == (300, 100)
    assert [point["update"] for point in history["curve"]] == [0, 100, 150, 300]


@pytest.mark.parametrize("method", ["pcd", "stratified"])
def test_a_time_limit_holds_the_whole_schedule(run, monkeypatch, method):
    """On a made-up clock, where an update takes 10 ms and nothing else takes any time."""
    now, step, rates = [100.0], RbmRun.step, []

    def timed(run, most):
        first, rate = run.update, run.schedule.decayed("linear", run.update)
        step(run, most)
        rates.extend([rate] * (run.update - first))
        now[0] += 0.01 * (run.update - first)

    monkeypatch.setattr(RbmRun, "step", timed)
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    run(f"{TRAIN} --method {method} --time-limit 5")
    assert 104.8 < now[0] + 5 * TRAINERS[method].balancing_share <= 105
    assert rates == pytest.approx(np.linspace(1, 0, len(rates)), abs=0.01)
    assert json.loads(run("rbm info --json").stdout)["updates"] == len(rates)


def test_a_time_limit_that_leaves_no_room_to_train_gets_a_warning(run):
    assert "used up --time-limit" in run(f"{TRAIN} --time-limit 1e-9").stderr


@pytest.mark.parametrize("options", ["", "--method ptt --chains 16"])
def test_divergence_lowers_the_rate_and_goes_on(run, options):
    line = f"rbm train rows.npy --hidden 5 --seed 1 --updates 600 --learning-rate 3000 {options}"
    assert "It goes on from update 0, at rate 300." in run(line).stderr
    # Two clusters and their noise have an entropy of 7.1 nats, and independent bits one of 12.9.
    assert json.loads(run("rbm evaluate rows.npy --json").stdout)["log_likelihood"] > -9


def test_without_held_out_rows_divergence_goes_back_to_the_start(run):
    line = "rbm train rows.npy --hidden 5 --seed 1 --updates 100 --learning-rate 3000"
    assert "It goes on from update 0, at rate 300." in run(f"{line} --valid-share 0").stderr


def test_a_run_that_has_recovered_resumes_to_the_same_weights(run, monkeypatch):
    line = "rbm train rows.npy --hidden 5 --seed 1 --updates 600 --learning-rate 3000"
    run(f"{line} -o whole.h5")
    signal_during_update(monkeypatch, 555, signal.SIGINT)
    run(line, status=130)
    run(f"{line} --resume")
    assert contents("rbm.h5") == contents("whole.h5")


def test_resuming_a_finished_run_changes_nothing(run):
    assert "2 clusters" in run(f"{TRAIN} --updates 200 --method auto").stderr
    before = contents("rbm.h5")
    run(f"{TRAIN} --updates 200 --method auto --resume")
    assert contents("rbm.h5") == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_during_the_last_log_z_keeps_the_model(run, monkeypatch, number):
    line = "rbm train rows.npy --hidden 40 --seed 1 --updates 20 --valid-share 0"
    run(f"{line} -o whole.h5")
    monkeypatch.setattr(training, "cheap_log_z", lambda _: os.kill(os.getpid(), number))
    assert "the model is kept" in run(line).stderr
    assert contents("rbm.h5") == contents("whole.h5")


def test_endless_divergence_exits_1_with_advice_and_keeps_the_last_good_model(run):
    run(f"{TRAIN} --updates 200")
    good = Path("rbm.h5").read_bytes()
    error = run("rbm train rows.npy --resume --updates 900 --learning-rate 1e11", status=1).stderr
    assert "diverged" in error
    assert "--learning-rate" in error
    assert Path("rbm.h5").read_bytes() == good
    kept, original = (
        load_model(path, RbmModel).machine for path in ("rbm.h5.checkpoint", "rbm.h5")
    )
    assert np.array_equal(kept.weights, original.weights)


@pytest.mark.parametrize("extending", [False, True])
def test_a_diverged_run_can_be_tried_again_at_a_lower_rate(run, extending):
    if extending:
        run(f"{TRAIN} --updates 100")
    line = "rbm train rows.npy --hidden 5 --seed 1 --updates 200" + " --resume" * extending
    assert "rate 100000 or" in run(f"{line} --learning-rate 1e11", status=1).stderr
    run(f"{line} --learning-rate 0.05")
    history = load_model("rbm.h5", RbmModel).history
    assert (history["updates"], history["schedule"]["first"]) == (200, 100 * extending)


def test_a_full_ladder_keeps_the_best_model(run, monkeypatch):
    monkeypatch.setattr(tempered, "MOST_CHECKPOINTS", 1)
    monkeypatch.setattr("rbmcli.training.run.MOST_RATE_CUTS", 0)
    assert "ladder" in run(f"{TRAIN} --method ptt --updates 1000", status=1).stderr
    assert load_model("rbm.h5.checkpoint", RbmModel).history["best_update"] is not None


def test_an_impossible_likelihood_is_not_kept_as_the_best(run, monkeypatch):
    monkeypatch.setattr(tempered, "ladder_log_z", lambda *_, **__: LogZ("ptt", -100.0, 0.1))
    assert "log Z" in run(f"{TRAIN} --method ptt --updates 5", status=1).stderr
    assert not Path("rbm.h5").exists()


def test_a_share_holds_out_a_whole_number_of_rows_exactly(run):
    np.save("rows.npy", np.load("rows.npy")[:100])
    assert "(7 held out)" in run(f"{TRAIN} --updates 1 --valid-share 0.07").stderr


@pytest.mark.parametrize(("text", "message"), [("1\n2\n", "120 rows"), ("-1\n" * 120, "negative")])
def test_bad_row_weights_are_refused(run, text, message):
    assert message in run(f"{TRAIN} --weights -", text, status=1).stderr


def test_a_plain_run_on_clusters_cannot_be_resumed_as_stratified(run):
    run(f"{TRAIN} --updates 20 --method pcd")
    assert "--method" in run(f"{TRAIN} --updates 40 --method stratified --resume", status=1).stderr
