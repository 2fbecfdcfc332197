import os
import shlex

import pytest
from click.testing import CliRunner

from rbmcli import backends
from rbmcli.backends.array.backend import ArrayBackend
from rbmcli.cli import main
from rbmcli.core import workers


@pytest.fixture(autouse=True)
def _own_core(monkeypatch):
    """Workers of pytest-xdist fill the cores already. `with_threads` tests the sharing of work."""
    if "PYTEST_XDIST_WORKER" in os.environ:
        monkeypatch.setattr(workers, "_available_cores", lambda: 1)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command line in this process, in an empty folder, and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def run_line(line, input=None, status=0):
        program, *arguments = shlex.split(line)
        result = CliRunner().invoke(
            getattr(main, program), arguments, input=input, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    return run_line


@pytest.fixture
def with_threads(monkeypatch):
    """Call a function on a given number of threads, sharing out even the smallest jobs."""
    monkeypatch.setattr(workers, "WORK_WORTH_SHARING", 1)

    def call(count, function):
        monkeypatch.setattr(workers, "_threads", count)
        return function()

    return call


@pytest.fixture(params=["cpu", "array"])
def backend(request, monkeypatch):
    """Run a test on each back end alone. Every back end must pass all the tests that use this."""
    only = {"cpu": backends.cpu.CpuBackend, "array": ArrayBackend}[request.param]
    monkeypatch.setattr(backends, "BACKENDS", [only])
