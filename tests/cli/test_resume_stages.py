"""Stacks and pairwise fits stop and resume in any of their stages."""

import json
import os
import signal
import time
from pathlib import Path

import numpy as np
import pytest

from rbmcli.io.models import load_model
from rbmcli.models.base import CodedModel
from rbmcli.models.pairwise.fitting import chains, training
from rbmcli.training.loop import Loop
from rbmcli.training.run import RbmRun
from tests.processes import Processes, wait_until

STACK = "rbm train rows.npy --hidden 6,5,4 --seed 1 --momentum 0.5"
FIT = "hopfield fit rows.npy --seed 1 --l2 0.1"


@pytest.fixture(autouse=True)
def _rows(run):
    rng = np.random.default_rng(0)
    kinds = rng.random((120, 1)) < 0.4
    np.save("rows.npy", kinds ^ (rng.random((120, 21)) < 0.35))
    np.save("kinds.npy", 1 * kinds)


def load(path):
    return load_model(str(path), CodedModel)


def contents(path):
    model = load(path)
    arrays = {name: array.tobytes() for name, array in model.machine.to_parts()[0].items()}
    return arrays, model.history | {"command": None}, model.training


def stop_at(monkeypatch, stops, stage):
    """Ctrl-C once for each (stage(run), update), at that run's first pause from that update on."""
    goes_on, left = Loop.goes_on, list(stops)

    def interrupted(loop):
        if left and stage(loop._run) == left[0][0] and loop._run.update >= left[0][1]:
            left.pop(0)
            os.kill(os.getpid(), signal.SIGINT)
        return goes_on(loop)

    monkeypatch.setattr(Loop, "goes_on", interrupted)


@pytest.mark.parametrize("options", ["", "--labels kinds.npy", "--valid-share 0"])
def test_a_stack_resumes_from_each_stage_to_the_same_weights(run, monkeypatch, options):
    line = f"{STACK} --updates 160 {options}"
    run(f"{line} -o whole.h5")
    stops = [(6, 50), (6, 160), (5, 0), (5, 100), (4, 160), (0, 160), (0, 250)]
    stop_at(monkeypatch, stops, lambda run: isinstance(run, RbmRun) and run.settings.hidden)
    for stage in (1, 1, 2, 2, 3, 4, 4):
        run(f"{line} --resume", status=130)
        assert len(load("rbm.h5.checkpoint").history["stages"]) == stage
    run(f"rbm train rows.npy --resume {options}")
    assert contents("rbm.h5") == contents("whole.h5")
    assert not Path("rbm.h5.checkpoint").exists()


@pytest.mark.parametrize(("columns", "late"), [("1-8", 2), ("1-21", 700)])
def test_a_fit_resumes_from_each_stage_to_the_same_weights(run, monkeypatch, columns, late):
    monkeypatch.setattr(chains, "_CHAINS", 64)
    line = f"{FIT} --columns {columns}"
    run(f"{line} -o whole.h5")
    stops = [("pseudo-likelihood", 2), ("likelihood", 1), ("likelihood", late)]
    stop_at(monkeypatch, stops, lambda run: run.name)
    for stage, _ in stops:
        assert "hopfield.h5.checkpoint" in run(f"{line} --resume", status=130).stderr
        assert load("hopfield.h5.checkpoint").history["unfinished"]["stage"] == stage
    assert len(run("hopfield sample hopfield.h5.checkpoint -n 2 --steps 2").stdout.split()) == 2
    run(f"{line} --resume")
    assert contents("hopfield.h5") == contents("whole.h5")


@pytest.mark.parametrize(
    ("line", "is_in_last_stage"),
    [
        (f"{STACK} --updates 400", lambda history: len(history["stages"]) == 4),
        (FIT, lambda history: history["unfinished"]["stage"] == "likelihood"),
    ],
)
def test_kill_9_loses_nothing(run, tmp_path, line, is_in_last_stage):
    run(f"{line} -o whole.h5")
    checkpoint = Path("model.h5.checkpoint")
    with Processes(tmp_path).start(f"{line} -o model.h5 --checkpoint-every 0.02") as process:
        wait_until(
            lambda: checkpoint.exists() and is_in_last_stage(load(checkpoint).history), process
        )
        process.kill()
    assert not Path("model.h5").exists()
    assert "resuming" in run(f"{line} -o model.h5 --resume").stderr
    assert contents("model.h5") == contents("whole.h5")


@pytest.mark.parametrize(
    ("line", "stop", "change"),
    [(f"{STACK} --updates 60", "training", "--hidden 6,5"), (FIT, "pseudo-likelihood", "--l2 3")],
)
def test_a_resumed_run_must_be_the_same_run(run, monkeypatch, line, stop, change):
    stop_at(monkeypatch, [(stop, 1)], lambda run: run.name)
    run(f"{line} -o model.h5", status=130)
    assert f"did not have {change}" in run(f"{line} -o model.h5 --resume {change}", status=1).stderr
    np.save("rows.npy", ~np.load("rows.npy"))
    assert "other data" in run(f"{line} -o model.h5 --resume", status=1).stderr


def test_a_time_limit_cuts_a_fit_short_and_its_average_still_begins_half_way(run, monkeypatch):
    """On a made-up clock, where an update of the chains takes 10 ms and nothing else any time."""
    now, step, runs = [100.0], chains.Refinement.step, set()

    def timed(refinement, most):
        step(refinement, most)
        runs.add(refinement)
        now[0] += 0.01

    monkeypatch.setattr(chains.Refinement, "step", timed)
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    assert "the likelihood was cut short" in run(f"{FIT} --time-limit 1").stderr
    (refinement,) = runs
    assert 100.8 < now[0] <= 101
    assert refinement.arrays["averaged"] == pytest.approx(refinement.update / 2, abs=2)


def test_a_fit_says_when_its_time_ran_out_before_it_converged(run):
    assert "A longer --time-limit" in run(f"{FIT} --columns 1-8 --time-limit 1e-9").stderr


def test_each_stage_names_its_scores(run):
    for options, last in (("", "bound"), ("--labels kinds.npy", "accuracy")):
        run(f"{STACK} --updates 2 --force {options}")
        stages = json.loads(run("rbm info --json").stdout)["stages"]
        assert [stage["metric"] for stage in stages] == ["log_likelihood"] * 3 + [last]


def test_a_fit_without_resume_starts_anew_and_leaves_other_runs_checkpoints_alone(run, monkeypatch):
    line, checkpoint = f"{FIT} --columns 1-8 -o model.h5", Path("model.h5.checkpoint")
    stop_at(monkeypatch, [("likelihood", 1), ("training", 1)], lambda run: run.name)
    run(line, status=130)
    assert "--resume could continue" in run(line).stderr
    assert not checkpoint.exists()
    run("rbm train rows.npy --updates 60 -o model.h5 --force", status=130)
    before = checkpoint.read_bytes()
    assert "another run's" in run(f"{line} --force --checkpoint-every 1e-9").stderr
    assert checkpoint.read_bytes() == before


def test_a_fit_that_is_stopped_while_it_checks_its_moments_keeps_its_first_stage(run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(training, "sampled_mismatch", lambda *_: os.kill(os.getpid(), signal.SIGTERM))
        assert "hopfield.h5.checkpoint" in run(FIT, status=143).stderr
    assert "pseudo" in load("hopfield.h5.checkpoint").training


def test_checkpoints_of_standard_output_go_beside_the_file_that_it_stands_for(tmp_path):
    line = f"{FIT} --columns 1-8 -o /dev/fd/1 --checkpoint-every 1e-9"
    with Path("model.h5").open("w") as output:
        Processes(tmp_path).run(line, stdout=output)
    assert load("model.h5").machine.units == 8


def test_a_poor_fit_gets_all_of_its_advice(run, monkeypatch):
    monkeypatch.setattr(training, "_POOR_FIT", 0)
    stderr = run(f"{FIT} --time-limit 1e-9").stderr
    assert stderr.endswith("try another --l2, or `rbm train`.\n")


def test_a_diverged_stack_can_be_tried_again_at_a_lower_rate(run):
    line = f"{STACK} --updates 100 --checkpoint-every 1e-9"
    assert "diverged" in run(f"{line} --learning-rate 1e11", status=1).stderr
    assert load("rbm.h5.checkpoint").machine.sizes == [21, 6]
    run(f"{STACK} --updates 20 --learning-rate 0.1")


def test_a_fit_with_no_time_to_choose_its_penalty_takes_a_moderate_one(run):
    assert "so it is 21." in run("hopfield fit rows.npy --seed 1 --time-limit 1e-9").stderr
