"""Running the commands as real processes, in one folder."""

import os
import resource
import shlex
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Only a hang takes this long, even on a busy machine with a cold cache.
PATIENCE = 120
# Root ignores permissions, unless it gives that right up.
_OBEY = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.getuid() == 0 else []


class Processes:
    def __init__(self, folder):
        self.folder, self._started = folder, []

    def start(self, line, *, env=None, file_limit=None, launch=("-m", "rbmcli"), **streams):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))

        usual = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
        process = subprocess.Popen(
            [*_OBEY, sys.executable, *launch, *shlex.split(line)],
            cwd=self.folder,
            env=usual | {"PYTHONPATH": str(ROOT)} | (env or {}),
            text=True,
            preexec_fn=limit if file_limit else None,
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams,
        )
        self._started.append(process)
        return process

    def run(self, line, status=0, **options):
        return finish(self.start(line, **options), status)

    def kill_all(self):
        for process in self._started:
            with process:
                process.kill()


def finish(process, status=0):
    """Wait for the given exit status, reached without a traceback."""
    stdout, stderr = process.communicate(timeout=PATIENCE)
    assert process.returncode == status, stderr
    assert "Traceback" not in stderr, stderr
    return subprocess.CompletedProcess(process.args, status, stdout, stderr)


def wait_until(condition, process):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.002)
