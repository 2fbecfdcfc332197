import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rbmcli.plots import canvas

DATA = Path(__file__).parents[2] / "data"


@pytest.fixture
def figures(monkeypatch):
    """The figures that commands draw, kept instead of rendered."""
    drawn = []
    monkeypatch.setattr(canvas, "render", lambda draw, _format: drawn.append(draw()) or b"")
    return drawn


def test_a_grid_holds_the_rows_pixels_and_marks_unknown_ones(run, figures):
    run("rbm show -n 2 -o grid.png", input="1,0,0,?\n0,1,1,1\n1,1,1,1\n")
    sheet = figures[0].axes[0].images[0].get_array()
    assert sheet[:2, :, 2].tolist() == [[238, 17, 255, 17, 238, 255], [17, 10, 255, 238, 238, 255]]


def test_names_are_plain_text_in_every_format(run):
    for suffix in ("svg", "pdf", "png"):
        run(f"rbm show -o g.{suffix}", input="$\\frac$,b,c\n1,0,1\n0,1,1\n")
    assert "<!-- $\\frac$ -->" in Path("g.svg").read_text()
    assert Path("g.pdf").read_bytes().startswith(b"%PDF")
    with Image.open("g.png") as image:
        assert image.format == "PNG"


@pytest.mark.parametrize("line", ["rbm plot curve", "rbm sample -o a.png", "rbm show x -o a.svg"])
def test_missing_matplotlib_is_said_before_any_input_is_read(run, monkeypatch, line):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "pip install '.[plot]'" in run(line, status=1).stderr


def test_samples_are_drawn_against_the_datas_moments(run, figures):
    data, samples = np.random.default_rng(0).integers(2, size=(2, 50, 5))
    np.save("a.npy", data)
    np.save("b.npy", samples)
    run("rbm plot samples a.npy b.npy")
    means, pairs, components = (axes.lines[0].get_xydata().T for axes in figures[0].axes)
    assert np.allclose(means, [data.mean(axis=0), samples.mean(axis=0)])
    covariances = [np.cov(rows.T, bias=True) for rows in (data, samples)]
    assert np.allclose(pairs, [each[np.triu_indices(5, 1)] for each in covariances])
    assert np.allclose(components.var(axis=1), np.linalg.eigvalsh(covariances[0])[:-3:-1])


def test_hopfield_charts_show_what_recall_does(run, figures):
    run(f"hopfield store {DATA}/letters.txt")
    probes = run(f"hopfield corrupt {DATA}/letters.txt --flip 0.05 --seed 1").stdout
    printed = run("hopfield recall --trace --seed 2", input=probes).stderr
    run("hopfield plot energy -n 2 --seed 2", input=probes)
    run("hopfield plot recall -n 2 --seed 2", input=probes)
    energies = figures[0].axes[0].lines[1].get_ydata()
    assert "probe 2: " + " ".join(f"{energy:.10g}" for energy in energies) in printed
    assert [text.get_text() for text in figures[1].axes[0].texts] == [*"ABAB", "exact", "exact"]


def test_capacity_reads_the_table_the_json_and_the_csv(run, figures):
    line = "hopfield capacity --units 50 --trials 2 --values 0.1,0.4 --seed 1"
    run(f"{line} -o c.csv")
    for text in (run(line).stdout, run(f"{line} --json").stdout, Path("c.csv").read_text()):
        run("hopfield plot capacity", input=text)
    expected = np.genfromtxt("c.csv", delimiter=",", skip_header=1, usecols=(0, 4))
    for figure in figures:
        assert np.allclose(figure.axes[0].lines[0].get_xydata(), expected, atol=5e-5)
    assert "line 2" in run("hopfield plot capacity", input="a,b\n1,2\n", status=1).stderr


def test_a_wrong_file_or_suffix_is_refused_and_nothing_is_written(run):
    assert "is not a trace" in run(f"rbm plot trace {DATA}/digits.h5", status=1).stderr
    assert ".png, .svg or .pdf" in run("rbm plot curve -o a.jpg", status=1).stderr
    assert not list(Path().iterdir())


def test_a_deep_belief_network_shows_its_lowest_filters_and_refuses_a_curve(run, figures):
    rows = "a,b,class\n" + "0,1,x\n1,0,y\n1,1,x\n" * 4
    run("rbm train --labels class --hidden 5,3 --updates 2 --seed 1", input=rows)
    run("rbm plot filters")
    assert np.unique(figures[0].axes[0].images[0].get_array(), axis=0).shape == (5, 2)
    assert "no single learning curve" in run("rbm plot curve", status=1).stderr
