import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import rayscope

PROJECT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("RAYSCOPE_TEST_DATA", PROJECT.parent / "shared/data"))

# A square of 2 by 2 that faces +Z.
CARD = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], float), [[0, 1, 2], [0, 2, 3]]
CARD_UVS = [[0, 1], [1, 1], [1, 0], [0, 0]]


def pose(x=0, y=0, z=0, scale=1, turn=0, tilt=0):
    """Scales, tilts about X, turns about Y and translates. The angles are in degrees."""
    (c, s), (tc, ts) = ((np.cos(angle), np.sin(angle)) for angle in np.radians([turn, tilt]))
    matrix = np.eye(4)
    matrix[:3, :3] = scale * np.array([[c, 0, s], [0, 1, 0], [-s, 0, c]]) @ [[1, 0, 0], [0, tc, -ts], [0, ts, tc]]
    matrix[:3, 3] = x, y, z
    return matrix


def make_stage(poses=None, colors=((0.8, 0.2, 0.1), (0.6, 0.6, 0.6)), lamp=(3, 3, 3), lamp_at=(1, 2, 2)):
    """A card on a floor, lit by a glowing card and a point light."""
    poses = [pose(turn=20), pose(y=-1, scale=4, tilt=-90), pose(y=3, tilt=90, scale=0.5)] if poses is None else poses
    scene = rayscope.Scene()
    materials = [scene.add_material(name, base_color=color) for name, color in zip(("paint", "stone"), colors)]
    card = scene.add_mesh(*CARD, uvs=CARD_UVS, material=materials[0], pose=poses[0], name="card")
    scene.add_instance(card, poses[1], material=materials[1], name="floor")
    scene.add_instance(card, poses[2], material=scene.add_material("glow", emission=8), name="panel")
    scene.add_light(intensity=lamp, position=lamp_at)
    scene.set_environment(0.1)
    return scene


def agreeing_share(a, b):
    """Kernels that round differently send a few paths another way."""
    return np.isclose(a, b, rtol=2e-3, atol=1e-5).all(axis=-1).mean()


def command(*words, **keywords):
    program = Path(rayscope.__file__).with_name("rayscope")
    return subprocess.run([program, *map(str, words)], check=True, capture_output=True, **keywords)


def run_python(code, **keywords):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300, **keywords)


@pytest.fixture(scope="session")
def renderer():
    return rayscope.Renderer(os.environ.get("RAYSCOPE_TEST_DEVICE", ""))


@pytest.fixture
def stage():
    return make_stage()


@pytest.fixture
def cameras():
    return rayscope.Cameras.look_at([[0, 0.5, 5], [3, 1, 4], [-4, 2, 2]], fov=[40, 55, 30])
