"""Model files that a release wrote must open, and give the same numbers, in every later one.

Neither the files nor the numbers here may change.
"""

import json
import shutil
from pathlib import Path

import pytest

import rbmcli

# fmt: off
FORMAT_1 = {
    "rbm score -m rbm.h5 bits.csv": [-4.025970397, -3.770765615, -4.496440357, -3.779100007],
    "rbm score -m ladder.h5 bits.csv": [-3.80281871, -3.814018767, -4.663964292, -3.824927047],
    "rbm score -m typed.h5 table.csv": [-4.084140622, -4.094043626, -4.975117234, -4.479227526],
    "rbm transform -m dbn.h5 bits.csv": [
        0.1819634, 0.1833235, 0.1854913, 0.181825, 0.1830743, 0.1847742,
        0.1812922, 0.1834531, 0.1848469, 0.1819417, 0.1835614, 0.1856574,
    ],
    "hopfield energy -m memory.h5 bits.csv": [-5.666666667, -5.5, -5.666666667, -3],
    "hopfield energy -m dense.h5 bits.csv": [-6.127228852, -6.127007984, -6.018200544, -6.01852387],
    "hopfield energy -m sparse.h5 bits.csv": [1, 5, 1, -1],
}
# fmt: on


@pytest.fixture(autouse=True)
def _files(run):
    shutil.copytree(Path(__file__).parent / "format1", ".", dirs_exist_ok=True)


@pytest.mark.parametrize(("line", "numbers"), FORMAT_1.items())
def test_the_numbers_are_unchanged(run, line, numbers):
    found = run(line).stdout.replace(",", " ").split()
    assert list(map(float, found)) == pytest.approx(numbers, rel=1e-6)


def test_the_coding_and_the_ladder_come_back(run):
    assert run("rbm sample typed.h5 --steps 1").stdout.startswith("size,colour,spin,ripe,kind\n")
    assert "rungs" in run("rbm sample ladder.h5 --steps 1").stderr


@pytest.mark.parametrize("model", ["rbm.h5", "ladder.h5"])
def test_training_can_be_extended(run, model):
    run(f"rbm train bits.csv -o {model} --resume --updates 60")
    assert json.loads(run(f"rbm info {model} --json").stdout)["updates"] == 60


@pytest.mark.parametrize("method", ["pcd", "pt", "ptt"])
def test_a_stopped_run_resumes_to_the_weights_that_its_release_reached(run, method):
    stopped = rbmcli.load(f"{method}.h5.checkpoint")
    run(f"rbm train table.csv -o {method}.h5 --resume")
    resumed, whole = rbmcli.load(f"{method}.h5"), rbmcli.load(f"{method}-whole.h5")
    assert abs(stopped.weights - whole.weights).max() > 1e-3
    for name in ("weights", "visible_bias", "hidden_bias"):
        # Another processor may round differently.
        assert getattr(resumed, name) == pytest.approx(getattr(whole, name), abs=1e-5)
