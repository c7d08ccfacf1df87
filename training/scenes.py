"""Writes random scenes for training the denoiser: furnished rooms and halls, and objects in the open."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import furniture as f
import numpy as np
from furniture import Scene, Table, Vector
from textures import COUNTS, Array

Opening = tuple[float, float, float, float]  # left, right, bottom, top
Piece = Callable[[Scene], None]
UP = np.array([0.0, 1.0, 0.0])
WALL = 0.2


@dataclass
class Stage:
    """The box in which cameras may stand."""

    low: Vector
    high: Vector
    indoors: bool


def environment(s: Scene, kind: str, strength: float, azimuth: float, elevation: float) -> None:
    table: Table = {"type": kind, "intensity": strength}
    if kind == "sky":
        table |= {"sun_azimuth": azimuth, "sun_elevation": elevation, "haze": s.spread(0.2, 5)}
    elif kind == "image":
        table |= {"file": f"environment{s.integer(0, COUNTS['environment'] - 1)}.pfm", "rotation": s.uniform(0, 360)}
    else:
        table["color"] = s.pick((1, 1, 1), f.light_colour(s))
    s.tables.append(("[environment]", table))
    if kind == "color" and s.chance(0.4):
        a, e = math.radians(azimuth), math.radians(elevation)
        sun = {"type": "directional", "color": f.light_colour(s), "intensity": strength * s.spread(2, 15)}
        direction = -math.sin(a) * math.cos(e), -math.sin(e), -math.cos(a) * math.cos(e)
        s.tables.append(("[[light]]", sun | {"direction": direction, "angular_radius": s.pick(0, 0.3, 2, 8)}))


def emitter(s: Scene, radiance: float) -> Table:
    return {"emission": f.light_colour(s), "emission_strength": radiance, "base_color": s.pick(0, 0.5)}


def wall(s: Scene, material: Table, skirting: Table | None, length: float, height: float, holes: list[Opening]) -> None:
    """Builds a wall along X, whose inner face is at z = 0, from the pieces around its openings."""
    pieces, x = [], -length / 2 - WALL
    for left, right, bottom, top in holes:
        pieces += [(x, left, 0.0, height), (left, right, 0.0, bottom), (left, right, top, height)]
        x = right
    for left, right, bottom, top in [*pieces, (x, length / 2 + WALL, 0.0, height)]:
        if top > bottom:
            s.box(material, ((left + right) / 2, (bottom + top) / 2, -WALL / 2), (right - left, top - bottom, WALL))
            if skirting and bottom == 0:
                s.box(skirting, ((left + right) / 2, 0.05, 0.01), (right - left, 0.1, 0.02))


def windows(s: Scene, length: float, height: float, panel_power: float) -> list[Opening]:
    """Fits a row of windows. With `panel_power`, emitters just outside them stand in for the daylight."""
    count = s.integer(1, max(1, min(4, int(length / 2))))
    width = min(s.uniform(0.7, 2.2), length / count - 0.6)
    bottom, top = s.pick(0.15, 0.8, 1.0), min(height - s.uniform(0.25, 0.5), 4.5)
    y, tall = (bottom + top) / 2, top - bottom
    trim, drape, panel = f.finish(s), f.cloth(s), emitter(s, panel_power / (count * width * tall))
    glazed, blinds, curtains, bars, tilt = (
        s.chance(0.4),
        s.chance(0.3),
        s.chance(0.35),
        s.integer(0, 3),
        s.uniform(-35, 35),
    )
    holes = []
    for i in range(count):
        x = length * ((i + 0.5) / count - 0.5)
        holes.append((x - width / 2, x + width / 2, bottom, top))
        f.border(s, trim, (x, y, -0.05), width, tall, 0.08, 0.14)
        s.box(trim, (x, y, -0.1), (0.035, tall, 0.04))
        for bar in range(bars):
            s.box(trim, (x, bottom + tall * (bar + 1) / (bars + 1), -0.1), (width, 0.025, 0.03))
        if panel_power:
            s.quad(panel, (x, y, 0.01 - WALL), width, tall)
        elif glazed:
            s.quad({"base_color": 1, "transmission": 1, "roughness": 0}, (x, y, -0.1), width, tall)
        for slat in range(min(28, int(tall * s.uniform(0.4, 1) / 0.065)) if blinds else 0):
            s.box(trim, (x, top - 0.065 * slat, 0.06), (width, 0.003, 0.05), tilt=tilt)
        for side in (-1, 1) if curtains else ():
            s.mesh("curtain", drape, (x + side * (width / 2 + 0.05), top / 2 + 0.1, 0.16), (0.55, top, 0.12))
        s.subject((x + s.pick(-0.5, 0.5) * width, bottom + 0.2, 0))
    return holes


def door(s: Scene, length: float, power: float) -> list[Opening]:
    """A door that stands ajar, and a lit room behind it."""
    x, leaf = s.uniform(0.8 - length / 2, length / 2 - 0.8), f.finish(s)
    f.border(s, leaf, (x, 1, -0.09), 0.95, 2.1, 0.07, 0.24)
    angle = s.spread(8, 55)
    with s.frame((x - 0.44, 0, 0.03), -angle):
        s.box(leaf, (0.44, 1.015, 0), (0.88, 2.0, 0.04))
        s.sphere(f.metal(s), (0.8, 1, 0.06), 0.03, 12)
    plain = f.paint(s)
    with s.frame((x, 0, -WALL)):
        for side in (-1, 1):
            s.box(plain, (side * 1.3, 1.2, -1.1), (0.1, 2.5, 2.2))
            s.box(plain, (0, 1.15 + side * 1.201, -1.1), (2.7, 0.1, 2.2))
        s.box(plain, (0, 1.2, -2.2), (2.7, 2.5, 0.1))
        size = s.spread(0.2, 1.2)
        at, tilt = s.pick(((s.uniform(-0.6, 0.6), 2.25, -1.2), 180), ((s.uniform(-0.6, 0.6), 1.4, -2.1), 90))
        s.quad(emitter(s, power * 250 / angle / size**2), at, size, size, tilt)
    s.subject((x + 0.4, 0.7, 0.3))
    return [(x - 0.45, x + 0.45, 0, 2.03)]


def colonnade(s: Scene, length: float, height: float, stone: Table, drapes: bool) -> None:
    """A row of columns in front of a wall, which carry a gallery."""
    count, level, radius = (
        max(2, int(length / s.uniform(2.2, 3.2))),
        height * s.uniform(0.45, 0.55),
        s.uniform(0.15, 0.3),
    )
    s.box(stone, (0, level + 0.15, 0.95), (length, 0.3, 1.9))
    f.railing(s, f.metal(s), (-length / 2, level + 0.3, 1.85), (length / 2, level + 0.3, 1.85), 0.2)
    square, fabrics = s.chance(0.3), [f.cloth(s), f.cloth(s)]
    for i in range(count):
        x = length * ((i + 0.5) / count - 0.5)
        if square:
            s.box(stone, (x, height / 2, 1.5), (2 * radius, height, 2 * radius))
        else:
            s.rod(stone, (x, 0, 1.5), (x, height, 1.5), radius)
        for y in (0.12, level - 0.12):
            s.box(stone, (x, y, 1.5), (2.5 * radius, 0.24, 2.5 * radius))
        if drapes and i and s.chance(0.7):
            drop = level * s.uniform(0.5, 0.95)
            at = x - length / count / 2, level - drop / 2, 1.6
            s.mesh("curtain", s.pick(*fabrics), at, (length / count - 0.7, drop, 0.22))
        s.subject((x, s.uniform(0.3, level + 1), 1.5 + radius))


def ceiling_lights(s: Scene, kind: str, width: float, depth: float, height: float, power: float) -> None:
    columns, rows = s.integer(1, 2), s.integer(1, 3)
    power /= columns * rows
    a, b = s.pick((0.6, 0.6), (0.08, 1.1), (0.12, 0.12), (1.0, 1.0))
    panel, tint, cone = emitter(s, power / (a * b)), f.light_colour(s), s.uniform(30, 75)
    for i in range(columns):
        for j in range(rows):
            x, z = width * ((i + 0.5) / columns - 0.5), depth * ((j + 0.5) / rows - 0.5)
            if kind == "panels":
                s.box({"base_color": 0.7}, (x, height - 0.1, z), (a + 0.04, 0.2, b + 0.04))
                s.quad(panel, (x, height - 0.202, z), a, b, 180)
            elif kind == "bulbs":
                f.lamp(s, (x, max(1.9, height * s.uniform(0.55, 0.8)), z), power / 3, height)
            else:
                spot = {
                    "type": "spot",
                    "position": (x, height - 0.25, z),
                    "color": tint,
                    "intensity": power * 50 / cone,
                }
                spot |= {"direction": (s.uniform(-0.7, 0.7), -1, s.uniform(-0.7, 0.7))}
                s.tables.append(("[[light]]", spot | {"inner_angle": cone * s.uniform(0, 0.9), "outer_angle": cone}))


def room(s: Scene) -> Stage:
    hall = s.chance(0.2)
    if hall:
        width, depth, height = s.uniform(7, 11), s.uniform(10, 18), s.uniform(5.5, 8.5)
        lighting = s.pick("roof", "roof", "roof", "roof", "daylight", "bulbs", "panels")
    else:
        width, depth, height = s.uniform(3.2, 7), s.uniform(4, 9), s.uniform(2.5, s.pick(3, 3.5, 5))
        lighting = s.pick(
            *["daylight"] * 5, *["window panels", "gap", "bulbs"] * 3, "panels", "panels", "spots", "roof"
        )
    power = 0.25 * (width * depth + (width + depth) * height) * s.spread(0.5, 2)  # gives pixel values near 0.3

    floor = f.textured(s, "wood", "wood", "tiles", "marble", "noise", "bricks", gloss=0.55, period=1.5)
    s.box(
        f.paint(s) | {"roughness": s.spread(0.05, 1)} if s.chance(0.15) else floor,
        (0, -0.1, 0),
        (width + 0.4, 0.2, depth + 0.4),
    )
    plain, ceiling = f.paint(s), f.paint(s)
    patterned = f.textured(
        s, "bricks", "tiles", "plaster", "plaster", "stripes", "wood", "marble", gloss=0.25, period=1.5
    )
    if lighting == "roof":
        rim = width * s.uniform(0.15, 0.4)
        for side in (-1, 1):
            s.box(ceiling, (side * (width - rim + 0.4) / 2, height + 0.1, 0), (rim, 0.2, depth + 0.4))
            s.box(ceiling, (0, height + 0.1, side * depth / 2), (width + 0.4 - 2 * rim, 0.2, 1.5))
    else:
        s.box(ceiling, (0, height + 0.1, 0), (width + 0.4, 0.2, depth + 0.4))
    if s.chance(0.3):
        beam, count = f.finish(s), s.integer(3, 9)
        for i in range(count):
            s.box(beam, (0, height - 0.08, depth * ((i + 0.5) / count - 0.5)), (width, 0.16, 0.12))

    taken: list[tuple[float, float, float]] = []  # circles on the floor

    def claim(at: Vector, radius: float) -> bool:
        x, _, z = s.world(at)
        free = all(math.hypot(x - a, z - b) > radius + r for a, b, r in taken)
        if free:
            taken.append((x, z, radius))
        return free

    lit_side, share = s.integer(0, 3), s.pick(0, 0, 0.3, 1, 1 if hall else 0.5)
    stair_side = (lit_side + s.integer(1, 3)) % 4 if not hall and s.chance(0.3) else -1
    skirting, drapes = f.finish(s) if s.chance(0.7) else None, s.chance(0.7)
    sides = [(0, -depth / 2, width), (-width / 2, 0, depth), (0, depth / 2, width), (width / 2, 0, depth)]
    for side in sorted(range(4), key=lambda k: (k != lit_side, k != stair_side)):
        x, z, length = sides[side]
        with s.frame((x, 0, z), 90 * side):
            holes: list[Opening] = []
            if side == lit_side and lighting == "gap":
                holes = door(s, length, power)
                claim((holes[0][0] + 0.45, 0, 0.4), 0.8)
            elif lighting in ("daylight", "window panels") and (side == lit_side or s.chance(0.15)):
                holes = windows(s, length, height, power if lighting == "window panels" else 0)
            wall(s, patterned if s.chance(share) else plain, skirting, length, height, holes)
            if hall and side % 2:
                colonnade(s, length, height, s.pick(plain, patterned), drapes)
            if side == stair_side:
                steps = int(min(height / 0.18, (length - 0.8) / 0.27))
                with s.frame((length / 2 - 0.27 * steps, 0, 0)):
                    f.stairs(s, steps)
                    taken += [(*s.world((0.27 * i, 0, 0.5))[::2], 0.5) for i in range(0, steps + 1, 2)]
                continue
            for _ in range(s.integer(1, 3)):
                at: Vector = s.uniform(0.9 - length / 2, length / 2 - 0.9), 0, 0.42
                if claim(at, 0.75):
                    with s.frame(at):
                        s.pick(f.sofa, f.plant, *(() if holes else (f.cabinet, f.cabinet, f.shelves)))(s)
            count = 0 if holes else s.integer(0, min(3, int(length / 1.5)))
            for i in range(count):
                at = length * ((i + 0.5) / count - 0.5), s.uniform(1.45, 1.7), 0
                if all(math.dist(s.world(at)[::2], circle[:2]) > 1.1 for circle in taken) or s.chance(0.2):
                    with s.frame(at):
                        f.picture(s, s.uniform(0.4, 1.4), s.uniform(0.4, 1.2), mirror=s.chance(0.25))

    if not hall and width > 4.5 and s.chance(0.25):  # rows of desks
        top, frame, slats = f.finish(s), f.metal(s), s.integer(2, 3)
        for x in map(float, np.arange(1.3 - width / 2, width / 2 - 1.1, 1.4)[:3]):
            for z in map(float, np.arange(1.5 - depth / 2, depth / 2 - 1.3, 1.5)[:4]):
                if claim((x, 0, z), 0.45):
                    with s.frame((x, 0, z), s.uniform(-4, 4)):
                        s.box(top, (0, 0.72, 0), (0.9, 0.03, 0.5))
                        f.legs(s, frame, 0.8, 0.4, 0.71, 0.014)
                        s.subject((0, 0.55, 0))
                        with s.frame((0, 0, -0.4), s.uniform(-20, 20)):
                            f.chair(s, top, frame, slats)
    elif s.chance(0.35):
        s.box(f.cloth(s), (0, 0.006, 0), (width * s.uniform(0.3, 0.6), 0.012, depth * s.uniform(0.3, 0.6)))
    margin = 2.6 if hall else 1.1
    pieces: list[Piece] = [f.table, f.sculpture, f.sculpture, f.plant, f.screen, f.sofa]
    for i in range(s.integer(4, 9)):
        at = s.uniform(-1, 1) * (width / 2 - margin), 0, s.uniform(-1, 1) * (depth / 2 - 1.1)
        piece = s.pick(*pieces) if i > 1 else f.table
        if claim(at, 0.8 if piece in (f.table, f.sofa) else 0.45):
            with s.frame(at, s.pick(0, 90, s.uniform(0, 360))):
                piece(s)
    if not s.subjects:
        f.sculpture(s)

    if lighting in ("daylight", "roof"):
        elevation = s.uniform(35, 85) if lighting == "roof" else s.uniform(8, 55)
        kind = s.pick("sky", "sky", "sky", "image", "color")
        environment(s, kind, s.spread(2, 6), 90 * lit_side + 180 + s.uniform(-55, 55), elevation)
        s.quad(f.paint(s) | {"base_color": s.uniform(0.1, 0.4)}, (0, -0.21, 0), 80, 80, 0)
    elif lighting in ("panels", "bulbs", "spots"):
        ceiling_lights(s, lighting, width - 2 * hall, depth, height, power)
    if lighting != "gap" and s.chance(0.2):
        ceiling_lights(
            s, s.pick("panels", "bulbs", "spots"), 0.7 * width, 0.7 * depth, height, power * s.spread(0.1, 0.6)
        )
    if lighting != "gap" and s.chance(0.3):
        at = s.pick(-1, 1) * (width / 2 - 0.4), s.uniform(1.1, 1.6), s.uniform(-1, 1) * (depth / 2 - 0.4)
        if claim(at, 0.1):
            f.lamp(s, at, power * s.spread(0.02, 0.2), 0)
    top_of_stage = 0.7 * height if hall and s.chance(0.3) else 2.1
    return Stage((0.3 - width / 2, 0.5, 0.3 - depth / 2), (width / 2 - 0.3, top_of_stage, depth / 2 - 0.3), True)


def open_scene(s: Scene) -> Stage:
    grounded = s.chance(0.65)
    if grounded:
        floor = f.textured(s, "wood", "tiles", "marble", "noise", "bricks", period=2) if s.chance(0.5) else f.paint(s)
        size = s.pick(9.0, 30.0, 100.0)
        s.box(floor | {"roughness": s.spread(0.08, 1)}, (0, -0.05, 0), (size, 0.1, size))
    for i in range(count := s.integer(2, 7)):
        angle = 2 * math.pi * i / (count - 1)
        distance = s.uniform(1.1, 2 if grounded else 1.3) if i else 0
        with s.frame((distance * math.sin(angle), 0, distance * math.cos(angle)), s.uniform(0, 360)):
            if not i and s.chance(0.5):
                pieces: list[Piece] = [f.table, f.table, f.sofa, f.plant, f.shelves, f.cabinet]
                s.pick(*pieces)(s)
            else:
                f.ornament(s, (0, 0.001 if grounded else s.uniform(0, 0.8), 0), s.uniform(0.4, 0.9 if i else 1.5))
    if s.chance(0.25):
        size = s.uniform(1, 2.5)
        s.cloud((s.uniform(-1, 1), size / 2, s.uniform(-1, 1)), size)
    kind, studio = s.pick("sky", "sky", "image", "image", "color", "color"), s.chance(0.25)
    environment(s, kind, s.spread(0.03, 0.4) if studio else s.spread(0.5, 1.2), s.uniform(0, 360), s.uniform(6, 75))
    for _ in range(s.integer(1, 3) if studio else 0):
        with s.frame((0, 0, 0), s.uniform(0, 360)):
            size = s.spread(0.2, 3)
            s.quad(emitter(s, s.spread(20, 70) / size**2), (0, 4.5, -3.5), size, size, 140)
    return Stage((-5, 0.3, -5), (5, 3.2, 5), False)


def unit(vector: Array) -> Array:
    return np.asarray(vector / np.linalg.norm(vector, axis=-1, keepdims=True))


class Space:
    """Answers rough questions about free space and visibility from the objects' bounding boxes."""

    def __init__(self, s: Scene) -> None:
        self.centre, self.half = np.split(np.array(s.bounds, np.float32).T.copy(), 2)

    def clearance(self, point: Array) -> float:
        outside = np.maximum(abs(self.centre - point[:, None]) - self.half, 0)
        return math.sqrt((outside**2).sum(0).min())

    def cast(self, origin: Array, directions: Array) -> tuple[Array, int]:
        """Returns the distance along each ray, which is infinite for a miss, and the number of objects hit."""
        inverse = (1 / (directions + 1e-9)).astype(np.float32).T[:, :, None]
        middle = (self.centre - origin[:, None].astype(np.float32))[:, None] * inverse
        reach = self.half[:, None] * abs(inverse)
        near, far = (middle - reach).max(0), (middle + reach).min(0)
        distances = np.where((near <= far) & (far > 0), np.maximum(near, 0), np.inf)
        return distances.min(1), len(set(distances.argmin(1).tolist()))


@dataclass
class View:
    position: Array
    target: Array
    fov: float
    depth: float = 0  # the distance of the nearer part of what is in the picture

    def axes(self) -> Array:
        forward = unit(self.target - self.position)
        right = unit(np.array([-forward[2], 0, forward[0]]))
        return np.array([right, unit(UP - forward[1] * forward), forward])

    def rays(self, points: Array) -> Array:
        """The directions through points of the picture, whose edges are at -1 and 1."""
        axes = self.axes()
        return unit(axes[2] + math.tan(math.radians(self.fov / 2)) * points @ axes[:2])

    def table(self) -> Table:
        return {"position": self.position.tolist(), "target": self.target.tolist(), "fov": self.fov}


PROBES = np.array([(0.0, 0.0)] + [(x, y) for x in (-0.8, -0.27, 0.27, 0.8) for y in (-0.8, -0.27, 0.27, 0.8)])


def find_view(s: Scene, stage: Stage, space: Space, fov: float, distance: float, earlier: list[View]) -> View:
    """Takes the best of a few views of a subject from at least `distance` away."""
    candidates: list[tuple[float, View]] = []
    for attempt in range(200):
        position = np.array([s.uniform(a, b) for a, b in zip(stage.low, stage.high, strict=True)])
        target = np.array(s.pick(*s.subjects)) + [s.uniform(-0.004, 0.004) * fov for _ in range(3)]
        length = math.dist(position, target)
        if not stage.indoors:  # Come near enough for the subject to fill much of the picture.
            wanted = max(distance, s.uniform(0.5, 1.5) / math.tan(math.radians(fov / 2)))
            position, length = target + (position - target) * wanted / length, wanted
            position[1] = max(position[1], 0.3)
        poor = length < distance * (1 - attempt / 200) or abs(position[1] - target[1]) > 0.75 * length
        if (poor or space.clearance(position) < 0.3) and (candidates or attempt < 199):
            continue
        view = View(position, target, fov)
        depths, objects = space.cast(position, view.rays(PROBES))
        hits = np.sort(np.minimum(depths, 2 * length))
        view.depth = max(0.5, min(float(hits[6]), 1.3 * length))
        # The reward for many objects is capped, so that views with large plain areas win too.
        score = min(objects, 7) + min(2.0, hits[-3] / (hits[2] + 0.1)) - 4 * (hits[0] < 0.4 * length)
        score -= 4 * (depths[0] < 0.65 * length - 0.3) + 3 * any(math.dist(target, v.target) < 0.7 for v in earlier)
        if not earlier:  # The path's view comes first. It looks low, to have the moving objects' shadows in it.
            score -= 3 * max(0, target[1] - 0.9)
        candidates.append((score, view))
        if len(candidates) >= 5 and (len(candidates) >= 14 or max(score for score, _ in candidates) > 6):
            break
    return max(candidates, key=lambda candidate: candidate[0])[1]


def find_path(s: Scene, stage: Stage, space: Space, view: View) -> list[View]:
    """Returns keyframes around `view`, over which the picture moves by a chosen share of its width."""
    share = 0 if s.chance(0.1) else s.pick(*[s.uniform(0.1, 0.3)] * 3, s.uniform(0.01, 0.6))
    right, up, forward = view.axes()
    length, slope = math.dist(view.position, view.target), 2 * math.tan(math.radians(view.fov / 2))
    for attempt in range(8):
        kind = s.pick("forward", "sideways", "pan", "orbit") if attempt < 7 else "pan"  # A pan always has room.
        sign, bend = s.pick(-1, 1), s.pick(0, s.uniform(-0.15, 0.15))
        across = sign * share * slope * unit(right + s.pick(0, s.uniform(-0.6, 0.6)) * up)
        keys = []
        for t in (-0.5, 0, 0.5):
            position, target = view.position, view.target
            if kind == "pan":
                target = target + length * (t * across + (t == 0) * bend * share * slope * up)
            elif kind == "orbit":
                angle = 2 * t * sign * share * slope
                offset = position - target
                position = position + (math.cos(angle) - 1) * offset * (1 - UP) + math.sin(angle) * np.cross(UP, offset)
            else:
                step = view.depth * (
                    across if kind == "sideways" else sign * min(1.5 * share, 0.6) * forward * (1 - UP)
                )
                position, target = position + t * step, target + t * step
            keys.append(View(position, target, view.fov))
        points = [a + (view.position - a) * t for a in (keys[0].position, keys[2].position) for t in (0, 0.3, 0.6)]
        inside = not stage.indoors or all((stage.low <= p).all() and (p <= stage.high).all() for p in points)
        if kind == "pan" or (inside and all(space.clearance(p) > 0.25 for p in points)):
            break
    return keys if kind == "orbit" or (kind == "pan" and bend) else keys[::2]


def add_moving_objects(s: Scene, stage: Stage, view: View) -> None:
    """Puts shapes in the path's view, on or just before a surface so that their shadows are in the picture too."""
    length, slope = math.dist(view.position, view.target), 2 * math.tan(math.radians(view.fov / 2))
    for index in range(s.integer(1, 3)):
        space = Space(s)
        rays = view.rays(np.array([(s.uniform(-0.6, 0.6), s.uniform(-0.7, 0.4)) for _ in range(14)]))
        options = []
        for ray, hit in zip(rays, map(float, space.cast(view.position, rays)[0]), strict=True):
            depth = hit if stage.indoors and hit < 4 * length else min(hit, 1.2 * length)
            size = min(0.8, max(0.2, depth * slope * s.uniform(0.1, 0.28)))
            for back in (0.8 * size, 1.5 * size, 3 * size, 0.45 * depth):
                centre = view.position + ray * (depth - back)
                if (gap := space.clearance(centre) - size / 2) > 0:
                    break
            # Prefer low places, which have the floor's shadow in view, and keep off the camera.
            penalty = 10 * (gap < 0) + 5 * max(0, 1.3 + size / 2 - (depth - back)) + 0.5 * centre[1] + abs(gap)
            options.append((penalty, size, (float(centre[0]), float(centre[1]), float(centre[2]))))
        penalty, size, at = min(options)
        if index and penalty > 3:
            return
        f.simple_shape(s, at, size)
        s.tables[-1][1]["name"] = "moving"


def write_scene(folder: Path, seed: int) -> Path:
    """Writes `<folder>/<seed>.toml`, which uses the pool that `write_textures` writes to the same folder."""
    s = Scene(seed)
    stage = room(s) if s.chance(0.75) else open_scene(s)
    render: Table = {"size": (256, 256), "bounces": s.integer(2, 5) if s.chance(0.15) else 8}
    if not stage.indoors and s.chance(1 / 3):
        render["transparent_background"] = True
    elif s.chance(0.12):
        s.tables.append(("[fog]", {"scattering": s.spread(0.01, 0.15), "asymmetry": s.uniform(0, 0.8)}))

    space = Space(s)
    views = [find_view(s, stage, space, s.uniform(22, s.pick(45, 45, 45, 70)), 2.6, [])]
    keys = find_path(s, stage, space, views[0])
    add_moving_objects(s, stage, views[0])
    space, cameras = Space(s), []
    for _ in range(3):
        fov = s.uniform(45, 70) if s.chance(0.15) else s.uniform(12, 45)
        views.append(view := find_view(s, stage, space, fov, 1.2 + 20 / fov, views))
        camera = view.table()
        if s.chance(0.08):  # The lens blurs a far background over 1 to 6% of the picture.
            height = 2 * math.dist(view.position, view.target) * math.tan(math.radians(fov / 2))
            camera["aperture"] = height * s.spread(0.005, 0.03)
        cameras.append(("[[camera]]", camera))
    path = [("[[path]]", {"time": i / (len(keys) - 1)} | key.table()) for i, key in enumerate(keys)]
    s.tables[:0] = [("[render]", render), *cameras, *path]

    file = folder / f"{seed}.toml"
    file.write_text(s.text())
    return file
