import gzip
import itertools

import numpy as np
import pytest
import scipy.io
import scipy.sparse

from rbmcli.api.hopfield.problems import read_problem, write_problem
from rbmcli.core.errors import RbmError
from rbmcli.io.exchange.problems import FORMATS
from rbmcli.io.models import load_model
from rbmcli.models.pairwise.ising import Ising
from rbmcli.models.pairwise.model import PairwiseModel

SPINS = np.array(list(itertools.product([-1, 1], repeat=4)))
a, b, c, d = SPINS.T
w, x, y, z = (SPINS.T + 1) // 2
MATRIX = np.array([[0, 2, 0, -0.3], [2, 0, 1, 0], [0, 1, 0, 0], [-0.3, 0, 0, 0]])
ENERGY = -2 * a * b - b * c + 0.3 * a * d
BANNER = "%%MatrixMarket matrix coordinate real"
# Each file, and its objective in every state.
FILES = {
    "g.txt": ("4 3\n1 2 3\n3 2 -1\n1 3 0.1\n", 3 * (a != b) - (b != c) + 0.1 * (a != c)),
    "b.sparse": ("4 3\n1 1 -5\n1 2 3\n3 4 -0.7\n", -5 * w + 6 * w * x - 1.4 * y * z),
    "q.qubo": ("c hi\np qubo 0 4 1 2\n1 1 -5\n0 1 3\n1 2 1e-7\n", -5 * x + 3 * w * x + x * y / 1e7),
    "s.coo": ("# vartype=SPIN\n0 0 -1\n0 1 2\n3 2 -4.5", -a + 2 * a * b - 4.5 * c * d),
    "x.coo": ("# vartype=BINARY\n0 0 -1\n0 1 2\n3 2 -4.5", -w + 2 * w * x - 4.5 * y * z),
    "w.csv": ("6,2,0,-0.3\n2,0,1,0\n0,1,0,0\n-0.3,0,0,0\n", ENERGY - 3),
    "w.mtx": (f"{BANNER} symmetric\n4 4 3\n2 1 2\n3 2 1\n4 1 -0.3\n", ENERGY),
}


@pytest.fixture
def read(tmp_path):
    def read_text(name, text, **options):
        (tmp_path / name).write_text(text)
        return read_problem(tmp_path / name, **options)

    return read_text


def assert_objective(ising, expected):
    np.testing.assert_allclose(ising.objective.of(ising.energy(SPINS)), expected, 0, 1e-12)


@pytest.mark.parametrize("maximize", [False, True])
@pytest.mark.parametrize("name", FILES)
def test_the_objective_is_the_files_in_every_state(read, name, maximize):
    text, expected = FILES[name]
    model = read(name, text, maximize=maximize)
    assert_objective(model.machine, expected)
    best = expected.max() if maximize or name == "g.txt" else expected.min()
    assert expected[model.machine.energy(SPINS).argmin()] == pytest.approx(best)
    assert model.machine.is_sparse == (name != "w.csv")
    assert model.coding.levels[0] == (0 if name in ("b.sparse", "q.qubo", "x.coo") else -1)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("maximize", [False, True])
@pytest.mark.parametrize("name", FILES)
def test_round_trips_keep_energy_objective_and_sense(read, tmp_path, name, maximize, format):
    text, expected = FILES[name]
    model, path = read(name, text, maximize=maximize), tmp_path / "out"
    if name not in ("g.txt", "w.csv", "w.mtx") and format in ("gset", "dense", "mtx"):
        with pytest.raises(RbmError, match="cannot hold"):
            write_problem(path, model.machine, format)
        return
    write_problem(path, model.machine, format)
    back, energy = read_problem(path, format), model.machine.energy(SPINS)
    assert_objective(back.machine, expected)
    np.testing.assert_allclose(back.machine.energy(SPINS), energy, 0, 1e-12)
    assert back.coding == model.coding
    # A tool that ignores the comment must still rank the states alike.
    plain = "".join(line for line in path.read_text().splitlines(True) if "rbmcli" not in line)
    ranked = read("plain", plain, format=format).machine.energy(SPINS)
    assert np.corrcoef(ranked, energy)[0, 1] == pytest.approx(1)


def test_a_cut_returns_from_a_qubo_as_the_same_graph(run, tmp_path):
    (tmp_path / "g.txt").write_text("4 3 J\r\n1 2 0.1\r\n1 3 0.7\r\n2 3 -1\r\n")
    notes = run("hopfield import g.txt").stderr
    assert 'line 1: ignored "J"' in notes
    assert "--from gset" in notes
    assert "-1 × this file's value" in run("hopfield export -o g.qubo").stderr
    run("hopfield import g.qubo -o back.h5")
    assert run("hopfield export back.h5").stdout == "4 3\n1 2 0.1\n1 3 0.7\n2 3 -1\n"
    assert "--force" in run("hopfield export back.h5 -o back.h5 --to coo", status=1).stderr


@pytest.mark.parametrize("name", [name for name in FILES if name != "b.sparse"])
def test_a_gzipped_pipe_is_recognised_by_content(run, name):
    run("hopfield import", input=gzip.compress(FILES[name][0].encode()))
    assert_objective(load_model("hopfield.h5", PairwiseModel).machine, FILES[name][1])


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
@pytest.mark.parametrize("kind", [np.array, scipy.sparse.coo_array])
def test_matrix_market_agrees_with_scipy(tmp_path, kind, symmetry):
    scipy.io.mmwrite(tmp_path / "w.mtx", kind(MATRIX), symmetry=symmetry)
    ising = read_problem(tmp_path / "w.mtx").machine
    assert_objective(ising, ENERGY)
    write_problem(tmp_path / "out.mtx", ising)
    np.testing.assert_array_equal(scipy.io.mmread(tmp_path / "out.mtx").toarray(), MATRIX)


@pytest.mark.parametrize(
    "text",
    [
        f"{BANNER} symmetric\n2 2 1\n2 1 2.5 ",
        f"% title\n\n{BANNER.lower()} symmetric\n# note\n2 2 1\n% note\n1 2 25e-1\n% end\n",
        f"{BANNER} general\n2 2 2\n2.0 1.0 +2.5\n1 2 2.5 # note\n",
        "%%MatrixMarket matrix coordinate integer symmetric\n2 2 1\n2 1 2.5\n",
        "%%MatrixMarket matrix array real general\n2 2\n0 2.5\n2.5 0\n",
    ],
)
def test_matrix_market_that_scipy_alone_would_refuse_or_misread(read, text):
    assert read("w.mtx", text).machine.weights.toarray().tolist() == [[0, 2.5], [2.5, 0]]


def test_a_matrix_market_pattern_adds_and_reports_repeats(read, caplog):
    text = "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 3\n2 1\n1 2\n3 1\n"
    assert read("w.mtx", text).machine.weights.toarray()[0].tolist() == [0, 2, 1]
    assert "1 entries repeat a pair" in caplog.text


@pytest.mark.parametrize(("name", "save"), [("w.npy", np.save), ("w.txt", np.savetxt)])
def test_numpy_matrices(tmp_path, name, save):
    save(tmp_path / name, MATRIX)
    np.testing.assert_array_equal(read_problem(tmp_path / name).machine.weights, MATRIX)


def test_coo_has_no_exponents_and_names_every_variable(tmp_path):
    write_problem(tmp_path / "p.coo", Ising(np.zeros((2, 2)), np.array([1e-7, 0])))
    assert (tmp_path / "p.coo").read_text() == "# vartype=SPIN\n0 0 0.0000001\n1 1 0\n"


def test_repeats_and_loops_are_reported(run):
    notes = run("hopfield import --from gset", input="4 3\n1 2 1\n2 1 1\n3 3 5\n").stderr
    assert "repeat a pair" in notes
    assert "--from biqmac" in notes
    assert_objective(load_model("hopfield.h5", PairwiseModel).machine, 2 * (a != b))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.txt", "3 2\n1 2 1\n", "line 2: the file ends after 1 of its 2"),
        ("g.txt", "3 2\n1 2 1\n2 3", "line 3: expected `i j value`"),
        ("g.txt", "3 1\n1 2 1\n2 3 1\n", "line 3: more entries"),
        ("g.txt", "3 1\n1 4 1\n", 'line 2: index "4" is out of range'),
        ("g.txt", "3 1\n0 1 1\n", 'line 2: index "0" is out of range'),
        ("g.txt", "3 1\n1 2 nan\n", 'line 2: "nan" is not a finite'),
        ("g.txt", "99999999999 1\n1 2 1\n", "line 1: 99,999,999,999 variables"),
        ("q.qubo", "0 1 1\n", "line 1: expected the header"),
        ("q.qubo", "p qubo 0 2 1 0\n0 1 1\n", "line 1: the header promises 1"),
        ("s.coo", "0 1 1\n", "--from coo-spin"),
        ("s.coo", "# vartype=SPIN\n0 1 1e308\n1 2 1e308\n", "too large"),
        ("w.csv", "0,1\n2,0\n", "row 1, column 2 is 1.0, but row 2, column 1 is 2.0"),
        ("w.csv", "0,1\ninf,0\n", "line 2, column 1"),
        ("w.csv", "0,1,2\n1,0,3\n", "2 rows and 3 columns"),
        ("w.mtx", f"{BANNER} general\n2 2 1\n1 2 1\n", "not symmetric"),
        ("w.mtx", f"{BANNER} skew-symmetric\n2 2 1\n2 1 1\n", "line 1"),
        ("w.mtx", f"{BANNER} symmetric\n2 2 1\n2 1 2,5\n", 'line 3: "2,5" is not a finite'),
        ("w.mtx", f"{BANNER} symmetric\n2 2 1\n2 1 1e999\n", 'line 3: "1e999" is not a finite'),
        ("w.mtx", f"{BANNER} symmetric\n2 2 1\n3 1 2\n", 'line 3: index "3" is out of range'),
        ("w.mtx", f"{BANNER} symmetric\n2 2 1\n2 1 2 7\n", "line 3: expected `i j value`"),
        ("w.mtx", f"{BANNER} symmetric\n2 2 99999999999\n2 1 2\n", "ends after 1 of its"),
        ("w.mtx", "%%MatrixMarket matrix array real symmetric\n3 3\n0\n1\n", "2 of its 6"),
        ("w.mtx", "%%MatrixMarket matrix array real general\n0 0\n", "line 2: 0 variables"),
    ],
)
def test_bad_files_are_named(read, name, text, message):
    with pytest.raises(RbmError) as error:
        read(name, text)
    assert name in str(error.value)
    assert message in str(error.value)
