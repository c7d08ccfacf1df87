#!/usr/bin/env python3
"""Times how long the viewer takes to answer a key, while a model loads and while it renders.

It presses F1, watches the window until the help appears or goes, and presses again so soon that no stall is missed.
Needs `pip install numpy python-xlib`, and a display with nothing else on it, such as xvfb-run's.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from Xlib import XK, X, display
from Xlib.ext import xtest

ROOT = Path(__file__).resolve().parent.parent
STRIP = (20, 60, 200, 20)  # of the help's second line, in a window of 1280x720
SHOW_THROUGH = 32  # the picture behind the help changes its pixels by less


class Help:
    def __init__(self) -> None:
        self.display = display.Display()
        while not (windows := self.visible_windows()):
            time.sleep(0.01)
        self.window = windows[0]
        self.window.set_input_focus(X.RevertToParent, X.CurrentTime)
        self.press_key()
        while self.pixels().max() < 200:
            time.sleep(0.01)
        self.look = self.pixels()

    def visible_windows(self) -> list[display.drawable.Window]:
        windows = self.display.screen().root.query_tree().children
        return [window for window in windows if window.get_attributes().map_state == X.IsViewable]

    def pixels(self) -> NDArray[np.int16]:
        data = self.window.get_image(*STRIP, X.ZPixmap, 0xFFFFFF).data
        return np.frombuffer(data, np.uint8).astype(np.int16)

    def is_shown(self) -> bool:
        return bool(np.abs(self.pixels() - self.look).max() < SHOW_THROUGH)

    def press_key(self) -> None:
        for event in (X.KeyPress, X.KeyRelease):
            xtest.fake_input(self.display, event, self.display.keysym_to_keycode(XK.XK_F1))
        self.display.flush()

    def time_a_switch(self) -> float:
        """In milliseconds."""
        was_shown, start = self.is_shown(), time.perf_counter()
        self.press_key()
        while self.is_shown() == was_shown:
            if time.perf_counter() - start > 30:
                sys.exit("the viewer does not answer")
            time.sleep(0.002)
        return 1000 * (time.perf_counter() - start)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--seconds", type=float, default=60, help="to go on for after the first frame")
    parser.add_argument("--rayscope", default=str(ROOT / "build/rayscope"))
    options = parser.parse_args()
    times: dict[str, list[float]] = {"loading": [], "rendering": []}
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "log").open("w") as log:
        command = [options.rayscope, "view", options.model, "--size", "1280x720"]
        viewer = subprocess.Popen(command, stderr=log, env={**os.environ, "XDG_CONFIG_HOME": folder})
        try:
            panel = Help()
            loaded = time.monotonic()
            while time.monotonic() < loaded + options.seconds:
                time.sleep(random.uniform(0, 0.01))
                phase = "rendering" if "first frame" in Path(log.name).read_text() else "loading"
                times[phase].append(panel.time_a_switch())
                loaded = time.monotonic() if phase == "loading" else loaded
        finally:
            viewer.terminate()
    for phase, ms in times.items():
        if ms:
            print(f"{phase:10}{len(ms):4} presses: median {np.median(ms):.0f} ms, longest {max(ms):.0f} ms")
    return 0


if __name__ == "__main__":
    sys.exit(main())
