"""A command's start is mostly imports, so it loads only what it needs."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import rbmcli

PACKAGE = Path(rbmcli.__file__).parent
SLOW = {"scipy.optimize", "scipy.special", "scipy.sparse", "scipy.io", "matplotlib"}


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("rbm info", SLOW | {"numba", "scipy"}),
        ("rbm convert rows.csv", SLOW | {"numba", "scipy"}),
        ("hopfield corrupt rows.csv --flip 0.5", SLOW | {"numba", "scipy"}),
        ("rbm sample -n 1 --steps 1", SLOW),
    ],
)
def test_a_command_loads_only_what_it_needs(run, line, unwanted):
    Path("rows.csv").write_text("0,1,1\n1,0,1\n")
    run("rbm train rows.csv --hidden 2 --updates 1")
    script = (
        "import sys; from rbmcli.__main__ import main\n"
        "main(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, *line.split()], text=True)
    assert unwanted.isdisjoint(printed.split())


def test_commands_and_adapters_use_one_door():
    doors = ("rbmcli.api", "rbmcli.options", "rbmcli.cli", "rbmcli.__version__")
    for path in [*PACKAGE.glob("cli/**/*.py"), PACKAGE / "sklearn.py"]:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("rbmcli"):
                assert all(f"{node.module}.{each.name}".startswith(doors) for each in node.names)
