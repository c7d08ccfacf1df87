"""Writes the pool of procedural textures, environment maps, meshes and clouds that the training scenes share."""

import colorsys
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Array = NDArray[np.floating[Any]]
Surface = tuple[Array, Array]  # sRGB colours and heights, both from 0 to 1

SIZE = 512
V, U = np.mgrid[:SIZE, :SIZE].astype(np.float32) / SIZE

# A file of the pool is named by its kind and an index below the kind's count, as in wood3.png.
COUNTS = {
    "wood": 6, "bricks": 4, "tiles": 5, "marble": 4, "fabric": 4, "plaster": 3, "noise": 3, "stripes": 3, "photo": 5,
    "poster": 4, "roughness": 3, "leaf": 3, "lattice": 2, "environment": 6,
    "rock": 3, "knot": 3, "cushion": 2, "curtain": 3, "foliage": 3, "cloud": 4,
}  # fmt: skip
# The first two textures of these kinds have a matching normal map, as in wood1_normal.png.
BUMPY = ("wood", "bricks", "tiles", "fabric", "plaster", "noise")
NORMAL_MAPS = 2

CLOUD = """<scene version="3.0.0"><shape type="cube">
  <transform name="to_world"><scale value="0.5"/></transform><bsdf type="null"/>
  <medium type="heterogeneous" name="interior">
    <volume type="gridvolume" name="sigma_t">
      <string name="filename" value="{name}.vol"/><transform name="to_world"><translate value="-0.5"/></transform>
    </volume>
    <float name="scale" value="{scale}"/><float name="albedo" value="{albedo}"/>
    <phase type="hg"><float name="g" value="{g}"/></phase>
  </medium>
</shape></scene>"""


def noise(rng: Generator, slope: float, stretch: float = 1, size: int = SIZE) -> Array:
    """Noise of unit variance whose amplitude falls as frequency ** -slope. Made from a spectrum, so it tiles."""
    frequency = np.hypot(np.fft.fftfreq(size)[:, None], stretch * np.fft.rfftfreq(size)) * size
    spectrum = np.fft.rfft2(rng.standard_normal((size, size), dtype=np.float32)) * (frequency + 2) ** -slope
    spectrum[0, 0] = 0
    field = np.fft.irfft2(spectrum)
    return np.asarray(field / field.std(), np.float32)


def colour(rng: Generator, saturation: float = 0.5, darkest: float = 0.3) -> Array:
    hue = rng.uniform(0.02, 0.14) if rng.random() < 0.5 else rng.random()
    return np.array(colorsys.hsv_to_rgb(hue, saturation * rng.random(), rng.uniform(darkest, 0.95)), np.float32)


def ink(rgb: Array) -> tuple[int, ...]:
    return tuple(int(255 * c) for c in np.clip(rgb, 0, 1))


def mix(a: Array, b: Array, amount: Array) -> Array:
    return a + (b - a) * np.clip(amount, 0, 1)[..., None]


def shade(rgb: Array, change: Array) -> Array:
    return rgb * (1 + change[..., None])


def cells(rng: Generator, columns: int, rows: int, stagger: Array, joint: float) -> tuple[Array, Array, Array]:
    """Lays out blocks in rows. Returns a random value for each block, a mask of 0 in the joints, and a checker."""
    row = (V * rows).astype(int)
    x = (U * columns + stagger[row]) % columns
    edge = np.minimum((0.5 - abs(x % 1 - 0.5)) / columns, (0.5 - abs(V * rows % 1 - 0.5)) / rows) * SIZE
    column = x.astype(int) % columns
    return rng.normal(size=(rows, columns))[row, column], np.clip(edge - joint + 1, 0, 1.5) / 1.5, (row + column) % 2.0


def wood(rng: Generator, contrast: float) -> Surface:
    rows = int(rng.choice([4, 6, 10]))
    tone, face, _ = cells(rng, int(rng.integers(1, 3)), rows, rng.random(rows), 0.6)
    if rng.random() < 0.4:  # veneer, without joints
        tone, face = 0 * tone, 0 * face + 1
    grain = np.sin(5 * noise(rng, 2.4, 7) + 9 * tone) ** 3 + 0.7 * noise(rng, 0.6, 25)
    base = np.array(colorsys.hsv_to_rgb(rng.uniform(0.05, 0.1), rng.uniform(0.25, 0.65), rng.uniform(0.35, 0.85)))
    return shade(base, contrast * (0.14 * grain + 0.13 * tone) - 0.55 * (1 - face)), 0.6 * face + 0.05 * grain


def bricks(rng: Generator, contrast: float) -> Surface:
    rows = int(rng.choice([6, 12, 16]))
    tone, face, _ = cells(rng, rows // 3, rows, np.arange(rows) % 2 / 2, rng.uniform(1, 3))
    grit = noise(rng, 0.9)
    brick = shade(colour(rng, 0.7), contrast * (0.15 * tone + 0.1 * grit))
    return mix(shade(colour(rng, 0.15), 0.05 * grit), brick, face), face + 0.15 * grit


def tiles(rng: Generator, contrast: float) -> Surface:
    count = int(rng.choice([2, 4, 8, 16]))
    tone, face, checker = cells(rng, count, count, np.zeros(count), rng.uniform(0.7, 2))
    glaze = mix(colour(rng, 0.35, 0.7), colour(rng, 0.6, 0.05), checker * (rng.random() < 0.4))
    glaze = shade(glaze, contrast * (0.07 * tone + 0.03 * noise(rng, 1.3)))
    return mix(colour(rng, 0.1), glaze, face), face + 0.2 * noise(rng, 2.5)


def marble(rng: Generator, contrast: float) -> Surface:
    veins = np.exp(-4 * abs(np.sin(2 * np.pi * (U + V) + 1.1 * noise(rng, 2.2))))
    stone = mix(colour(rng, 0.15, 0.65), colour(rng, 0.4, 0.05) * 0.6, contrast * veins)
    return shade(stone, 0.04 * noise(rng, 1.2)), veins


def fabric(rng: Generator, contrast: float) -> Surface:
    threads, checks = 2 * np.pi * rng.choice([32, 64, 96]), 2 * np.pi * rng.integers(2, 9)
    weave = np.sin(threads * U) * np.sin(threads * V) + 0.4 * (noise(rng, 0.5, 20) + noise(rng, 0.5, 20).T)
    across, along = np.sin(checks * U), np.sin(checks * V)
    pattern = np.sin(6 * across * along + 3 * along) if rng.random() < 0.5 else (np.sign(across) + np.sign(along)) / 2
    return shade(mix(colour(rng, 0.8), colour(rng), 2 * contrast * pattern), 0.08 * weave), 0.25 * weave


def plaster(rng: Generator, contrast: float) -> Surface:
    grit = noise(rng, 0.7)
    return shade(colour(rng, 0.2, 0.7), contrast * (0.06 * noise(rng, 1.4) + 0.03 * grit)), 0.15 * grit


def mottle(rng: Generator, contrast: float) -> Surface:
    field = noise(rng, rng.uniform(0.6, 1.4))
    return shade(mix(colour(rng), colour(rng), 0.5 + field), 0.22 * contrast * noise(rng, 0.8)), 0.4 * field


def stripes(rng: Generator, contrast: float) -> Surface:
    phase = (U * rng.integers(3, 24) + V * rng.choice([0, 0, 4])) % 1
    band = np.clip(20 * (abs(phase - 0.5) - rng.uniform(0.05, 0.35)), 0, 1)
    return mix(colour(rng, 0.3, 0.7), colour(rng, 0.9, 0.05), contrast * band), band


def photo(rng: Generator, contrast: float) -> Surface:
    """A dead-leaves picture: overlapping shapes of all sizes, which has the statistics of a photograph."""
    palette = [colour(rng, 0.85, 0.08) for _ in range(7)]
    image = Image.new("RGB", (3 * SIZE, 3 * SIZE), ink(palette[0]))
    draw = ImageDraw.Draw(image)
    for _ in range(1500):
        x, y = rng.uniform(SIZE, 2 * SIZE, 2)
        rx, ry = min(5 * rng.random() ** -0.6, 110) * rng.uniform(0.4, 1.4, 2)
        fill = ink(palette[rng.integers(7)] * rng.uniform(0.7, 1.2))
        shape = draw.ellipse if rng.random() < 0.7 else draw.rectangle
        for dx in (0, SIZE if x < 1.5 * SIZE else -SIZE):
            for dy in (0, SIZE if y < 1.5 * SIZE else -SIZE):
                shape((x + dx - rx, y + dy - ry, x + dx + rx, y + dy + ry), fill)
    rgb = np.asarray(image.crop((SIZE, SIZE, 2 * SIZE, 2 * SIZE)), np.float32) / 255
    return shade(mix(palette[1], rgb, 0 * U + 0.3 + contrast), 0.08 * noise(rng, 1.3)), U


def poster(rng: Generator, contrast: float) -> Surface:
    paper, pen = colour(rng, 0.2, 0.8), colour(rng, 0.9) * 0.35
    if rng.random() < 0.35:
        paper, pen = pen, paper
    image = Image.new("RGB", (SIZE, SIZE), ink(paper))
    draw = ImageDraw.Draw(image)
    for _ in range(int(4 + 14 * contrast)):
        x, y, w, h = rng.uniform(10, SIZE / 2, 4)
        shape = (draw.line, draw.ellipse, draw.rectangle)[rng.integers(3)]
        shape((x, y, x + w, y + h), None if rng.random() < 0.7 else ink(colour(rng, 0.9)))
    top = 16
    while top < SIZE - 60:
        height = int(rng.choice([12, 16, 24, 48]))
        text = "".join(rng.choice(list("aeiounrstlhdgkpwAEHMRS0247=      "), int(rng.uniform(400, 850) / height)))
        draw.text((20, top), text, ink(pen), ImageFont.load_default(height))
        top += int(height * rng.uniform(1.1, 2.2))
    return np.asarray(image, np.float32) / 255, U


def leaf(rng: Generator) -> Array:
    x, y = abs(2 * U - 1), V
    lobes = 1 - rng.uniform(0.1, 0.8) * np.sin(rng.integers(3, 12) * np.pi * (y + 0.3 * x)) ** 2
    inside = (x < 0.9 * np.sin(np.pi * y) * lobes) | (x < 0.02)
    green = np.array(colorsys.hsv_to_rgb(rng.uniform(0.18, 0.36), rng.uniform(0.5, 0.8), rng.uniform(0.35, 0.6)))
    return np.dstack([shade(green, 0.1 * noise(rng, 1.4) + 0.4 * np.exp(-30 * x)), inside])


def lattice(rng: Generator, index: int) -> Array:
    x, y = ((U + V) * 4 % 1 - 0.5, (U - V) * 4 % 1 - 0.5)
    solid = np.hypot(x, y) > 0.36 if index % 2 else np.maximum(abs(x), abs(y)) > 0.42
    return np.dstack([shade(colour(rng, 0.3), 0.04 * noise(rng, 1)), solid])


def normal_map(height: Array) -> Array:
    right, down = (np.roll(height, -1, axis) - np.roll(height, 1, axis) for axis in (1, 0))
    normal = np.dstack([-right, down, np.ones_like(height)])
    return np.asarray(0.5 + 0.5 * normal / np.linalg.norm(normal, axis=2, keepdims=True))


def environment(rng: Generator, index: int) -> Array:
    """A clouded sky over a skyline, with sources from a sun to a softbox. The mean radiance is 1."""
    polar, azimuth = np.pi * (V[::2] + 1 / SIZE), 2 * np.pi * U[::2]
    directions = np.dstack([np.sin(polar) * np.sin(azimuth), np.cos(polar), np.sin(polar) * np.cos(azimuth)])
    field = noise(rng, 1.6)[::2]
    sky = mix(np.array([0.45, 0.6, 1]) if index % 2 else colour(rng, 0.3), np.ones(3), 0.3 + 0.5 * field)
    ground = shade(0.35 * colour(rng), 0.8 * np.tanh(noise(rng, 1.2)[::2]))
    radiance = mix(sky, ground, 60 * (polar - 1.5 + 0.08 * field[0]))
    for _ in range(1 + index // 2):
        up, around = rng.uniform(0.3, 1.3), rng.uniform(0, 2 * np.pi)
        towards = np.array([np.sin(up) * np.sin(around), np.cos(up), np.sin(up) * np.cos(around)])
        radius = (0.02, 0.3, 0.07)[index % 3] * rng.uniform(0.8, 1.4)
        source = directions @ towards > np.cos(radius)
        radiance = radiance + source[..., None] * colour(rng, 0.4, 0.9) * rng.uniform(1, 3) / radius**2
    return np.asarray(radiance / radiance.mean())


def waves(rng: Generator, points: Array, frequency: float) -> Array:
    """Smooth noise as a function of position, so that it is continuous across a mesh's seams."""
    return np.asarray(np.sin(points @ rng.normal(0, frequency, (3, 12)) + rng.uniform(0, 7, 12)).mean(-1))


def mesh(rng: Generator, kind: str) -> Array:
    """Returns grids of points, indexed by grid, row, column and axis."""
    if kind == "foliage":
        centre, side, along = rng.normal(size=(3, 90, 1, 1, 3))
        centre *= rng.uniform(0.3, 1, (90, 1, 1, 1)) / np.linalg.norm(centre, axis=-1, keepdims=True)
        along = np.cross(side, along)
        side, along = (axis / np.linalg.norm(axis, axis=-1, keepdims=True) for axis in (side, along))
        y, x = 2 * np.indices((2, 2))[..., None] - 1
        return np.asarray(centre + 0.17 * x * side + 0.3 * y * along)
    rows, columns = {"curtain": (8, 81), "knot": (120, 11), "cushion": (13, 25), "rock": (25, 41)}[kind]
    v, u = np.meshgrid(np.linspace(0, 1, rows), np.linspace(0, 1, columns), indexing="ij")
    if kind == "curtain":
        folds = np.sin(rng.uniform(25, 55) * u + 6 * waves(rng, np.dstack([u, v / 4, 0 * u]), 7))
        return np.dstack([u, v, folds * (1 - 0.6 * v)])[None]
    ring = 2 * np.pi * u
    if kind == "knot":
        turns, twists = ((2, 3), (3, 2), (2, 5), (3, 4))[rng.integers(4)]
        a, b = 2 * np.pi * turns * v, 2 * np.pi * twists * v
        outward = np.dstack([np.cos(a) * np.cos(b), np.sin(a) * np.cos(b), np.sin(b)])
        curve = 2 * np.dstack([np.cos(a), np.sin(a), 0 * a]) + outward
        across = np.cross(np.gradient(curve, axis=0), outward)
        across /= np.linalg.norm(across, axis=-1, keepdims=True)
        across[-1] = across[0]
        tube = np.cos(ring)[..., None] * outward + np.sin(ring)[..., None] * across
        return np.asarray(curve + rng.uniform(0.3, 0.55) * tube)[None]
    ball = np.dstack([np.sin(np.pi * v) * np.sin(ring), -np.cos(np.pi * v), np.sin(np.pi * v) * np.cos(ring)])
    if kind == "cushion":
        ball = np.sign(ball) * abs(ball.round(9)) ** np.array([0.45, 1, 0.45])
        return shade(ball, 0.15 * waves(rng, ball, 3))[None]
    return shade(ball, 0.7 * waves(rng, ball, 2) + 0.25 * waves(rng, ball, 7))[None]


def write_mesh(path: Path, grids: Array) -> None:
    """Fits the mesh into the unit cube about the origin, so that a scene can scale it like a box."""
    low, high = grids.min((0, 1, 2)), grids.max((0, 1, 2))
    grids = (grids - low) / (high - low) - 0.5
    count, rows, columns, _ = grids.shape
    normals = np.cross(np.gradient(grids, axis=2), np.gradient(grids, axis=1))
    length = np.linalg.norm(normals, axis=-1, keepdims=True)
    normals = np.where(length > 1e-9, normals / np.maximum(length, 1e-9), grids)  # a pole has no tangents
    lines = [f"v {x:.5f} {y:.5f} {z:.5f}" for x, y, z in grids.reshape(-1, 3)]
    lines += [f"vn {x:.3f} {y:.3f} {z:.3f}" for x, y, z in normals.reshape(-1, 3)]
    lines += [f"vt {c / (columns - 1):.4f} {r / (rows - 1):.4f}" for _, r, c in np.ndindex(count, rows, columns)]
    for i in np.arange(1, count * rows * columns + 1).reshape(count, rows, columns)[:, :-1, :-1].flat:
        for face in ((i, i + 1, i + columns + 1), (i, i + columns + 1, i + columns)):
            lines.append("f " + " ".join(f"{k}/{k}/{k}" for k in face))
    path.write_text("\n".join(lines) + "\n")


def write_cloud(stem: Path, rng: Generator) -> None:
    """Writes a ragged puff in the unit cube about the origin, in Mitsuba's formats, which need no library to write."""
    side = 64
    along = np.fft.fftfreq(side) * side
    frequency = np.linalg.norm(np.meshgrid(along, along, along), axis=0)
    spectrum = np.fft.fftn(rng.standard_normal((side,) * 3)) * (frequency + 2) ** -rng.uniform(1.8, 2.6)
    field = np.fft.ifftn(spectrum * (frequency > 0)).real
    radius = np.linalg.norm(np.meshgrid(*[np.linspace(-1, 1, side)] * 3), axis=0)
    density = np.clip(rng.uniform(2, 12) * (0.65 - radius + 0.16 * field / field.std()), 0, 1) * (radius < 1)
    header = struct.pack("<4s5i6f", b"VOL\3", 1, side, side, side, 1, 0, 0, 0, 1, 1, 1)
    stem.with_suffix(".vol").write_bytes(header + density.astype("<f4").tobytes())
    albedo, scale = 1 - rng.uniform(0.1, 0.7) ** 2, np.exp(rng.uniform(1.5, 3.5))
    stem.with_suffix(".xml").write_text(CLOUD.format(name=stem.name, albedo=albedo, scale=scale, g=rng.uniform(0, 0.8)))


def write_png(path: Path, values: Array, half_size: bool = False) -> None:
    image = Image.fromarray((255 * np.clip(values, 0, 1) + 0.5).astype(np.uint8))
    (image.reduce(2) if half_size else image).save(path, compress_level=1)


SURFACES: dict[str, Callable[[Generator, float], Surface]] = {
    "wood": wood, "bricks": bricks, "tiles": tiles, "marble": marble, "fabric": fabric, "plaster": plaster,
    "noise": mottle, "stripes": stripes, "photo": photo, "poster": poster,
}  # fmt: skip


def write_textures(folder: Path, seed: int) -> None:
    """Writes the whole pool. The names of the files are the same for every seed."""
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(seed)
    for kind, count in COUNTS.items():
        # Every kind spans faint to strong, because faint detail is what a denoiser loses first.
        for index, contrast in enumerate(rng.permutation(np.geomspace(0.25, 1.1, count))):
            stem = folder / f"{kind}{index}"
            if kind in SURFACES:
                rgb, height = SURFACES[kind](rng, contrast)
                write_png(stem.with_suffix(".png"), rgb)
                if kind in BUMPY and index < NORMAL_MAPS:
                    write_png(folder / f"{kind}{index}_normal.png", normal_map(height), half_size=True)
            elif kind == "roughness":
                field = noise(rng, rng.uniform(0.9, 1.6), rng.choice([1, 1, 15]), 256)
                write_png(stem.with_suffix(".png"), 0.65 + 0.32 * contrast * np.tanh(1.5 * field))
            elif kind in ("leaf", "lattice"):
                write_png(stem.with_suffix(".png"), (leaf(rng) if kind == "leaf" else lattice(rng, index))[::2, ::2])
            elif kind == "environment":
                header = f"PF\n{SIZE} {SIZE // 2}\n-1.0\n".encode()
                stem.with_suffix(".pfm").write_bytes(header + environment(rng, index)[::-1].astype("<f4").tobytes())
            elif kind == "cloud":
                write_cloud(stem, rng)
            else:
                write_mesh(stem.with_suffix(".obj"), mesh(rng, kind))
