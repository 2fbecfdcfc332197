from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy import io, sparse

TABLE = "age,town,height\n31,Oslo,1.62\n45,Rome,?\n27,Oslo,1.8\n"
WORDS = "red,big\nblue,big\nred,small\nred,big\nblue,small\n"


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        (TABLE.replace(",", ";").replace(".", ","), TABLE),
        ("Survey,,\n" + TABLE, TABLE),
        ("Survey, 2024\n\n" + TABLE.replace(",", "\t"), TABLE),
        (",0,1\n0,a,1.5\n1,b,2.5\n", "a,1.5\nb,2.5\n"),
        (">a\nac\n.X\n>b\nEFGH\n", "A,C,-,X\nE,F,G,H\n"),
    ],
)
def test_spellings_give_the_clean_table(run, text, clean):
    assert run("rbm convert", input=text).stdout == clean


@pytest.mark.parametrize("header", ["", "colour,size\n"])
def test_the_first_line_of_an_all_text_table(run, header):
    run("rbm convert -o t.npy", input=header + WORDS)
    assert np.load("t.npy").shape == (5, 2)


@pytest.mark.parametrize("name", ["t.h5", "t.npz"])
def test_a_mixed_table_survives_an_array_file(run, name):
    run(f"rbm convert -o {name}", input=TABLE)
    assert run(f"rbm convert {name}").stdout == TABLE


def test_unaligned_sequences_are_named(run):
    assert '"b" has 3 sites' in run("rbm convert", input=">a\nACGT\n>b\nACG\n", status=1).stderr


def test_array_formats(run):
    rows = np.array([[0, 2], [3, 0], [0, 5]], np.uint8)
    sparse.save_npz("s.npz", sparse.csc_matrix(rows))
    io.savemat("m.mat", {"x": rows})
    Path("idx").write_bytes(b"\0\0\x08\x02\0\0\0\x03\0\0\0\x02" + rows.tobytes())
    with h5py.File("p.h5", "w") as file:
        frame = file.create_group("frame")
        frame.attrs.update(pandas_type="frame", nblocks=1)
        frame.update(axis0=[0, 1], axis1=[0, 1, 2], block0_items=[1, 0])
        frame["block0_values"] = rows[:, ::-1]
    for name in ("s.npz", "m.mat", "idx", "p.h5"):
        assert run(f"rbm convert {name}").stdout == "0,2\n3,0\n0,5\n"
