"""Starts the `rayscope` program of the wheel. It is apart from the package so that it need not import NumPy."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(os.path.dirname(__file__)), "rayscope", "rayscope")
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(program, ["rayscope", *sys.argv[1:]])
