#!/usr/bin/env python3
"""Measures the Python package on batches. It needs the installed wheel, and what each measurement names.

views SCENE     views a second, for 1,024 views at 128x128 with one sample and 4 bounces, as a PyTorch tensor on the
                GPU, after `prepare`. The cameras stand near the scene's own, and look all around.
worlds URDF     the same for 1,024 worlds with an arm on a table, at new joint angles in each call. The time includes
                MuJoCo's kinematics.
models FILE...  the seconds to load each model and render 150 denoised views at 512x512 and 16 samples, with `z` and
                `instance`, as NumPy arrays. Another scene has started the kernels before.
mitsuba GLB     the same views by Mitsuba 3's batch sensor, without denoising, for a scene of the benchmarks' kind
memory FILE...  the process's memory on the host and on the GPU while 1,000 scenes are loaded, rendered and dropped
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import rayscope

ROOT = Path(__file__).resolve().parent.parent
BATCH, CALLS = 1024, 20
SMALL_VIEWS: dict[str, Any] = {"spp": 1, "bounces": 4, "output": "cuda"}
MODEL_VIEWS, MODEL_SIDE, MODEL_SAMPLES = 150, 512, 16


def print_rate(title: str, render: Callable[[], dict[str, Any]]) -> None:
    import torch

    torch.zeros(1, device="cuda")
    seconds = []
    for _ in range(CALLS):
        start = time.perf_counter()
        pictures = torch.from_dlpack(render()["picture"])
        seconds.append(time.perf_counter() - start)
    rates = BATCH / statistics.median(seconds), BATCH / seconds[0]
    print(f"{title}: {rates[0]:.0f} views/s, and {rates[1]:.0f} in the first call; mean {pictures[..., :3].mean():.3f}")


def measure_views(renderer: rayscope.Renderer, file: Path) -> None:
    scene = rayscope.load(file)
    random = np.random.default_rng(0)
    near = 0.02 * np.linalg.norm(np.diff(scene.bounds, axis=0))
    positions = scene.cameras.camera_to_world[0, :3, 3] + random.uniform(-near, near, (BATCH, 3))
    cameras = rayscope.Cameras.look_at(positions, positions + random.normal(size=(BATCH, 3)) * [1, 0.2, 1], fov=60)
    renderer.prepare(scene, **SMALL_VIEWS)
    print_rate(file.stem, lambda: renderer.render(scene, cameras, size=(128, 128), **SMALL_VIEWS))
    own = scene.cameras[[0] * BATCH]
    print_rate("its own camera", lambda: renderer.render(scene, own, size=(128, 128), **SMALL_VIEWS))


def measure_worlds(renderer: rayscope.Renderer, urdf: Path) -> None:
    sys.path.append(str(ROOT / "examples"))
    from robot_arm import VISIBLE, load_arm_on_table

    from rayscope.mujoco import Model

    model = load_arm_on_table(urdf)
    arm = Model(model, groups=[VISIBLE])
    arm.scene.set_environment("sky")
    random = np.random.default_rng(0)
    renderer.prepare(arm.scene, poses=True, **SMALL_VIEWS)

    def render() -> dict[str, Any]:
        qpos = random.uniform(model.jnt_range[:, 0], model.jnt_range[:, 1], (BATCH, model.nq))
        return renderer.render(arm.scene, **arm.views(qpos, "front", (128, 128)), **SMALL_VIEWS)

    print_rate(urdf.stem, render)


def render_model(renderer: rayscope.Renderer, file: Path, views: int, side: int) -> None:
    scene, layers = rayscope.load(file), ["picture", "z", "instance"]
    renderer.render(scene, scene.sphere(views), size=(side, side), spp=MODEL_SAMPLES, denoise=True, layers=layers)


def measure_models(renderer: rayscope.Renderer, files: list[Path]) -> None:
    render_model(renderer, ROOT / "scenes/materials.toml", MODEL_VIEWS, MODEL_SIDE)
    for file in files:
        start = time.perf_counter()
        render_model(renderer, file, MODEL_VIEWS, MODEL_SIDE)
        print(f"{file.stem}: {time.perf_counter() - start:.2f} s")


def measure_mitsuba(file: Path) -> None:
    import mitsuba as mi

    mi.set_variant("cuda_ad_rgb")
    from formats import Glb
    from glb_to_mitsuba import convert_scene

    # Mitsuba's camera looks along +Z. All the views at once would not fit its wavefront into memory.
    poses, group = rayscope.load(file).sphere(MODEL_VIEWS).camera_to_world @ np.diag([-1, 1, -1, 1]), 30
    film = {"type": "hdrfilm", "width": group * MODEL_SIDE, "height": MODEL_SIDE, "rfilter": {"type": "box"}}
    for run in ("with compiling", "compiled"):
        start = time.perf_counter()
        scene = convert_scene(Glb(file), (MODEL_SIDE, MODEL_SIDE), 8)
        loaded = time.perf_counter()
        for first in range(0, MODEL_VIEWS, group):
            sensors = {
                f"view{index}": {"type": "perspective", "fov": 40, "to_world": mi.ScalarTransform4f(pose.tolist())}
                for index, pose in enumerate(poses[first : first + group])
            }
            sensor = mi.load_dict({"type": "batch", "film": film, **sensors})
            picture = np.array(mi.render(scene, sensor=sensor, spp=MODEL_SAMPLES))
        times = f"{loaded - start:.2f} s to load, {time.perf_counter() - loaded:.2f} s to render"
        print(f"Mitsuba, {file.stem}, {run}: {times}; mean {picture.mean():.3f}")


def measure_memory(renderer: rayscope.Renderer, files: list[Path]) -> None:
    query = ["nvidia-smi", "--query-compute-apps=pid,used_memory", "--format=csv,noheader"]
    for count, file in enumerate(itertools.islice(itertools.cycle(files), 1000), 1):
        scene = rayscope.load(file)
        size, output = (32 + count % 7 * 8, 64), "cuda" if count % 2 else "numpy"
        options: dict[str, Any] = {"spp": 4, "denoise": True, "layers": ["picture", "z"], "output": output}
        renderer.render(scene, scene.orbit(4), size=size, **options)
        if count % 200 == 0:
            host = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20
            by_process = dict(line.split(", ") for line in subprocess.check_output(query, text=True).splitlines())
            device = by_process.get(str(os.getpid()), "unknown")
            print(f"{count} scenes: host {host} MiB, GPU {device}, {len(os.listdir('/proc/self/fd'))} open files")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measurement", choices=["views", "worlds", "models", "mitsuba", "memory"])
    parser.add_argument("files", nargs="+", type=Path)
    args = parser.parse_args()
    if args.measurement == "mitsuba":
        return measure_mitsuba(args.files[0])
    renderer = rayscope.Renderer()
    print(renderer.device)
    if args.measurement in ("models", "memory"):
        (measure_models if args.measurement == "models" else measure_memory)(renderer, args.files)
    else:
        (measure_views if args.measurement == "views" else measure_worlds)(renderer, args.files[0])


if __name__ == "__main__":
    main()
