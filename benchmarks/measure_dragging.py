#!/usr/bin/env python3
"""Drags a part of a model by its gizmo in the viewer, and reports the time between the window's redraws.

Needs xdotool, pillow and a display without a window manager. The part is the one that the pixel `--at` shows. The
screenshot is taken during the drag, so its overlay has the time of the traced frames.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import ImageGrab

Listing = dict[str, Any]


def xdotool(*words: object) -> list[str]:
    return ["xdotool", *map(str, words)]


class Window:
    """Reads the list of widgets that the viewer writes at each redraw."""

    def __init__(self, file: Path) -> None:
        self.file = file

    def wait(self, condition: Callable[[Listing], bool]) -> Listing:
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            listing: Listing = json.loads(self.file.read_text()) if self.file.exists() else {}
            if listing and condition(listing):
                return listing
            time.sleep(0.0002)
        raise SystemExit("the viewer does not respond")

    def wait_for_redraw(self, frame: int) -> int:
        return int(self.wait(lambda listing: listing["frame"] > frame)["frame"])

    def centre(self, name: str) -> list[int]:
        left, top, right, bottom = self.wait(lambda listing: name in listing["widgets"])["widgets"][name]
        return [int(left + right) // 2, int(top + bottom) // 2]

    def press(self, at: list[int], releases: bool = True) -> None:
        subprocess.run(xdotool("mousemove", *at), check=True)
        self.wait(lambda listing: listing["cursor"] == at)
        subprocess.run(xdotool("mousedown", 1), check=True)
        self.wait(lambda listing: listing["is_pressed"])
        if releases:
            subprocess.run(xdotool("mouseup", 1), check=True)
            self.wait(lambda listing: not listing["is_pressed"])


def drag(window: Window, options: argparse.Namespace) -> list[float]:
    window.press(window.centre("Parts"))
    time.sleep(options.settle)
    window.wait(lambda listing: not listing["activity"])
    window.press(options.at)
    x, y = window.centre("move Y")
    window.press([x, y], releases=False)
    moves = [("mousemove", x, y - round(40 - 40 * math.cos(step / 20)), "sleep", 0.004) for step in range(1500)]
    times = []
    with subprocess.Popen(xdotool(*(word for move in moves for word in move))) as mouse:
        start, frame = time.monotonic(), window.wait_for_redraw(0)
        while time.monotonic() < start + 5:
            before = time.monotonic()
            previous, frame = frame, window.wait_for_redraw(frame)
            times += [(time.monotonic() - before) / (frame - previous)] * (frame - previous)
        ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).save(options.screenshot)
        mouse.wait()
    subprocess.run(xdotool("mouseup", 1), check=True)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--rayscope", default="rayscope")
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--at", type=int, nargs=2, default=[480, 420], metavar=("X", "Y"))
    parser.add_argument("--settle", type=float, default=4, help="seconds for the viewer's work in the background")
    parser.add_argument("--screenshot", type=Path, default=Path("dragging.png"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        window = Window(Path(folder) / "widgets.json")
        environment = os.environ | {"XDG_CONFIG_HOME": folder, "RAYSCOPE_WIDGET_LIST": str(window.file)}
        command = [options.rayscope, "view", options.model, "--size", options.size, "--no-vsync"]
        with subprocess.Popen(command, env=environment) as viewer:
            try:
                times = drag(window, options)
            finally:
                viewer.kill()
    median, slow = 1000 * statistics.median(times), 1000 * statistics.quantiles(times, n=20)[-1]
    print(f"{len(times)} redraws: median {median:.1f} ms, 95% under {slow:.1f} ms")


if __name__ == "__main__":
    main()
