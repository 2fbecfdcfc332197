import json
import shutil
import string
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

from rbmcli.cli.hopfield import store
from rbmcli.models.memory.rules import RULES
from tests import reference_hopfield as reference

DATA = Path(__file__).parents[2] / "data"
LETTERS = (DATA / "letters.txt").read_text()
TWO = "1,1,1,1,0,0,0,0\n1,0,1,0,1,0,1,0\n"


@pytest.fixture
def letters(run):
    shutil.copy(DATA / "letters.txt", "letters.txt")
    return run("hopfield store letters.txt")


@pytest.fixture
def two(run):
    Path("two.csv").write_text(TWO)
    return run("hopfield store two.csv --rule hebb")


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def glyphs(text):
    return text.strip().split("\n\n")


def test_all_letters_are_fixed_points(run, letters):
    assert letters.stdout == ""
    assert (
        letters.stderr
        == "26 of 26 patterns are stable in 256 units (load 0.102, projection rule)\n"
    )
    assert glyphs(run("hopfield recall letters.txt").stdout) == glyphs(LETTERS)
    found = records(run("hopfield recall letters.txt --json"))
    assert [(r["name"], r["nearest"], r["sweeps"], r["outcome"]) for r in found] == [
        (name, number, 0, "stored") for number, name in enumerate(string.ascii_uppercase, 1)
    ]


def test_noisy_letters_come_back(run, letters):
    probes = run("hopfield corrupt letters.txt --flip 0.1 --repeat 10 --seed 1").stdout
    originals = [glyph for glyph in glyphs(LETTERS) for _ in range(10)]
    for probe, original in zip(glyphs(probes), originals, strict=True):
        assert sum(a != b for a, b in zip(probe, original, strict=True)) == 26
    recalled = glyphs(run("hopfield recall --seed 2", input=probes).stdout)
    assert np.mean([a == b for a, b in zip(recalled, originals, strict=True)]) >= 0.9


def test_hebb_warns_that_it_cannot_hold_the_letters(run):
    notes = run("hopfield store --rule hebb -q", input=LETTERS).stderr
    assert "Warning: 26 of 26 patterns cannot be recalled. Try --rule projection." in notes


def test_too_many_patterns_give_a_warning(run):
    assert "2 of 2 units have no weights" in run("hopfield store", input="0,1\n1,1\n").stderr


def test_the_json_record(run, two):
    assert records(run("hopfield recall --json", input="0,1,0,1,0,1,0,0\n")) == [
        {
            "state": [0, 1, 0, 1, 0, 1, 0, 1],
            "status": "converged",
            "sweeps": 1,
            "energy": -3.0,
            "nearest": 2,
            "overlap": -1.0,
            "outcome": "inverse",
        }
    ]


@pytest.mark.parametrize(
    ("patterns", "probe", "state"),
    [
        ("1,1,-1,-1\n", "1,1,-1,1\n", [1, 1, -1, -1]),
        ("255,255,0,0\n", "255,255,0,255\n", [255, 255, 0, 0]),
        ("a,b,c,d\n1,1,0,0\n", "1,1,0,1\n", [1, 1, 0, 0]),
    ],
)
def test_rows_come_out_in_the_stored_coding(run, patterns, probe, state):
    run("hopfield store", input=patterns)
    assert run("hopfield recall", input=probe).stdout == patterns
    assert records(run("hopfield recall --json", input=probe))[0]["state"] == state


def test_kept_columns_follow_their_rows(run):
    table = "id,a,b,c,d\nfirst,1,1,0,0\n"
    run("hopfield store --ignore id --rule hebb", input=table)
    kept = "a,b,c,d,id\n1,1,0,0,first\n"
    assert run("hopfield recall --keep id", input=table).stdout == kept
    assert run("hopfield corrupt --flip 0 --ignore id --keep id", input=table).stdout == kept
    assert run("hopfield energy --keep id", input=table).stdout == "-1.5,first\n"
    for command in ("recall", "energy"):
        (record,) = records(run(f"hopfield {command} --keep id --json", input=table))
        assert record["kept"] == {"id": "first"}


def test_recall_writes_files(run, two):
    assert run("hopfield recall two.csv -o states.h5").stdout == ""
    with h5py.File("states.h5") as file:
        np.testing.assert_array_equal(file["samples"], np.loadtxt("two.csv", delimiter=","))


def test_cycles_and_the_sweep_limit_give_warnings(run, letters):
    noise = run("hopfield corrupt letters.txt --flip 0.5 --seed 1").stdout
    result = run("hopfield recall --max-sweeps 1 --order fixed -q", input=noise)
    assert "of 26 probes did not converge" in result.stderr
    assert "--max-sweeps" in result.stderr
    run("hopfield store --force", input="1,1\n")
    result = run("hopfield recall --update sync --json", input="1,0\n1,1\n")
    assert [record["status"] for record in records(result)] == ["cycle", "converged"]
    assert "1 of 2 probes did not converge: they ended in a 2-cycle" in result.stderr


@pytest.mark.parametrize("command", ["recall", "corrupt --flip 0.2"])
def test_the_reported_seed_repeats_a_run(run, letters, command):
    noise = run("hopfield corrupt letters.txt --flip 0.5 --seed 1").stdout
    first = run(f"hopfield {command}", input=noise)
    seed = int(first.stderr.removeprefix("seed "))
    assert run(f"hopfield {command} --seed {seed}", input=noise).stdout == first.stdout
    assert run(f"hopfield {command} --seed {seed + 1}", input=noise).stdout != first.stdout


def test_repeats_differ_across_batches(run):
    pattern = ",".join("0" * 64) + "\n"
    probes = run("hopfield corrupt --flip 0.5 --repeat 2 --seed 1", input=pattern * 1100).stdout
    assert len(set(probes.splitlines())) == 2200


def test_masks_are_written_as_question_marks_which_recall_fills(run, letters):
    probes = run("hopfield corrupt letters.txt --mask 0.25 --seed 1").stdout
    assert {glyph.count("?") for glyph in glyphs(probes)} == {64}
    assert glyphs(run("hopfield recall --clamp --seed 1", input=probes).stdout) == glyphs(LETTERS)


@pytest.mark.parametrize("separator", [",", "\n", " "])
def test_energies_with_a_file_of_thresholds(run, separator):
    thresholds = [0.5, -0.25, 0, 1, 2, -3, 0.125, 10]
    Path("theta.txt").write_text(separator.join(map(str, thresholds)) + "\n")
    run("hopfield store --rule hebb --thresholds theta.txt", input=TWO)
    patterns = 2 * np.loadtxt(TWO.splitlines(), int, delimiter=",") - 1
    expected = [reference.energy(reference.hebb(patterns), thresholds, row) for row in patterns]
    assert list(map(float, run("hopfield energy", input=TWO).stdout.split())) == expected
    assert [r["energy"] for r in records(run("hopfield energy --json", input=TWO))] == expected


def test_one_threshold_serves_every_unit(run):
    assert "smaller --thresholds" in run("hopfield store --thresholds -5", input=TWO).stderr
    assert run("hopfield recall", input=TWO).stdout == "1,1,1,1,1,1,1,1\n" * 2


def test_info_reads_a_piped_model(run, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["/bin/hopfield", "store", "-o", "-"])
    model = run("hopfield store -o -", input=LETTERS).stdout_bytes
    assert records(run("hopfield info - --json", input=model)) == [
        {
            "kind": "hopfield",
            "units": 256,
            "coding": "16x16 glyphs",
            "rule": "projection",
            "patterns": 26,
            "stable": 26,
            "load": 26 / 256,
            "command": "hopfield store -o -",
        }
    ]


def test_the_command_offers_every_rule():
    (option,) = (parameter for parameter in store.params if parameter.name == "rule")
    assert set(option.type.choices) == set(RULES)


def test_store_corrupt_energy_and_info_never_import_numba(two):
    script = (
        "import sys; from rbmcli.cli.main import hopfield\n"
        "for line in sys.argv[1:]: hopfield(line.split(), standalone_mode=False)\n"
        "sys.exit('numba' in sys.modules)"
    )
    lines = ["store two.csv --force", "corrupt two.csv --flip 0.5", "energy two.csv", "info"]
    subprocess.run([sys.executable, "-c", script, *lines], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("line", "text", "status", "cause"),
    [
        ("store absent.csv --force", None, 1, "absent.csv"),
        ("store --force", "", 1, "standard input"),
        ("store --force", "0,1,1\n1,0\n", 1, "line 2"),
        ("store --force", "0,1,1\n1,x,0\n", 1, "line 2, column 2"),
        ("store --force", "#.\n.#\n\n#..\n.#.\n", 1, "line 4"),
        ("store --force", "0,1,1\n1,?,0\n", 1, "missing"),
        ("store hopfield.h5 -o other.h5", None, 1, "model"),
        ("store arrays.h5 --force", None, 1, "first"),
        ("store two.csv", None, 1, "--force"),
        ("store two.csv -o two.csv", None, 1, "also an input"),
        ("store --thresholds two.csv -o two.csv", TWO, 1, "also an input"),
        ("store two.csv --force --thresholds -", "1,2,3\n", 1, "3 thresholds"),
        ("store two.csv --force --thresholds absent.txt", None, 1, "absent.txt"),
        ("store two.csv --force --thresholds nan", None, 2, "finite"),
        ("store --force --thresholds -", TWO, 2, "both"),
        ("store two.csv --force --rule oja", None, 2, "projection"),
        ("recall -o two.csv", "0,1,1\n", 1, "8"),
        ("recall -m arrays.h5", TWO, 1, "not an rbmcli model"),
        ("recall -m absent.h5", TWO, 1, "absent.h5"),
        ("recall -o hopfield.h5", TWO, 1, "--force"),
        ("recall --max-sweeps 0", TWO, 2, "--max-sweeps"),
        ("recall --json -o out.csv", TWO, 2, "--json"),
        ("energy", "0,1,1\n", 1, "8"),
        ("energy two.csv -o two.csv", None, 1, "also an input"),
        ("corrupt", TWO, 2, "--flip"),
        ("corrupt --flip 15", TWO, 2, "--flip"),
        ("corrupt --flip -0.1", TWO, 2, "0<=x<=1"),
        ("corrupt --mask nan", TWO, 2, "nan is not a finite number"),
        ("corrupt --flip 0.6 --mask 0.6", TWO, 2, "more than 1"),
        ("corrupt two.csv --flip 0.1 -o two.csv", None, 1, "also an input"),
        ("info two.csv", None, 1, "not an rbmcli model"),
    ],
)
def test_errors_name_the_cause_and_leave_files_alone(run, two, line, text, status, cause):
    with h5py.File("arrays.h5", "w") as file:
        file["first"] = file["second"] = np.eye(8)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(f"hopfield {line}", input=text, status=status)
    message = result.stderr.partition("Error: ")[2]
    assert cause in message
    assert len(message.splitlines()) <= 2
    assert result.stdout == ""
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
