"""The cache of compiled kernels, in a copy of the package. Enumerating spins compiles fastest."""

import itertools
import json
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest

from tests.processes import ROOT, finish

EVALUATE = "hopfield evaluate --method exact --json"
OLDER_CALLEE = "\nimport numba\nlowest_bit = numba.njit(lambda word: 0)\n"
# Ways for a module in cpu/middle/ to reach the function in cpu/far/nested/callee.py.
ROUTES = [
    ("from rbmcli.backends.cpu.far.nested.callee import value", "value"),
    ("from rbmcli.backends.cpu.far.nested import callee", "callee.value"),
    ("from ..far.nested.callee import value", "value"),
    ("from ..far.nested import (\n    callee as other,\n)", "other.value"),
    ("from ..far import value", "value"),
    ("from .. import far", "far.nested.callee.value"),
    ("import rbmcli.backends.cpu.far.nested.callee as other", "other.value"),
    ("import rbmcli.core", "rbmcli.backends.cpu.far.value"),
    ("try:\n    from ..far.nested.callee import value\nfinally:\n    pass", "value"),
]
RUN_KERNELS = f"""
from importlib import import_module
kernels = [import_module(f"rbmcli.backends.cpu.top{{n}}").value_of for n in range({len(ROUTES)})]
print([(kernel(), bool(kernel.stats.cache_hits)) for kernel in kernels])
"""


@pytest.fixture
def site(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(ROOT / "rbmcli", tmp_path / "site/rbmcli", ignore=ignored).parent


@pytest.fixture
def env(site):
    return {"PYTHONPATH": site, "HOME": site, "XDG_CACHE_HOME": site, "NUMBA_CACHE_DIR": ""}


@pytest.fixture
def log_z(run):
    np.save("rows.npy", np.random.default_rng(0).random((2, 6)) < 0.5)
    run("hopfield store rows.npy --rule hebb")
    states = np.array(list(itertools.product((-1, 1), repeat=6)))
    with h5py.File("hopfield.h5") as file:
        energies = -np.einsum("si,ij,sj->s", states, file["weights"][()], states) / 2
    return pytest.approx(np.logaddexp.reduce(-energies))


def answer(result):
    return json.loads(result.stdout)["log_z"]


def test_a_read_only_install_works_without_a_cache(processes, site, env, log_z):
    for folder in site.glob("**/"):
        folder.chmod(0o555)
    assert answer(processes.run(EVALUATE, env=env)) == log_z
    assert not list(site.rglob("*.nb?"))


def test_a_full_disk_costs_only_the_cache(processes, site, env, log_z):
    env |= {"PYTHONDONTWRITEBYTECODE": "1"}
    assert answer(processes.run(EVALUATE, env=env, file_limit=4000)) == log_z
    assert not list(site.rglob("*.nbc"))


def test_four_commands_fill_a_cold_cache_at_once(processes, env, log_z):
    racers = [processes.start(EVALUATE, env=env) for _ in range(4)]
    results = [finish(racer) for racer in racers]
    later = processes.run(EVALUATE, env=env)
    assert [answer(result) for result in (*results, later)] == [log_z] * 5
    assert any("compiling" in result.stderr for result in results)
    assert "compiling" not in later.stderr


def test_an_upgraded_callee_retires_its_callers_cache(processes, site, env, log_z):
    callee = site / "rbmcli/backends/cpu/simd.py"
    current = callee.read_text()
    callee.write_text(current + OLDER_CALLEE)
    assert answer(processes.run(EVALUATE, env=env)) != log_z
    assert list(site.rglob("*.nbc"))
    callee.write_text(current)
    assert answer(processes.run(EVALUATE, env=env)) == log_z


def test_an_edit_to_a_nested_callee_clears_the_cache_however_it_is_imported(site, env):
    def write(name, text):
        file = site / "rbmcli/backends/cpu" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        (file.parent / "__init__.py").touch()
        file.write_text(text)

    def function(decorator, name, result):
        imported = f"from rbmcli.backends.cpu.jit import {decorator}"
        return f"\n{imported}\n@{decorator}\ndef {name}():\n    return {result}\n"

    def values_and_hits(value):
        write("far/nested/callee.py", function("helper", "value", value))
        command = [sys.executable, "-B", "-c", RUN_KERNELS]
        return subprocess.check_output(command, env=env, cwd=site, text=True).strip()

    write("far/__init__.py", "from .nested.callee import value")
    for n, (statement, call) in enumerate(ROUTES):
        write(f"middle/route{n}.py", statement + function("helper", "relay", f"{call}()"))
        relay = f"from rbmcli.backends.cpu.middle.route{n} import relay"
        write(f"top{n}.py", relay + function("kernel", "value_of", "relay()"))
    for value, cached in ((1, False), (1, True), (22, False)):
        assert values_and_hits(value) == str([(value, cached)] * len(ROUTES))
