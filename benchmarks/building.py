#!/usr/bin/env python3
"""Measures how long each builder takes for the BVH of generated triangles.

`small` is a soup of small triangles in a cube. The other shapes are long and thin, which is hard for spatial splits:
`hair` has strands across the whole cube, `cables` has bundles of parallel strands, and `fan` is a tilted disc whose
triangles all meet at its centre. `hills` is a grid, like a scanned model. The time is `bvh_seconds` of
`rayscope trace`, as the median of three runs after one that fills the kernel cache. Needs numpy.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from statistics import median

import numpy as np

from formats import Array

SHAPES = ["small", "hair", "cables", "fan", "hills"]


def hills(count: int) -> tuple[Array, Array]:
    side = int((count / 2) ** 0.5)
    x, z = np.mgrid[: side + 1, : side + 1] / side
    first = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).reshape(-1, 1)
    faces = first + np.array([0, 1, side + 1, 1, side + 2, side + 1])
    return np.stack([x, 0.1 * np.sin(9 * x) * np.cos(7 * z), z], -1).reshape(-1, 3), faces.reshape(-1, 3)


def make_mesh(shape: str, count: int) -> tuple[Array, Array]:
    """Returns the vertices, and the indices of each triangle."""
    if shape == "hills":
        return hills(count)
    rng = np.random.default_rng(1)
    start, end = rng.random((2, count, 3))
    nudges = 0.002 * rng.normal(size=(2, count, 3))
    if shape == "small":
        end = start + nudges[1]
    elif shape == "cables":
        start, end = (ends[np.arange(count) // 1000] + 5 * nudges[1] for ends in (start, end))
    corners = [start, end, end + nudges[0]]
    if shape == "fan":
        angles = np.linspace(0, 2 * np.pi, count + 1)[:, None]
        rim = np.cos(angles) * np.array([0.8, 0.6, 0]) + np.sin(angles) * np.array([-0.36, 0.48, 0.8])
        corners = [np.zeros((count, 3)), rim[:-1], rim[1:]]
    return np.stack(corners, 1).reshape(-1, 3), np.arange(3 * count).reshape(-1, 3)


def write_ply(path: Path, vertices: Array, triangles: Array) -> None:
    corners = triangles.astype("<i4").view(np.uint8)
    faces = np.insert(corners, 0, 3, axis=1)
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    path.write_bytes(header.encode() + vertices.astype("<f4").tobytes() + faces.tobytes())


def build_seconds(rayscope: str, model: Path, builder: str) -> float:
    rays = model.with_name("rays.npy")
    np.save(rays, np.array([[0, 0, 0, 0, 1, 1, 1, 9]], np.float32))
    command = [rayscope, "trace", str(model), "--rays", str(rays), "--hits", str(model.with_name("hits.npy"))]
    command += ["--set", f"builder={builder}", "--json", "-"]
    runs: list[float] = [json.loads(subprocess.check_output(command))["bvh_seconds"] for _ in range(4)]
    return median(runs[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rayscope", default="rayscope")
    parser.add_argument("--triangles", type=int, nargs="+", default=[200_000])
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--builders", nargs="+", choices=["host", "device"], default=["host", "device"])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.ply"
        for count in args.triangles:
            for shape in args.shapes:
                write_ply(model, *make_mesh(shape, count))
                line = f"{count:>10,} {shape:7}"
                for builder in args.builders:
                    ms = 1000 * build_seconds(args.rayscope, model, builder)
                    line += f"  {builder} {ms:8.1f} ms, {ms * 1e6 / count:7.1f} for a million"
                print(line, flush=True)


if __name__ == "__main__":
    main()
