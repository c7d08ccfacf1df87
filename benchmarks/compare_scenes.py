#!/usr/bin/env python3
"""Gives the same Mitsuba scene files to rayscope and to Mitsuba 3, and checks that the pictures agree.

Needs `pip install mitsuba numpy`. The means must agree within 2%, and 95% of the 8x8 blocks within 5% or three standard
errors. A .pbrt file is compared with rayscope's picture of the file before it. Without files, the script writes small
scenes of its own, each with one medium or one material, and their means must agree within 1%.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import mitsuba as mi
import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
BLOCK = 8

Array = NDArray[np.float64]

ROOM = """<scene version="3.0.0">
<integrator type="{integrator}"><integer name="max_depth" value="33"/></integrator>
<sensor type="perspective">
  <float name="fov" value="35"/>
  <transform name="to_world"><lookat origin="0, 2.5, 5" target="0, 0.9, 0" up="0, 1, 0"/></transform>
  <film type="hdrfilm"><integer name="width" value="64"/><integer name="height" value="64"/><rfilter type="box"/></film>
</sensor>
<emitter type="constant"><rgb name="radiance" value="0.2"/></emitter>
<shape type="rectangle"><transform name="to_world"><rotate x="1" angle="-90"/><scale value="3"/></transform></shape>
<shape type="rectangle">
  <transform name="to_world"><rotate x="1" angle="110"/><translate x="1.5" y="4" z="-1"/></transform>
  <emitter type="area"><rgb name="radiance" value="10"/></emitter>
</shape>
<shape type="{shape}"><transform name="to_world"><rotate y="1" angle="30"/><translate y="1.01"/></transform>{inside}</shape>
</scene>"""

MEDIUM = """<medium type="{}" name="interior">{}<rgb name="albedo" value="0.95, 0.8, 0.6"/>
  <phase type="hg"><float name="g" value="0.5"/></phase></medium>"""
HOMOGENEOUS = MEDIUM.format("homogeneous", '<rgb name="sigma_t" value="0.3, 0.6, 1"/><float name="scale" value="3"/>')
GRID = MEDIUM.format(
    "heterogeneous",
    """<volume type="gridvolume" name="sigma_t"><string name="filename" value="grid.vol"/><transform name="to_world">
    <scale value="2"/><translate value="-1"/><rotate y="1" angle="30"/><translate y="1.01"/></transform></volume>""",
)
ROUGH = '<string name="distribution" value="{}"/><float name="alpha" value="0.2"/>'
GOLD = '<rgb name="eta" value="0.14, 0.37, 1.44"/><rgb name="k" value="3.98, 2.39, 1.6"/>'
RED = '<rgb name="diffuse_reflectance" value="0.8, 0.3, 0.1"/>'
BLUE = '<bsdf type="diffuse"><rgb name="reflectance" value="0.05, 0.2, 0.9"/></bsdf>'
WAVES = '<texture type="bitmap" name="{}"><string name="filename" value="waves.exr"/></texture>'
OWN_SCENES = {
    "homogeneous medium": ("cube", '<bsdf type="null"/>' + HOMOGENEOUS),
    "grid medium": ("cube", '<bsdf type="null"/>' + GRID),
    "medium in glass": ("cube", '<bsdf type="dielectric"/>' + HOMOGENEOUS),
    "Beckmann conductor": ("sphere", f'<bsdf type="roughconductor">{GOLD}{ROUGH.format("beckmann")}</bsdf>'),
    "GGX conductor": ("sphere", f'<bsdf type="roughconductor">{GOLD}{ROUGH.format("ggx")}</bsdf>'),
    "Beckmann glass": ("sphere", f'<bsdf type="roughdielectric">{ROUGH.format("beckmann")}</bsdf>'),
    "plastic": ("sphere", f'<bsdf type="plastic">{RED}</bsdf>'),
    "varnished plastic": (
        "sphere",
        f'<bsdf type="roughplastic">{RED}{ROUGH.format("ggx")}<boolean name="nonlinear" value="true"/></bsdf>',
    ),
    "blend": (
        "sphere",
        f'<bsdf type="blendbsdf">{WAVES.format("weight")}<bsdf type="diffuse"/>{BLUE}</bsdf>',
    ),
    "bump map": (
        "sphere",
        f'<bsdf type="bumpmap">{WAVES.format("height")}<float name="scale" value="0.03"/><bsdf type="diffuse"/></bsdf>',
    ),
}


def write_own_scenes(folder: Path) -> list[Path]:
    density = 12 * np.random.default_rng(1).random((6, 9, 12), np.float32) ** 4
    density[:, 5:, :7] = 0
    mi.VolumeGrid(density).write(str(folder / "grid.vol"))
    along = np.arange(256, dtype=np.float32) * (2 * np.pi / 256)
    mi.Bitmap(0.5 + 0.5 * np.outer(np.cos(3 * along), np.sin(8 * along))).write(str(folder / "waves.exr"))
    for name, (shape, inside) in OWN_SCENES.items():
        # Glass traps long paths. In a coloured medium, `volpath` gives a few of those huge weights, so its mean
        # converges very slowly, and from below.
        integrator = "volpathmis" if name == "medium in glass" else "volpath"
        (folder / f"{name}.xml").write_text(ROOM.format(integrator=integrator, shape=shape, inside=inside))
    return [folder / f"{name}.xml" for name in OWN_SCENES]


def our_runs(file: Path, options: argparse.Namespace, folder: Path) -> list[Array]:
    def run(*arguments: object) -> str:
        words = [options.rayscope, "render", file, "-o", folder / "ours.pfm", "--json", "-", *arguments]
        return subprocess.run([str(word) for word in words], check=True, capture_output=True, text=True).stdout

    width, height = json.loads(run("--spp", 1, "--bounces", 0))["size"]
    size = f"{options.width}x{round(options.width * height / width)}"
    runs = []
    for seed in range(options.runs):
        run("--size", size, "--spp", options.spp, "--seed", seed)
        runs.append(np.array(mi.Bitmap(str(folder / "ours.pfm")), dtype=np.float64))
    return runs


def their_runs(file: Path, size: tuple[int, ...], options: argparse.Namespace) -> list[Array]:
    scene = mi.load_file(str(file))
    sensor = mi.traverse(scene.sensors()[0])
    sensor["film.size"] = size
    sensor.update()
    return [np.array(mi.render(scene, spp=options.spp, seed=seed), np.float64) for seed in range(options.runs)]


def block_statistics(runs: list[Array]) -> tuple[Array, Array]:
    """Each block's mean in each channel, and the variance of that mean."""
    rows, columns = (side // BLOCK for side in runs[0].shape[:2])
    whole = np.stack(runs)[:, : rows * BLOCK, : columns * BLOCK]
    blocks = whole.reshape(len(runs), rows, BLOCK, columns, BLOCK, 3).mean(axis=(2, 4))
    return blocks.mean(axis=0), blocks.var(axis=0, ddof=1) / len(runs)


def report(name: str, runs: list[Array], reference_runs: list[Array], tolerance: float) -> bool:
    (found, variance), (reference, reference_variance) = block_statistics(runs), block_statistics(reference_runs)
    mean_error = max(found.mean(axis=(0, 1)) / reference.mean(axis=(0, 1)) - 1, key=abs)
    allowed = np.maximum(0.05 * reference, 3 * np.sqrt(variance + reference_variance))
    agreeing = (np.abs(found - reference) <= allowed).all(axis=2).mean()
    passed = bool(abs(mean_error) <= tolerance and agreeing >= 0.95)
    noise = np.sqrt((variance + reference_variance).sum(axis=(0, 1))) / reference.sum(axis=(0, 1))
    print(
        f"{name:44}{mean_error:+9.2%}{noise.max():9.2%}{agreeing:9.1%}  {'agree' if passed else 'DIFFER'}", flush=True
    )
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--rayscope", type=Path, default=ROOT / "build/rayscope")
    parser.add_argument("--variant", default="scalar_rgb", help="Mitsuba's")
    parser.add_argument("--width", type=int, default=128)
    parser.add_argument("--runs", type=int, default=8)
    parser.add_argument("--spp", type=int, default=64, help="samples a pixel in each run")
    options = parser.parse_args()
    mi.set_variant(options.variant)
    print(f"Mitsuba {mi.__version__}, {options.runs} runs of {options.spp} samples, {options.width} pixels wide")
    print(f"{'':44}{'means':>9}{'noise':>9}{'blocks':>9}")
    results = []
    ours: list[Array] = []
    with tempfile.TemporaryDirectory() as folder:
        for file in options.files or write_own_scenes(Path(folder)):
            name = f"{file.parent.name}/{file.name}" if options.files else file.stem
            reference, ours = ours, our_runs(file, options, Path(folder))
            try:
                if file.suffix != ".pbrt":
                    reference = their_runs(file, ours[0].shape[1::-1], options)
            except RuntimeError as error:
                print(f"{name:44}Mitsuba cannot load it: {str(error).splitlines()[0][-80:]}")
                continue
            results.append(report(name, ours, reference, 0.02 if options.files else 0.01))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
