#!/usr/bin/env python3
"""Measures the error of denoised images, moving and still, against a converged one, by mean LDR-FLIP. Lower is better.

The camera walks into the scene for one second at 60 frames per second, and the view from its last position is judged.

  floor    half the error between the reference's two halves, which is about what a perfect image would score
  moving   the last frame of `render --frames 61 --spp 1 --denoise`, which is what the viewer shows
  flicker  the mean change over that frame, in 8-bit levels, of the difference between two seeds
  frame    the median frame of `bench --spp 1 --denoise` along the walk, in ms, at twice the width and height
  still N  `render --spp N --denoise`
  oidn N   with --oidn, Open Image Denoise on the same samples, with their albedo and normals

References take long to render, so they are kept in --folder. Delete them when light transport or --size changes.
Needs numpy, pillow and flip-evaluator, and pyoidn and OpenEXR for --oidn.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import flip_evaluator
import numpy as np
from PIL import Image

from formats import Array, Glb, read_pfm

FPS, STILL_SAMPLES = 60, (4, 16, 64)

# The camera at 0 and 1 s: how far it has moved ahead and to the right, as shares of the median depth of the first view,
# and the tangent of its turn to the right.
CAMERA_KEYS = ((0, 0, 0), (0.1, 0.05, -0.18))


def describe_walk(model: Path, depth: float) -> str:
    """Returns a scene file that moves the model's camera. A model without emitters gets the default sky."""
    glb = Glb(model)
    right, _, back, eye = glb.camera_frame()
    lines = ["version = 1", f"object.model = {json.dumps(str(model.resolve()))}"]
    if not glb.has_emitters():
        lines.append('environment.type = "sky"')
    for time, (ahead, aside, turn) in enumerate(CAMERA_KEYS):
        position = eye + depth * (aside * right - ahead * back)
        lines += [
            "[[path]]",
            f"time = {time}",
            f"position = {position.tolist()}",
            f"target = {(position + turn * right - back).tolist()}",
            f"fov = {np.degrees(glb.vertical_fov())}",
        ]
    return "\n".join(lines) + "\n"


class Walk:
    """Renders the camera's walk through one model, with its files in the folder `scratch`."""

    def __init__(self, args: argparse.Namespace, model: Path, scratch: Path) -> None:
        self.args, self.scratch = args, scratch
        depth = float(np.median(self.render(model, "--aov depth --spp 1")))
        self.scene = scratch / "walk.toml"
        self.scene.write_text(describe_walk(model, depth))

    def run(self, command: str, scene: Path, options: str) -> bytes:
        words = [self.args.rayscope, command, scene, "--bounces", "8", *options.split(), *self.args.options.split()]
        return subprocess.check_output(words)

    def render(self, scene: Path, options: str) -> Array:
        self.run("render", scene, f"--size {self.args.size} {options} -o {self.scratch}/still.pfm")
        return read_pfm(self.scratch / "still.pfm")

    def still(self, options: str) -> Array:
        """Renders the view at the end of the walk."""
        return self.render(self.scene, f"--time 1 {options}")

    def denoisers_input(self, samples: int) -> list[Array]:
        """Returns the picture, albedo and normals of the very samples that `--denoise` takes. A part has them."""
        import OpenEXR

        options = f"--size {self.args.size} --time 1 --spp {samples} --denoise --aov picture,albedo,normal"
        self.run("render", self.scene, f"{options} --first-sample 0 -o {self.scratch}/part.exr")
        with OpenEXR.File(str(self.scratch / "part.exr"), separate_channels=True) as part:
            layers = ("R G B", "albedo.R albedo.G albedo.B", "normal.X normal.Y normal.Z")
            return [np.stack([part.channels()[name].pixels for name in layer.split()], -1) for layer in layers]

    def last_two_frames(self, seed: int) -> list[Array]:
        options = f"--size {self.args.size} --frames {FPS + 1} --fps {FPS} --spp 1 --denoise --seed {seed}"
        self.run("render", self.scene, f"{options} -o {self.scratch}/#.pfm")
        return [read_pfm(self.scratch / f"{frame}.pfm") for frame in (FPS - 1, FPS)]

    def median_frame_ms(self, width: int, height: int) -> float:
        options = f"--size {width}x{height} --spp 1 --denoise --frames {FPS + 1} --overhead no --json -"
        return float(json.loads(self.run("bench", self.scene, options))["frame_ms"]["median"])


def reference_halves(walk: Walk, samples: int, cache: Path) -> Array:
    """Returns two independent renders with half of the samples each. They are stored as half floats."""
    if not cache.exists():
        halves = [walk.still(f"--spp {samples // 2} --seed {seed}") for seed in (98, 99)]
        np.save(cache, np.minimum(halves, 6e4).astype(np.float16))
    stored: Array = np.load(cache)
    return stored.astype(np.float32)


def judge(args: argparse.Namespace, model: Path, scratch: Path) -> dict[str, float]:
    walk = Walk(args, model, scratch)
    halves = reference_halves(walk, args.reference, args.folder / f"{model.stem}.npy")
    reference = halves.mean(axis=0)
    exposure = 0.25 / np.median(reference)

    def tone_map(radiance: Array) -> Array:
        """Applies Reinhard's operator and a gamma of 2.2, so that the score does not depend on rayscope's tone maps."""
        exposed = exposure * np.maximum(radiance, 0)
        return np.asarray((exposed / (1 + exposed)) ** (1 / 2.2), np.float32)

    def error(image: Array, truth: Array = reference) -> float:
        return float(flip_evaluator.evaluate(tone_map(truth), tone_map(image), "LDR", applyMagma=False)[1])

    height, width, _ = reference.shape
    (before, last), (other_before, other_last) = walk.last_two_frames(0), walk.last_two_frames(1)
    # Motion and bias are the same for both seeds, so they cancel, and only the change of the noise is left.
    change = tone_map(last) - tone_map(other_last) - tone_map(before) + tone_map(other_before)
    result = {
        "floor": error(halves[0], halves[1]) / 2,
        "moving": error(last),
        "flicker": 255 * float(np.abs(change).mean()),
        "frame": walk.median_frame_ms(2 * width, 2 * height),
    }
    stills = {samples: walk.still(f"--spp {samples} --denoise") for samples in STILL_SAMPLES}
    result |= {f"still {samples}": error(image) for samples, image in stills.items()}
    if args.oidn:
        import pyoidn

        for samples in STILL_SAMPLES:
            result[f"oidn {samples}"] = error(pyoidn.denoise(*walk.denoisers_input(samples), hdr=True))

    side_by_side = 255 * tone_map(np.hstack([last, stills[16], reference]))
    Image.fromarray(side_by_side.astype(np.uint8)).save(args.folder / f"{model.stem}.jpg", quality=92)
    return result


def print_row(title: str, values: dict[str, float]) -> None:
    print(f"{title:12}", *(f"{name} {value:.4g}" for name, value in values.items()), sep="  ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenes", nargs="+", type=Path)
    parser.add_argument("--rayscope", default="rayscope")
    parser.add_argument("--options", default="", help="further options for rayscope")
    parser.add_argument(
        "--folder", type=Path, default=Path("/tmp/quality"), help="for the references, images and results.json"
    )
    parser.add_argument("--size", default="960x540")
    parser.add_argument("--reference", type=int, default=16384, help="the reference's samples per pixel")
    parser.add_argument("--oidn", action="store_true", help="also measure Open Image Denoise")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    results = {}
    for model in args.scenes:
        with tempfile.TemporaryDirectory() as scratch:
            results[model.stem] = judge(args, model, Path(scratch))
        print_row(model.stem, results[model.stem])
    rows = list(results.values())
    print_row("geomean", {name: np.exp(np.mean([np.log(row[name]) for row in rows])) for name in rows[0]})
    (args.folder / "results.json").write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
