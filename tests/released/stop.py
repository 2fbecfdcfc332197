"""Runs `rbm` with these arguments, and interrupts its training at update 100. For make.sh."""

import os
import signal
import sys

from rbmcli.cli.main import rbm


def stop_at_100(frame, event, _argument):
    run = frame.f_locals.get("self") if (event, frame.f_code.co_name) == ("call", "step") else None
    if getattr(run, "update", 0) >= 100:
        sys.setprofile(None)
        os.kill(os.getpid(), signal.SIGINT)


sys.setprofile(stop_at_100)
rbm()
