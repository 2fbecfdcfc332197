import io

import numpy as np

GLYPHS = "> A\n#.#\n.##\n#..\n\n> Beta\n...\n?..\n###\n"


def test_named_glyphs_stand_side_by_side(run):
    assert run("hopfield show", GLYPHS).stdout == "A    Bet\n▀▄█  ▒\n▀    ▀▀▀\n"


def test_pictures_wrap_at_the_terminal_s_width(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "6")
    assert run("rbm show -n 3", "1,0,0,1\n" * 5).stdout == "▀▄  ▀▄\n\n▀▄\n"


def test_an_array_down_a_pipe_takes_a_shape(run):
    content = io.BytesIO()
    np.save(content, [[1, 1, 0, 0, 1, 1]])
    assert run("rbm show --shape 2x3", content.getvalue()).stdout == "▀█▄\n"
    assert "4 pixels" in run("rbm show --shape 2x2", content.getvalue(), status=1).stderr


def test_a_name_cannot_drive_the_terminal(run):
    assert run("rbm show", "> \x1b[2J\n########\n").stdout.startswith("\\x1b[2J\n")
