"""A scene under construction, and the random materials and furniture that go into it."""

import colorsys
import math
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from textures import BUMPY, COUNTS, NORMAL_MAPS

Table = dict[str, Any]
Vector = tuple[float, float, float]
T = TypeVar("T")

MAX_TEXTURES = 12
MAX_TRIANGLES = 50_000  # Ornaments stop here, which leaves room for what the scene still needs.
MESH_TRIANGLES = {"rock": 1920, "knot": 2380, "cushion": 576, "curtain": 1120, "foliage": 180}


def toml(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.5g}"
    if isinstance(value, str):
        return f'"{value}"'
    if isinstance(value, dict):
        return "{ " + ", ".join([f"{key} = {toml(item)}" for key, item in value.items()]) + " }"
    if isinstance(value, int):
        return str(value).lower()
    return "[" + ", ".join([toml(item) for item in value]) + "]"


class Scene:
    """Collects the tables of a scene file, and each object's bounds, by which cameras find free space and subjects."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.uniform = self.random.uniform
        self.integer = self.random.randint
        self.tables: list[tuple[str, Table]] = []
        self.materials: dict[str, str] = {}
        self.textures: set[str] = set()
        self.bounds: list[tuple[float, ...]] = []  # centre, then half size
        self.subjects: list[Vector] = []
        self.triangles = 0
        self.origin: Vector = (0, 0, 0)
        self.yaw = 0.0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *options: T) -> T:
        return self.random.choice(options)

    def spread(self, low: float, high: float) -> float:
        """A random number that is uniform in its logarithm."""
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def world(self, at: Vector) -> Vector:
        sin, cos = math.sin(math.radians(self.yaw)), math.cos(math.radians(self.yaw))
        x, y, z = self.origin
        return x + cos * at[0] + sin * at[2], y + at[1], z - sin * at[0] + cos * at[2]

    @contextmanager
    def frame(self, at: Vector, yaw: float = 0) -> Iterator[None]:
        """Makes positions relative to `at`, and turns them about the vertical."""
        before = self.origin, self.yaw
        self.origin, self.yaw = self.world(at), self.yaw + yaw
        yield
        self.origin, self.yaw = before

    def subject(self, at: Vector) -> None:
        self.subjects.append(self.world(at))

    def texture(self, *kinds: str) -> str | None:
        """Picks a texture. Once the scene has its fill of them, it picks one that is in use, if any is of the kind."""
        names = [f"{kind}{index}.png" for kind in kinds for index in range(COUNTS[kind])]
        if len(self.textures) >= MAX_TEXTURES:
            names = [name for name in names if name in self.textures]
        if not names:
            return None
        self.textures.add(name := self.pick(*names))
        return name

    def material_name(self, material: Table, size: Vector, at: Vector) -> str:
        """Each face has UVs from 0 to 1, so a texture with a `period` in metres needs a material for each size."""
        table = dict(material)
        if period := table.pop("period", None):
            x, y, z = size
            width, height = (x, z) if y < min(x, z) else (max(x, z), y)
            # The offset continues the pattern across the pieces of a wall.
            offset = ((at[0] - x / 2) / period, -(at[1] + y / 2) / period) if min(width, height) > 0.3 else (0, 0)
            placement = {"scale": (width / period, height / period), "offset": offset}
            table["textures"] = {slot: {"file": file} | placement for slot, file in table["textures"].items()}
        text = "".join(f"{key} = {toml(value)}\n" for key, value in table.items())
        return self.materials.setdefault(text, f"m{len(self.materials)}")

    def add(self, shape: Table, material: Table, at: Vector, size: Vector, tilt: float = 0, yaw: float = 0) -> None:
        """Adds a shape whose bounds, before it is tilted about X and turned about Y, have the given size."""
        centre, yaw = self.world(at), float(self.yaw + yaw)
        table = shape | {"material": self.material_name(material, size, at), "translate": centre}
        self.tables.append(("[[object]]", table | {"rotate": (tilt, yaw, 0)} if tilt or yaw else table))
        sin, cos = abs(math.sin(math.radians(tilt))), abs(math.cos(math.radians(tilt)))
        x, y, z = size[0] / 2, (cos * size[1] + sin * size[2]) / 2, (sin * size[1] + cos * size[2]) / 2
        sin, cos = abs(math.sin(math.radians(yaw))), abs(math.cos(math.radians(yaw)))
        self.bounds.append((*centre, cos * x + sin * z, y, sin * x + cos * z))

    def box(self, material: Table, at: Vector, size: Vector, bevel: float = 0, tilt: float = 0, yaw: float = 0) -> None:
        rounding = {"bevel": min(bevel, 0.45 * min(size)), "detail": 32} if bevel else {}
        self.add({"shape": "box", "size": size} | rounding, material, at, size, tilt, yaw)
        self.triangles += 300 if bevel else 12

    def quad(self, material: Table, at: Vector, width: float, height: float, tilt: float = 90) -> None:
        """Adds a rectangle, which faces +Z unless it has another tilt."""
        self.add({"shape": "quad", "size": (width, height)}, material, at, (width, 0, height), tilt)

    def sphere(self, material: Table, at: Vector, radius: float, detail: int = 24) -> None:
        self.add({"shape": "sphere", "radius": radius, "detail": detail}, material, at, (2 * radius,) * 3)
        self.triangles += detail**2

    def rod(self, material: Table, start: Vector, end: Vector, radius: float) -> None:
        x, y, z = (b - a for a, b in zip(start, end, strict=True))
        length, detail = math.hypot(x, y, z), 8 if radius < 0.03 else 28
        shape = {"shape": "cylinder", "radius": radius, "height": length, "detail": detail}
        tilt, yaw = math.degrees(math.atan2(math.hypot(x, z), y)), math.degrees(math.atan2(x, z))
        middle = start[0] + x / 2, start[1] + y / 2, start[2] + z / 2
        self.add(shape, material, middle, (2 * radius, length, 2 * radius), tilt, yaw)
        self.triangles += 4 * detail

    def lathe(self, material: Table, base: Vector, profile: Sequence[tuple[float, float]], round_by: float = 0) -> None:
        width, height = 2 * max(r for r, _ in profile), max(y for _, y in profile)
        points = [(r, y - height / 2, round_by) for r, y in profile]
        centre = base[0], base[1] + height / 2, base[2]
        self.add({"shape": "lathe", "profile": points, "detail": 24}, material, centre, (width, height, width))
        self.triangles += 48 * len(profile) * (3 if round_by else 1)

    def mesh(self, kind: str, material: Table, at: Vector, size: Vector, tilt: float = 0, yaw: float = 0) -> None:
        self.add(
            {"model": f"{kind}{self.integer(0, COUNTS[kind] - 1)}.obj", "scale": size}, material, at, size, tilt, yaw
        )
        self.triangles += MESH_TRIANGLES[kind]

    def cloud(self, at: Vector, size: float) -> None:
        model = f"cloud{self.integer(0, COUNTS['cloud'] - 1)}.xml"
        self.tables.append(("[[object]]", {"model": model, "scale": size, "translate": self.world(at)}))
        self.subjects += [self.world(at)] * 3

    def text(self) -> str:
        parts = ["version = 1\n"] + [f"[material.{name}]\n{text}" for text, name in self.materials.items()]
        for header, table in self.tables:
            parts.append(header + "\n" + "".join([f"{key} = {toml(value)}\n" for key, value in table.items()]))
        return "\n".join(parts)


def colour(s: Scene) -> Vector:
    if s.chance(0.07):
        return (s.pick(0, 0.01, 0.03),) * 3
    if s.chance(0.18):
        return colorsys.hsv_to_rgb(s.uniform(0, 1), s.uniform(0.85, 1), s.uniform(0.2, 0.85))
    return colorsys.hsv_to_rgb(s.uniform(0, s.pick(0.14, 1)), s.uniform(0, 0.65), s.uniform(0.1, 0.85))


def light_colour(s: Scene, strength: float = 1) -> Vector:
    if s.chance(0.04):
        return colorsys.hsv_to_rgb(s.uniform(0, 1), s.uniform(0.4, 0.9), strength)
    hue, saturation = s.pick((0.08, 0.7), (0.09, 0.4), (0.1, 0.1), (0.6, 0.4))
    return colorsys.hsv_to_rgb(hue, s.uniform(0.2, 1) * saturation, strength)


def paint(s: Scene) -> Table:
    saturation = s.uniform(0, s.pick(0.05, 0.2, 0.3, 0.75))
    base = colorsys.hsv_to_rgb(s.uniform(0.03, s.pick(0.15, 1)), saturation, s.uniform(0.5, 0.88))
    return {"base_color": base, "roughness": s.uniform(0.4, 1), "specular": s.pick(0, 1)}


def plastic(s: Scene) -> Table:
    coat = {"clearcoat": 1, "clearcoat_roughness": s.pick(0, 0.05, 0.15)} if s.chance(0.15) else {}
    return {"base_color": colour(s), "roughness": s.spread(0.05, 0.9)} | coat


def textured(s: Scene, *kinds: str, gloss: float = 0.4, period: float = 1) -> Table:
    name = s.texture(*kinds)
    if name is None:
        return plastic(s)
    slots = {"base_color": name}
    material: Table = {"textures": slots, "period": period * s.spread(0.5, 2), "base_color": s.uniform(0.75, 1)}
    material["roughness"] = s.spread(0.04, 0.35) if s.chance(gloss) else s.uniform(0.4, 1)
    if name[:-5] in BUMPY and int(name[-5]) < NORMAL_MAPS and len(s.textures) < MAX_TEXTURES and s.chance(0.8):
        slots["normal"] = name.replace(".", "_normal.")
        material["normal_scale"] = s.spread(0.25, 1.5)
        s.textures.add(slots["normal"])
    if s.chance(0.2) and (roughness := s.texture("roughness")):
        slots["roughness"] = roughness
    if s.chance(0.2 * gloss):
        material |= {"clearcoat": 1, "clearcoat_roughness": s.uniform(0, 0.12)}
    return material


def metal(s: Scene) -> Table:
    base = s.pick((0.9, 0.9, 0.9), (0.6, 0.6, 0.62), (0.25, 0.25, 0.26), (1, 0.77, 0.34), (0.93, 0.6, 0.5))
    material: Table = {
        "base_color": base,
        "metallic": 1,
        "roughness": s.pick(0, s.spread(0.05, 0.3), s.uniform(0.2, 0.6)),
    }
    if s.chance(0.15) and (name := s.texture("roughness")):
        material |= {"textures": {"roughness": name}, "roughness": s.uniform(0.2, 0.6)}
    return material | {"anisotropy": s.uniform(0.4, 0.9)} if s.chance(0.05) else material


def glass(s: Scene, solid: bool) -> Table:
    tint = colorsys.hsv_to_rgb(s.uniform(0, 1), s.pick(0, 0, 0.08, 0.5), 1)
    roughness = s.uniform(0.05, 0.35) if s.chance(0.15) else 0
    return {"base_color": tint, "transmission": 1, "roughness": roughness, "solid": solid, "ior": s.uniform(1.33, 1.6)}


def translucent(s: Scene) -> Table:
    """Wax, or smoke in the shape of the mesh."""
    if s.chance(0.3):
        density = s.spread(1, 12)
        return {"volume": True, "scattering": density, "absorption": density * s.spread(0.02, 1), "asymmetry": 0.4}
    radius = s.spread(0.003, 0.05)
    return plastic(s) | {"subsurface": 1, "subsurface_radius": [radius * s.uniform(0.3, 1) for _ in range(3)]}


def iridescent(s: Scene) -> Table:
    if s.chance(0.3):
        return glass(s, True) | {"dispersion": s.uniform(0.3, 3)}
    return s.pick(metal, plastic)(s) | {"iridescence": 1, "iridescence_max_thickness": s.uniform(200, 800)}


def cloth(s: Scene) -> Table:
    material = (
        textured(s, "fabric", "stripes", gloss=0, period=0.5) if s.chance(0.6) else plastic(s) | {"roughness": 0.9}
    )
    if s.chance(0.35):
        material |= {"sheen_color": s.uniform(0.2, 0.8), "sheen_roughness": s.uniform(0.3, 0.7)}
    return material


def cutout(s: Scene, kind: str) -> Table:
    name = s.texture(kind)
    if name is None:
        return {"base_color": (0.08, 0.22, 0.05)}
    material = {"textures": {"base_color": name, "opacity": name}, "alpha_mode": "mask"}
    return material | ({"period": s.uniform(0.2, 0.7)} if kind == "lattice" else {})


def finish(s: Scene) -> Table:
    """A material for furniture."""
    return textured(s, "wood") if s.chance(0.55) else s.pick(paint, plastic)(s)


def anything(s: Scene) -> Table:
    roll = s.uniform(0, 1)
    if roll < 0.02:
        return {"unlit": True, "base_color": colour(s)}
    if roll < 0.15:
        return glass(s, s.chance(0.8))
    if roll < 0.42:
        return textured(s, "marble", "noise", "photo", "poster", "stripes", "wood", "tiles", period=0.5)
    return s.pick(metal, metal, plastic, plastic, paint, cloth, translucent, iridescent)(s)


def simple_shape(s: Scene, at: Vector, size: float) -> None:
    """One shape that fits a cube of the given size."""
    kind, material = s.pick("box", "box", "sphere", "sphere", "torus"), anything(s)
    if kind == "box":
        extent = size * s.uniform(0.4, 0.8), size, size * s.uniform(0.4, 0.8)
        s.box(material, at, extent, s.pick(0, 0.06 * size), yaw=s.uniform(0, 90))
    elif kind == "sphere":
        s.sphere(material, at, size / 2, 32)
    else:
        tube = size * s.uniform(0.07, 0.17)
        shape = {"shape": "torus", "radius": size / 2 - tube, "tube_radius": tube, "detail": 32}
        s.add(shape, material, at, (size, 2 * tube, size), s.uniform(60, 90), s.uniform(0, 180))
        s.triangles += 1024


def ornament(s: Scene, base: Vector, size: float) -> None:
    if s.triangles > MAX_TRIANGLES:
        return
    centre, roll = (base[0], base[1] + size / 2, base[2]), s.uniform(0, 1)
    s.subject(centre)
    if roll < 0.35:
        simple_shape(s, centre, size)
    elif roll < 0.7:  # a vase or a cup
        outside = [(size * s.uniform(0.1, 0.38), size * y) for y in (0, 0.35, 0.7, 1)]
        inside = [(r - 0.03 * size, max(y, 0.05 * size)) for r, y in reversed(outside)]
        s.lathe(anything(s), base, [(0, 0), *outside, *inside, (0, 0.05 * size)], 0.15 * size)
    elif roll < 0.88:
        kind = s.pick("rock", "knot")
        s.mesh(kind, anything(s), centre, (size, size, size * (0.5 if kind == "knot" else 0.8)), yaw=s.uniform(0, 360))
    else:
        with s.frame(base):
            plant(s, 1.3 * size)


def plant(s: Scene, height: float = 0) -> None:
    h = height or s.uniform(0.8, 1.7)
    s.lathe(plastic(s), (0, 0, 0), [(0, 0), (0.09 * h, 0), (0.13 * h, 0.25 * h), (0.11 * h, 0.25 * h), (0, 0.2 * h)])
    for _ in range(3):
        tip = h * s.uniform(-0.15, 0.15), 0.8 * h, h * s.uniform(-0.15, 0.15)
        s.rod({"base_color": (0.1, 0.07, 0.03)}, (0, 0.2 * h, 0), tip, 0.006 * h)
    leaves = cutout(s, "leaf") | {"diffuse_transmission": s.pick(0, 0, 0.3)}
    for _ in range(s.integer(1, 3)):
        s.mesh("foliage", leaves, (0, 0.68 * h, 0), (0.6 * h, 0.75 * h, 0.6 * h), yaw=s.uniform(0, 360))
    s.subject((0, 0.55 * h, 0))


def legs(s: Scene, material: Table, width: float, depth: float, height: float, radius: float) -> None:
    splay, square = s.pick(1, 1.12), s.chance(0.4)
    for x in (-width / 2, width / 2):
        for z in (-depth / 2, depth / 2):
            if square:
                s.box(material, (x, height / 2, z), (2 * radius, height, 2 * radius))
            else:
                s.rod(material, (x * splay, 0, z * splay), (x, height, z), radius)


def chair(s: Scene, seat: Table, frame: Table, slats: int) -> None:
    legs(s, frame, 0.36, 0.36, 0.44, 0.012)
    s.box(seat, (0, 0.455, 0), (0.42, 0.03, 0.42))
    s.box(seat, (0, 0.82, -0.2), (0.42, 0.16, 0.02))
    for i in range(slats):
        x = 0.36 * (i / (slats - 1) - 0.5)
        s.rod(frame, (x, 0.46, -0.19), (x, 0.76, -0.2), 0.009)


def table(s: Scene) -> None:
    width, depth, height = s.uniform(0.8, 1.6), s.uniform(0.6, 0.95), s.pick(0.42, 0.74, 0.74)
    top = glass(s, s.chance(0.5)) if s.chance(0.12) else textured(s, "marble") if s.chance(0.15) else finish(s)
    frame, seat, slats = s.pick(metal, finish)(s), finish(s), s.integer(2, 6)
    s.box(top, (0, height - 0.018, 0), (width, 0.036, depth), s.pick(0, 0.008))
    legs(s, frame, width - 0.14, depth - 0.14, height - 0.037, s.uniform(0.012, 0.035))
    s.subject((0, height - 0.1, 0))
    for i in range(count := s.integer(1, 4)):
        ornament(
            s, (0.8 * width * ((i + 0.5) / count - 0.5), height + 0.001, s.uniform(-0.2, 0.2)), s.uniform(0.1, 0.3)
        )
    for side in (-1, 1):
        if height > 0.5 and s.chance(0.75):
            with s.frame((s.uniform(-0.3, 0.3), 0, side * (depth / 2 + 0.1)), 90 + 90 * side + s.uniform(-30, 30)):
                chair(s, seat, frame, slats)
                s.subject((0, 0.4, 0))


def sofa(s: Scene) -> None:
    width, cover = s.uniform(0.9, 1.8), cloth(s)
    legs(s, metal(s), width - 0.2, 0.6, 0.13, 0.02)
    s.box(cover, (0, 0.28, 0.03), (width - 0.1, 0.3, 0.75), 0.06)
    s.box(cover, (0, 0.55, -0.3), (width - 0.05, 0.65, 0.2), 0.08)
    for side in (-1, 1):
        s.box(cover, (side * (width / 2 - 0.08), 0.38, 0), (0.16, 0.48, 0.8), 0.06)
        s.mesh("cushion", cloth(s), (side * width / 5, 0.61, -0.1), (0.4, 0.16, 0.4), 65, s.uniform(-20, 20))
    s.subject((0, 0.5, 0))


def shelves(s: Scene) -> None:
    width, rows, wood = s.uniform(0.7, 1.4), s.integer(3, 5), finish(s)
    covers = [plastic(s) for _ in range(5)] + [textured(s, "poster", period=0.25)]
    for side in (-1, 1):
        s.box(wood, (side * width / 2, 0.19 * rows + 0.04, -0.25), (0.025, 0.38 * rows + 0.08, 0.31))
    for row in range(rows + 1):
        y, x = 0.06 + 0.38 * row, 0.03 - width / 2
        s.box(wood, (0, y - 0.012, -0.25), (width, 0.024, 0.3))
        end = s.uniform(-0.4, 0.45) * width if row < rows else x
        while x < end:
            thickness, height = s.uniform(0.02, 0.06), s.uniform(0.18, 0.31)
            s.box(
                s.pick(*covers), (x + thickness / 2, y + height / 2, s.uniform(-0.25, -0.22)), (thickness, height, 0.18)
            )
            x += thickness + 0.002
        if x < width / 2 - 0.35 and s.chance(0.5):
            ornament(s, (width / 2 - 0.17, y + 0.001, -0.25), s.uniform(0.12, 0.24))
    s.subject((0, 0.2 * rows, -0.15))


def cabinet(s: Scene) -> None:
    """A sideboard or a radiator, or a washstand with a tap and a mirror."""
    width, height, body, trim = s.uniform(0.8, 1.7), s.uniform(0.6, 0.92), finish(s), metal(s)
    s.subject((0, height, -0.2))
    if s.chance(0.15):
        for i in range(int(width / 0.06)):
            s.box(body, (0.06 * i - width / 2, 0.1 + height / 2, -0.33), (0.03, height, 0.1))
        s.rod(trim, (-width / 2, 0.16, -0.33), (width / 2, 0.16, -0.33), 0.015)
        return
    s.box(body, (0, height / 2, -0.17), (width, height, 0.46))
    s.box(textured(s, "marble", "wood", gloss=0.8), (0, height + 0.015, -0.15), (width + 0.04, 0.03, 0.5))
    for i in range(doors := s.integer(2, 4)):
        x = width * ((i + 0.5) / doors - 0.5)
        s.box(body, (x, height / 2 + 0.03, 0.07), (width / doors - 0.012, height - 0.1, 0.02))
        s.rod(trim, (x - 0.06, 0.8 * height, 0.1), (x + 0.06, 0.8 * height, 0.1), 0.007)
    with s.frame((0, height + 0.031, -0.15)):
        for side in (-1, 1):
            ornament(s, (side * (width / 2 - 0.12), 0, 0), s.uniform(0.1, 0.3))
        if s.chance(0.45):
            basin = [(0, 0), (0.14, 0), (0.2, 0.13), (0.185, 0.13), (0.12, 0.02), (0, 0.02)]
            s.lathe({"base_color": 0.88, "roughness": 0.05}, (0, 0, 0.03), basin, 0.05)
            s.rod(trim, (0, 0, -0.2), (0, 0.27, -0.2), 0.014)
            s.rod(trim, (0, 0.26, -0.2), (0, 0.23, -0.04), 0.011)
            with s.frame((0, 0.8, -0.25)):
                picture(s, width, 0.9, mirror=True)


def screen(s: Scene) -> None:
    """A free-standing partition of glass or lattice."""
    width, height, frame = s.uniform(0.7, 1.4), s.uniform(1.1, 2), metal(s)
    s.quad(glass(s, False) if s.chance(0.55) else cutout(s, "lattice"), (0, height / 2, 0), width, height)
    border(s, frame, (0, height / 2, 0), width, height, 0.03, 0.03)
    s.subject((0, height / 2, 0))


def sculpture(s: Scene) -> None:
    height = s.pick(0, s.uniform(0.3, 1))
    if height:
        s.box(s.pick(paint, finish)(s), (0, height / 2, 0), (0.45, height, 0.45))
    ornament(s, (0, height + 0.001, 0), s.uniform(0.35, 0.6 if height else 0.9))


def border(s: Scene, material: Table, at: Vector, width: float, height: float, bar: float, depth: float) -> None:
    x, y, z = at
    for side in (-1, 1):
        s.box(material, (x + side * width / 2, y, z), (bar, height - bar, depth))
        s.box(material, (x, y + side * height / 2, z), (width + bar, bar, depth))


def picture(s: Scene, width: float, height: float, mirror: bool) -> None:
    face: Table = {"base_color": 0.92, "metallic": 1, "roughness": s.pick(0, 0, 0, 0.06)}
    if not mirror and (name := s.texture("photo", "poster")):
        face = {"textures": {"base_color": name}, "roughness": s.pick(0.05, 0.4, 0.9)}
        if s.chance(0.1):  # a display
            face = {"textures": {"emission": name}, "emission_strength": s.spread(0.5, 3), "base_color": 0.02}
    s.quad(face, (0, 0, 0.02), width, height)
    border(s, s.pick(finish, metal)(s), (0, 0, 0.02), width, height, s.uniform(0.015, 0.07), 0.04)
    s.subject((s.uniform(-0.5, 0.5) * width, s.uniform(-0.5, 0.2) * height, 0))


def railing(s: Scene, material: Table, start: Vector, end: Vector, spacing: float) -> None:
    count = max(2, min(30, int(math.dist(start, end) / spacing)))
    for i in range(count + 1):
        x, y, z = (a + (b - a) * i / count for a, b in zip(start, end, strict=True))
        s.rod(material, (x, y, z), (x, y + 0.9, z), 0.011)
    s.rod(material, (start[0], start[1] + 0.9, start[2]), (end[0], end[1] + 0.9, end[2]), 0.025)


def stairs(s: Scene, steps: int) -> None:
    """A flight that rises along +X, with a wall at z = 0."""
    tread, riser, closed = finish(s), paint(s), s.chance(0.5)
    for i in range(steps):
        x, y = 0.27 * (i + 0.5), 0.18 * (i + 1)
        s.box(tread, (x, y - 0.02, 0.5), (0.3, 0.04, 1))
        if closed:
            s.box(riser, (x, (y - 0.04) / 2, 0.48), (0.27, y - 0.04, 0.96))
        if i % 3 == 1:
            s.subject((x, y + 0.2, 0.8))
    railing(s, s.pick(metal, finish)(s), (0.13, 0.18, 0.93), (0.27 * steps - 0.14, 0.18 * steps, 0.93), 0.135)


def lamp(s: Scene, at: Vector, power: float, anchor: float) -> None:
    """A bulb of `power` candela in a shade, on a pole or a cord that ends at the height `anchor`."""
    x, y, z = at
    radius, shade = s.spread(0.015, 0.07), s.uniform(0.13, 0.25)
    if s.chance(0.25):
        s.tables.append(
            ("[[light]]", {"type": "point", "position": s.world(at), "color": light_colour(s), "intensity": power})
        )
    else:
        s.sphere({"emission": light_colour(s), "emission_strength": power / (math.pi * radius**2)}, at, radius, 10)
    s.rod(metal(s), (x, y + math.copysign(0.08, anchor - y), z), (x, anchor, z), 0.008)
    if s.chance(0.8):
        paper = {"base_color": (0.9, 0.82, 0.68), "transmission": s.uniform(0.4, 0.9), "roughness": s.uniform(0.6, 1)}
        material = s.pick(paper, paper, paint(s), metal(s), glass(s, False))
        s.lathe(material, (x, y - 0.1, z), [(shade, 0), (shade * s.uniform(0.35, 1), 0.25)])
    s.subject((x, y - 0.2, z))
