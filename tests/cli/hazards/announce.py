"""Runs rbmcli, and says on standard output once it is well into its kernels."""

import os
import signal
import sys
import threading
import time
import traceback

from rbmcli.__main__ import main


def announce():
    sightings = 0
    while sightings < 20:
        time.sleep(0.01)
        stacks = [traceback.walk_stack(top) for top in sys._current_frames().values()]
        running = [frame.f_code for stack in stacks for frame, _ in stack]
        if any("/numba/" in code.co_filename for code in running):  # compiling, or loading
            sightings = 0
        elif any(code.co_name == "share" for code in running):
            sightings += 1
    os.write(1, b"working\n")


if __name__ == "__main__":
    # A shell's background jobs inherit an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=announce, daemon=True).start()
    main()
