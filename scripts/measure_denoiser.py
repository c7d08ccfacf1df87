#!/usr/bin/env python3
"""Walks a camera through each model, and compares the denoised frames with references, raw frames and OIDN's.

Needs `pip install numpy flip-evaluator`, and `pyoidn` for Open Image Denoise. Errors are mean LDR-FLIP, on 8-bit
pictures with the neutral tone map. Flicker is the mean change, from one frame to the next, of the difference between
two runs with other seeds, in 8-bit levels: what moves or is biased in both runs cancels.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import flip_evaluator
import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
FPS = 60
JUDGED_FRAMES = (30, 60, 90)
REFERENCE_SAMPLES = 4096

Radiance = NDArray[np.float32]
Picture = NDArray[np.uint8]


def read_pfm(path: Path) -> Radiance:
    _, size, _, pixels = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(pixels, "<f4").reshape(height, width, 3)[::-1].copy()


def shown(radiance: Radiance) -> Picture:
    """Khronos PBR Neutral and sRGB."""
    least = radiance.min(axis=2, keepdims=True)
    color = radiance - np.where(least <= 0.08, least - least**2 / 0.16, 0.04)
    peak = np.maximum(color.max(axis=2, keepdims=True), 0.76)
    new_peak = 1 - 0.24**2 / (peak - 0.52)
    color = np.clip(new_peak + (color / peak - 1) * new_peak / (0.15 * (peak - new_peak) + 1), 0, 1)
    encoded = np.where(color <= 0.0031308, 12.92 * color, 1.055 * color ** (1 / 2.4) - 0.055)
    return np.asarray(255 * encoded + 0.5, dtype=np.uint8)


@dataclass
class Walk:
    rayscope: list[str]  # the program, and options for all of its commands
    scene: Path
    scratch: Path

    def run(self, command: str, options: str, *more: str | Path) -> str:
        words: list[str | Path] = [self.rayscope[0], command, self.scene, *self.rayscope[1:], *options.split(), *more]
        return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout

    def still(self, frame: int, options: str) -> Radiance:
        self.run("render", f"--time {frame / FPS} {options}", "-o", self.scratch / "still.pfm")
        return read_pfm(self.scratch / "still.pfm")


def write_walk(model: Walk, file: Path) -> None:
    """From the model's camera: forwards, swaying and turning, at a pace that suits the distance of what it sees."""
    camera = json.loads(model.run("bench", "--frames 1 --overhead no --json -"))["camera"]
    model.run("render", "--aov depth --spp 1", "-o", model.scratch / "depth.pfm")
    depth = float(np.median(read_pfm(model.scratch / "depth.pfm")))
    position = np.array(camera["position"])
    forward = (camera["target"] - position) / np.linalg.norm(camera["target"] - position)
    right = np.cross(forward, [0, 1, 0])
    text = f"version = 1\nobject.model = {json.dumps(str(model.scene.resolve()))}\n"
    info = subprocess.check_output([model.rayscope[0], "info", str(model.scene), "--json", "-"])
    if json.loads(info)["environment"] == "sky":
        text += 'environment.type = "sky"\n'
    for seconds, (ahead, aside, degrees) in enumerate([(0, 0, 0), (0.1, 0.05, -10), (0.2, 0, 0)]):
        place = position + depth * (ahead * forward + aside * right)
        target = place + depth * (forward + np.tan(np.radians(degrees)) * right)
        text += f"[[path]]\ntime = {seconds}\nposition = {place.tolist()}\ntarget = {target.tolist()}\n"
        text += f"fov = {camera['fov']}\n"
    file.write_text(text)


def references_of(walk: Walk, file: Path) -> tuple[float, list[Picture]]:
    """The exposure that makes the median pixel a middle grey, and the pictures. Rendered only if the file is missing."""
    if not file.exists():
        frames = [walk.still(frame, f"--spp {REFERENCE_SAMPLES} --seed 99") for frame in JUDGED_FRAMES]
        exposure = 0.2 / float(np.median(frames))
        np.savez_compressed(file, exposure=exposure, pictures=[shown(exposure * frame) for frame in frames])
    stored = np.load(file)
    return float(stored["exposure"]), list(stored["pictures"])


def denoised(walk: Walk, frames: list[int], seed: int) -> list[Radiance]:
    folder = Path(tempfile.mkdtemp(dir=walk.scratch))
    options = f"--frames {max(frames) + 1} --fps {FPS} --spp 1 --seed {seed} --denoise"
    walk.run("render", options, "-o", folder / "#.pfm")
    images = [read_pfm(folder / f"{frame}.pfm") for frame in frames]
    shutil.rmtree(folder)
    return images


def raw(walk: Walk, frames: list[int], seed: int) -> list[Radiance]:
    return [walk.still(frame, f"--spp 64 --seed {1000 * seed + frame}") for frame in frames]


def open_image_denoise(walk: Walk, frames: list[int], seed: int) -> list[Radiance]:
    import pyoidn

    def layers(frame: int) -> list[Radiance]:
        options = f"--spp 1 --seed {1000 * seed + frame} --aov"
        return [walk.still(frame, f"{options} {layer}") for layer in ("picture", "albedo", "normal")]

    return [pyoidn.denoise(*layers(frame), hdr=True) for frame in frames]


METHODS: dict[str, Callable[[Walk, list[int], int], list[Radiance]]] = {
    "denoised": denoised,
    "raw-64": raw,
    "oidn": open_image_denoise,
}


def judge(walk: Walk, method: str, exposure: float, references: list[Picture], keep: Path) -> str:
    pair = [JUDGED_FRAMES[0] - 1, JUDGED_FRAMES[0]]
    before, *pictures = (shown(exposure * image) for image in METHODS[method](walk, [pair[0], *JUDGED_FRAMES], 0))
    np.save(keep, pictures)
    errors = [
        flip_evaluator.evaluate(a / 255, b / 255, "LDR", applyMagma=False)[1] for a, b in zip(references, pictures)
    ]
    other = [shown(exposure * image).astype(float) for image in METHODS[method](walk, pair, 1)]
    flicker = np.abs((pictures[0] - other[1]) - (before - other[0])).mean()
    return f"FLIP {np.mean(errors):.4f} ({' '.join(f'{error:.4f}' for error in errors)}), flicker {flicker:.2f}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--folder", type=Path, required=True, help="for the paths, references and judged pictures")
    parser.add_argument("--methods", nargs="*", choices=[*METHODS, "time"], default=["time", *METHODS])
    parser.add_argument("--rayscope", default=str(ROOT / "build/rayscope"))
    parser.add_argument("--kernels", help="edited kernels to measure")
    parser.add_argument("--size", default="1920x1080")
    options = parser.parse_args()
    rayscope = [options.rayscope, "--size", options.size, "--bounces", "4"]
    rayscope += ["--kernels", options.kernels] if options.kernels else []
    options.folder.mkdir(exist_ok=True)
    for model in options.models:
        with tempfile.TemporaryDirectory() as scratch:
            walk = Walk(rayscope, options.folder / f"{model.stem}.toml", Path(scratch))
            if not walk.scene.exists():
                write_walk(Walk(rayscope, model, walk.scratch), walk.scene)
            for method in options.methods:
                if method == "time":
                    report = json.loads(walk.run("bench", "--spp 1 --frames 120 --denoise --json -"))
                    result = f"median frame {report['frame_ms']['median']:.2f} ms on {report['device']['name']}"
                else:
                    exposure, references = references_of(walk, walk.scene.with_suffix(".npz"))
                    result = judge(walk, method, exposure, references, options.folder / f"{model.stem}-{method}.npy")
                print(f"{model.stem:12}{method:10}{result}", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
