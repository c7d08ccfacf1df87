#!/usr/bin/env python3
"""Renders every model in a folder from all sides, as a multi-view data set. It needs Pillow.

Each model gets a folder with its pictures, its depths and instances in labels.npz, and its cameras in transforms.json.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import rayscope

MODEL_SUFFIXES = {".glb", ".gltf", ".obj", ".ply", ".stl", ".fbx", ".dae", ".3mf"}


def render_model(renderer: rayscope.Renderer, model: Path, folder: Path, args: argparse.Namespace) -> None:
    scene = rayscope.load(model, confine=True)
    cameras = scene.sphere(args.views)
    size = (args.size, args.size)
    layers = ["picture-8bit", "z", "instance"]
    out = renderer.render(scene, cameras, size=size, spp=16, denoise=True, env=1, transparent=True, layers=layers)

    folder.mkdir(parents=True, exist_ok=True)
    pictures = [folder / f"{view:04}.png" for view in range(len(cameras))]
    for file, pixels in zip(pictures, out["picture-8bit"]):
        Image.fromarray(pixels).save(file)
    np.savez_compressed(folder / "labels.npz", z=out["z"], instance=out["instance"], names=scene.instance_names)
    cameras.save(folder / "transforms.json", size, pictures)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="the folder to search for models")
    parser.add_argument("output", type=Path)
    parser.add_argument("--views", type=int, default=24)
    parser.add_argument("--size", type=int, default=512)
    args = parser.parse_args()

    renderer = rayscope.Renderer()
    failures = 0
    for model in sorted(file for file in args.models.rglob("*") if file.suffix.lower() in MODEL_SUFFIXES):
        folder = args.output / model.relative_to(args.models)
        # The cameras are written last, so they show that the model is finished.
        if (folder / "transforms.json").exists():
            continue
        try:
            render_model(renderer, model, folder, args)
            print("wrote", folder)
        except rayscope.Error as error:
            print(error, file=sys.stderr)
            failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
