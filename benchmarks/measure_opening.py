#!/usr/bin/env python3
"""Measures how soon the viewer shows a model, when it is started with it and when the model is dropped on it.

Needs python-xlib and a display without a window manager. The drop is made on a viewer that shows a magenta scene, and
its time ends when a patch of the window has another colour. The kernels should be in the cache.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from Xlib import X, display
from Xlib.protocol import event

MAGENTA_SCENE = """version = 1
environment = { type = "color", color = [1, 0, 1] }
object = { shape = "box", size = 0.01 }
camera = { position = [0, 0, 5], target = [0, 3, 0] }
"""


@contextmanager
def viewer(program: str, scene: Path, folder: Path) -> Iterator[None]:
    """Yields when the viewer has shown its first frame."""
    command = [program, "view", str(scene), "--size", "1280x720"]
    environment = os.environ | {"XDG_CONFIG_HOME": str(folder)}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            if not any("first frame" in line for line in process.stderr or []):
                raise SystemExit(f"the viewer did not show {scene}")
            yield
        finally:
            process.kill()


def time_drop(model: Path) -> float:
    """Acts as the source of a drag, by the XDND protocol."""
    server = display.Display()
    root, atom = server.screen().root, server.intern_atom
    window = [child for child in root.query_tree().children if child.get_attributes().map_state == X.IsViewable][-1]
    source = root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
    source.set_selection_owner(atom("XdndSelection"), X.CurrentTime)

    def send(name: str, *words: int) -> None:
        data = [source.id, *words, 0, 0, 0, 0][:5]
        window.send_event(event.ClientMessage(window=window, client_type=atom(name), data=(32, data)))
        server.sync()

    def is_magenta() -> bool:
        pixels = window.get_image(560, 150, 16, 16, X.ZPixmap, 0xFFFFFFFF).data
        return bool(2 * sum(pixels[1::4]) < sum(pixels[2::4]))

    if not is_magenta():
        raise SystemExit("the window does not show the magenta scene")
    send("XdndEnter", 5 << 24, atom("text/uri-list"))
    send("XdndPosition", 0, 0, 0, atom("XdndActionCopy"))
    start = time.monotonic()
    send("XdndDrop")
    while (request := server.next_event()).type != X.SelectionRequest:
        pass
    request.requestor.change_property(request.property, request.target, 8, f"{model.resolve().as_uri()}\r\n".encode())
    fields = {name: getattr(request, name) for name in ("time", "requestor", "selection", "target", "property")}
    request.requestor.send_event(event.SelectionNotify(**fields))
    server.sync()
    while is_magenta():
        if time.monotonic() > start + 120:
            raise SystemExit(f"the viewer did not show {model}")
        time.sleep(0.003)
    return time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--rayscope", default="rayscope")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--settle", type=float, default=1.5, help="seconds between the first frame and the drop")
    options = parser.parse_args()
    starts, drops = [], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "magenta.toml").write_text(MAGENTA_SCENE)
        for _ in range(options.runs):
            start = time.monotonic()
            with viewer(options.rayscope, options.model, folder):
                starts.append(time.monotonic() - start)
            with viewer(options.rayscope, folder / "magenta.toml", folder):
                time.sleep(options.settle)
                drops.append(time_drop(options.model))
    for title, times in ("started with it", starts), ("dropped on it", drops):
        print(f"{title}: median {statistics.median(times):.3f} s, from {min(times):.3f} to {max(times):.3f} s")


if __name__ == "__main__":
    main()
