import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rbmcli.io.reading import read_dataset, stream_rows

BITS = np.random.default_rng(0).integers(0, 2, (3, 8, 12)).astype(np.uint8)


@pytest.fixture
def folder(run):
    Path("in").mkdir()
    Image.fromarray(np.dstack([BITS[1] * 100 + 80] * 3)).save("in/b.BMP")
    Image.fromarray(BITS[0].astype(np.uint16) * 40000 + 1000).save("in/a.png")
    Image.fromarray(np.dstack([0 * BITS[2], 255 - 255 * BITS[2]])).save("in/c é.png")
    Path("in/notes.txt").write_text("three pictures")


def rows(source):
    with stream_rows(source, allow_missing=True) as stream:
        return np.concatenate([batch.values for batch in stream])


def test_deep_colour_and_transparent_images_are_thresholded_in_order(folder):
    data = read_dataset("in")
    assert data.names == ("a.png", "b.BMP", "c é.png")
    assert data.coding.shape == (8, 12)
    np.testing.assert_array_equal(rows("in"), BITS.reshape(3, -1))
    np.testing.assert_array_equal(rows("in/b.BMP"), BITS[1].reshape(1, -1))


def test_recalled_images_keep_their_names_through_a_pipe(run, folder):
    assert "notes.txt" in run("hopfield store in").stderr
    probes = run("hopfield corrupt in --flip 0.05 --seed 1").stdout
    run("hopfield recall -o out/ --seed 1", input=probes)
    for name, bits in zip(["a", "b", "c é"], BITS, strict=True):
        with Image.open(f"out/{name}.png") as image:
            np.testing.assert_array_equal(image, bits * 255)


def test_unknown_pixels_survive(run, folder):
    run("hopfield corrupt in --mask 0.3 --seed 1 -o masked --to images")
    run("hopfield corrupt in --mask 0.3 --seed 1 -o masked.txt")
    assert np.isnan(rows("masked")).any()
    np.testing.assert_array_equal(rows("masked"), rows("masked.txt"))


def test_file_names_are_safe_and_distinct(run):
    glyphs = "".join(f"> {name}\n#.\n.#\n\n" for name in ["../up", "A", "a", "a-2", ""])
    run("hopfield corrupt --flip 0 -o out/", input=glyphs)
    written = {str(path) for path in Path().rglob("*") if path.is_file()}
    assert written == {f"out/{stem}.png" for stem in ["_._up", "A", "a-2", "a-2-2", "000005"]}


@pytest.mark.parametrize("line", ["in -o in/", "in/a.png -o ./in/", "in -o in/a.png --to csv"])
def test_inputs_are_replaced_only_by_force(run, folder, line):
    before = Path("in/a.png").read_bytes()
    assert "--force" in run(f"hopfield corrupt --flip 0.5 {line}", status=1).stderr
    assert Path("in/a.png").read_bytes() == before
    run(f"hopfield corrupt --flip 0.5 {line} --force")
    assert Path("in/a.png").read_bytes() != before


def test_a_bad_image_is_named_and_nothing_is_written(run, folder):
    Image.new("L", (5, 4)).save("in/d.png")
    assert "in/d.png is 4x5" in run("hopfield corrupt in --flip 0.1 -o out/", status=1).stderr
    Path("in/d.png").write_bytes(Path("in/a.png").read_bytes()[:60])
    assert "in/d.png is damaged" in run("hopfield store in", status=1).stderr
    assert [path.name for path in Path().iterdir()] == ["in"]


def test_missing_pillow_says_how_to_install_it(run, folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL", None)
    assert "pip install '.[plot]'" in run("hopfield store in", status=1).stderr
