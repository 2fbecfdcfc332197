import json
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def files(run):
    rows = np.random.default_rng(0).integers(2, size=(300, 40))
    for name, part in zip(["data", "test", "fresh"], np.split(rows, 3), strict=True):
        np.savetxt(f"{name}.csv", part, "%d", ",")


def test_the_table_ends_with_a_verdict(run):
    assert run("rbm compare data.csv fresh.csv").stdout.endswith("no sign of copying.\n")
    copied = run("rbm compare data.csv -", input=Path("data.csv").read_text()).stdout
    assert copied.endswith("The samples copy rows of the data.\n")


def test_json_holds_both_columns(run):
    report = json.loads(run("rbm compare data.csv data.csv --test test.csv --json").stdout)
    assert (report["rows"], report["baseline"], report["copying"]) == (100, "test", True)
    assert (report["samples"]["exact_copies"], report["real"]["exact_copies"]) == (1, 0)


def test_samples_lack_the_ignored_columns(run):
    lines = Path("data.csv").read_text().splitlines()
    Path("labelled.csv").write_text("".join(f"7,{line}\n" for line in lines))
    expected = run("rbm compare data.csv fresh.csv").stdout
    assert run("rbm compare labelled.csv fresh.csv --ignore 1").stdout == expected


def test_bad_input_is_explained(run):
    assert "at least 20" in run("rbm compare data.csv -", "0," * 39 + "1\n", status=1).stderr
    assert "standard input" in run("rbm compare data.csv -", "0,1\n" * 30, status=1).stderr
    assert "Only one" in run("rbm compare - -", status=2).stderr


def save_clusters(name, counts):
    rng = np.random.default_rng(sum(counts))
    centres = np.random.default_rng(0).random((3, 60)) < 0.5
    np.save(name, centres.repeat(counts, axis=0) ^ (rng.random((sum(counts), 60)) < 0.2))


def test_wrong_shares_of_the_clusters_fail_a_strict_comparison(run):
    for name, counts in {
        "data": [1040, 520, 440],
        "good": [261, 130, 110],
        "bad": [215, 200, 85],
    }.items():
        save_clusters(name, counts)
    assert "cluster 3" in run("rbm compare data.npy good.npy --strict").stdout
    assert "clusters' shares" in run("rbm compare data.npy bad.npy").stdout
    report = json.loads(run("rbm compare data.npy bad.npy --strict --json", status=1).stdout)
    assert not report["clusters_agree"]
    assert report["clusters"]["data"] == pytest.approx([0.52, 0.26, 0.22], abs=0.002)
    assert report["clusters"]["samples"] == pytest.approx([0.43, 0.4, 0.17], abs=0.005)


def test_samples_are_compared_with_the_weighted_rows(run):
    save_clusters("data", [800, 100, 100])
    save_clusters("even", [200, 200, 200])
    np.savetxt("weights.txt", np.repeat([1, 8, 8], [800, 100, 100]))
    run("rbm compare data.npy even.npy --strict", status=1)
    run("rbm compare data.npy even.npy --strict --weights weights.txt")


def test_near_copies_of_a_sequence_share_one_weight(run):
    letters = np.random.default_rng(0).choice(list("ACGT"), (600, 30))
    letters[:200, 1:] = letters[0, 1:]
    for name, rows in {"family": letters[:400], "fresh": letters[400:]}.items():
        Path(f"{name}.fasta").write_text("".join(f">s\n{''.join(row)}\n" for row in rows))
    run("rbm compare family.fasta fresh.fasta --strict")
    run("rbm compare family.fasta fresh.fasta --strict --identity 0", status=1)
