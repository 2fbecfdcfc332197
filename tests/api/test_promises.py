"""The public names, their signatures, and the manual's examples."""

import inspect
import pickle
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

import rbmcli
from rbmcli.api.public.calls import Reading
from rbmcli.cli import main

ROOT = Path(__file__).parents[2]
EFFORT = "method='auto', precision=0.05, max_steps=None, seed=None, threads=None, **reading"
AVERAGING = "chains=4, steps=100, seed=0, threads=None, **reading"
TRAINING = (
    "hidden method epochs updates time_limit labels valid valid_labels valid_share weights "
    "identity units binarize gibbs_steps batch_size chains optimizer learning_rate momentum decay "
    "l1 l2 sparsity sparsity_cost label_weight seed threads"
)
SIGNATURES = {
    "train": f"data, *, {TRAINING.replace(' ', '=None, ')}=None, **reading",
    "sample": "model, *, samples=10, steps=1000, chains=None, thin=10, sampler='auto', "
    "temperature=1.0, start=None, given=None, seed=None, threads=None",
    "evaluate": f"model, data=None, *, labels=None, temperature=None, {EFFORT}",
    "score": f"model, data, *, labels=None, free_energy=False, {EFFORT}",
    "transform": f"model, data, *, reconstruct=False, {AVERAGING}",
    "impute": f"model, data, *, labels=None, probabilities=False, {AVERAGING}",
    "classify": f"model, data, *, probabilities=False, {AVERAGING}",
    "store": "data, *, rule='projection', margin=None, degree=None, beta=None, thresholds=0.0, "
    "**reading",
    "recall": "model, data, *, update='async', order='random', max_sweeps=100, clamp=False, "
    "temperature=0.0, seed=None, threads=None, **reading",
    "energy": "model, data, **reading",
    "fit": "data, *, method='likelihood', l2=None, time_limit=None, seed=None, threads=None, "
    "**reading",
    "anneal": "model, *, samples=1, steps=None, chains=None, order='fixed', time_limit=None, "
    "seed=None, threads=None",
    "read_problem": "path, *, format=None, maximize=False",
    "load": "path",
    "save": "model, path, *, force=False",
}


def parameters(name):
    return inspect.signature(getattr(rbmcli, name)).parameters.values()


def test_names():
    assert set(rbmcli.__all__) == {*SIGNATURES, "Model", "RbmError", "__version__"}
    assert " ".join(name for name in dir(rbmcli.Model) if not name.startswith("_")) == (
        "classes columns hidden_bias kind thresholds visible_bias weights"
    )
    assert (
        " ".join(Reading.__annotations__) == "columns ignore missing header encoding shape format"
    )


@pytest.mark.parametrize("name", SIGNATURES)
def test_signatures(name):
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters(name)])
    assert str(bare) == f"({SIGNATURES[name]})"


COMMANDS = {
    "rbm": "train sample evaluate score transform impute classify",
    "hopfield": "sample evaluate store recall energy fit anneal read_problem",
}
# The other program's keywords, which these commands lack.
ABSENT = {"rbm evaluate temperature", "hopfield evaluate labels", "hopfield sample given"}
# A keyword's default and its flag's. None lets a command tell that the flag was not given, as
# --resume and --append must, and lets `evaluate` take a model that has no temperature.
DIFFERENT = {
    "hopfield fit method": ("likelihood", None),
    "hopfield store rule": ("projection", None),
    "hopfield store thresholds": (0.0, None),
    "hopfield evaluate temperature": (None, 1.0),
}


@pytest.mark.parametrize(
    ("program", "name"),
    [(program, name) for program in COMMANDS for name in COMMANDS[program].split()],
)
def test_keywords_are_flags_with_their_defaults(program, name):
    group = getattr(main, program)
    command = group.get_command(click.Context(group), "import" if name == "read_problem" else name)
    flags = {each.name: each.to_info_dict()["default"] for each in command.params}
    for each in (each for each in parameters(name) if each.kind == each.KEYWORD_ONLY):
        place = f"{program} {name} {each.name}"
        assert (each.name in flags) == (place not in ABSENT), place
        if place not in ABSENT:
            expected = DIFFERENT.get(place, (each.default, each.default))
            assert repr((each.default, flags[each.name])) == repr(expected), place


def test_the_stub_is_not_stale():
    pytest.importorskip("ruff")
    script = [sys.executable, "-m", "scripts.stub"]
    assert subprocess.check_output(script, cwd=ROOT) == (ROOT / "rbmcli/__init__.pyi").read_bytes()


@pytest.mark.parametrize(
    ("make", "keywords"),
    [
        ("store", {"rule": "hebb"}),
        ("store", {"rule": "exponential"}),
        ("train", {"hidden": 2, "updates": 2}),
        ("train", {"hidden": [2, 2], "updates": 2}),
    ],
)
def test_a_model_pickles(make, keywords):
    rows = [[1, -1, 1, 1], [-1, 1, 1, -1]]
    model = getattr(rbmcli, make)(rows, **keywords)
    use = rbmcli.energy if make == "store" else rbmcli.transform
    expected = use(model, rows)
    assert (use(pickle.loads(pickle.dumps(model)), rows) == expected).all()


def test_import_is_lazy_and_calls_are_silent():
    script = (
        "import sys, rbmcli, rbmcli.cli.main; assert 'numpy' not in sys.modules\n"
        "rbmcli.store([[1, 1, 1, 1], [1, 1, 1, 0], [1, 1, 0, 1]], rule='hebb')"  # This warns.
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=ROOT)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_the_manuals_examples(tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)
    exec("\n".join(blocks), {})
    assert (tmp_path / "rbm.h5").exists()
