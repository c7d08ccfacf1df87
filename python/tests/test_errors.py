"""Bad arguments raise an error that names them, and change nothing."""

import copy
import re

import numpy as np
import pytest
from conftest import CARD, pose

import rayscope

VERTICES, FACES = CARD
NAN = float("nan")


def spoilt(array, value=NAN):
    result = np.array(array, float)
    result.flat[0] = value
    return result


def raises(text):
    return pytest.raises(rayscope.Error, match=re.escape(text))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("vertices", VERTICES[:, :2]),
        ("vertices", spoilt(VERTICES)),
        ("vertices", spoilt(VERTICES, 1e300)),
        ("vertices", np.empty((0, 3))),
        ("vertices", "cube"),
        ("vertices", [[0, 0, 0], [1]]),
        ("faces", [[0, 1, 4]]),
        ("faces", [[0, 1, -1]]),
        ("faces", [[0, 1, 2**32 + 2]]),
        ("faces", [[0.0, 1.0, 2.0]]),
        ("faces", [[0, 1, 2, 3]]),
        ("faces", np.empty((0, 3), int)),
        ("normals", VERTICES[:3]),
        ("normals", spoilt(VERTICES)),
        ("uvs", VERTICES),
        ("colors", np.full((4, 3), 255)),
        ("colors", np.ones((4, 2))),
        ("material", 0),
        ("material", -1),
        ("material", "red"),
        ("pose", np.zeros((4, 4))),
        ("pose", pose(scale=0)),
        ("pose", pose(x=1).T),
        ("pose", spoilt(pose())),
        ("name", 3),
    ],
)
def test_a_bad_mesh(name, value):
    scene = rayscope.Scene()
    with raises(name):
        scene.add_mesh(**{"vertices": VERTICES, "faces": FACES, name: value})
    assert scene.instance_names == scene.material_names == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("roughness", 2),
        ("roughness", NAN),
        ("roughness", (1, 1, 1)),
        ("ior", 0.5),
        ("ior", np.ones((2, 2))),
        ("base_color", (1, 1)),
        ("base_color", np.ones((2, 2, 5))),
        ("base_color", np.ones((0, 2, 3))),
        ("base_color", np.ones((2, 2, 3), int)),
        ("base_color", np.full((2, 2), NAN)),
        ("emission", -1),
        ("double_sided", 1),
        ("alpha_mode", "sometimes"),
        ("shininess", 1),
    ],
)
def test_a_bad_material(name, value):
    scene = rayscope.Scene()
    with raises(name):
        scene.add_material(**{name: value})
    assert scene.material_names == []


@pytest.mark.parametrize(
    ("name", "value"),
    [("type", "neon"), ("intensity", -1), ("position", (0, NAN, 0)), ("direction", (0, 0, 0)), ("inner_angle", 80)],
)
def test_a_bad_light(name, value):
    with raises(name):
        rayscope.Scene().add_light(**{name: value})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("camera_to_world", np.eye(3)),
        ("camera_to_world", spoilt(pose())),
        ("camera_to_world", pose(z=1).T),
        ("camera_to_world", np.diag([1, 1, -1, 1])),
        ("camera_to_world", np.diag([0, 0, 0, 1])),
        ("fov", 180),
        ("fov", [30, 40]),
        ("intrinsics", [[9, 1, 2], [0, 9, 2], [0, 0, 1]]),
        ("intrinsics", [[0, 0, 2], [0, 9, 2], [0, 0, 1]]),
        ("orthographic_height", 0),
        ("near_distance", -1),
    ],
)
def test_a_bad_camera(renderer, stage, name, value):
    with raises(name):
        cameras = rayscope.Cameras(**{"camera_to_world": pose(), name: value})
        renderer.render(stage, cameras, size=(4, 4), layers=["z"])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("size", (0, 4)),
        ("size", 4),
        ("size", np.array(4)),
        ("size", (4.5, 4)),
        ("size", (2**40, 4)),
        ("spp", 0),
        ("spp", 2**20),
        ("bounces", -1),
        ("seed", -1),
        ("env", (1, -1, 1)),
        ("env", "missing.hdr"),
        ("env_intensity", [1, 2]),
        ("env_intensity", [1, 1, NAN]),
        ("layers", ["colour"]),
        ("layers", []),
        ("output", "torch"),
        ("denoise", "perhaps"),
        ("denoiser", "best"),
        ("exposure", "bright"),
        ("aperture", 0.1),
        ("time", NAN),
        ("poses", np.tile(np.eye(4), (3, 2, 1, 1))),
        ("poses", spoilt(np.tile(np.eye(4), (3, 3, 1, 1)))),
        ("poses", np.zeros((3, 3, 4, 4))),
        ("material_colors", np.full((3, 3, 3), 2)),
        ("light_intensities", np.ones((3, 2, 3))),
        ("light_poses", np.tile(pose(scale=0), (3, 1, 1, 1))),
        ("scene", "model.glb"),
        ("cameras", np.eye(4)),
        ("cameras", rayscope.Cameras(np.empty((0, 4, 4)))),
    ],
)
def test_a_bad_option(renderer, stage, cameras, name, value):
    good = {"scene": stage, "cameras": cameras, "size": (4, 4), "layers": ["z"]}
    with raises(name):
        renderer.render(**good | {name: value})
    assert renderer.render(**good)["z"].any()


def test_a_result_that_cannot_fit_is_refused(renderer, stage):
    with raises("out of memory"):
        renderer.render(stage, rayscope.Cameras([pose()] * 2000), size=(32768, 32768))


def test_bad_files_and_devices_are_named(tmp_path):
    (tmp_path / "bad.glb").write_bytes(b"glTF")
    for file in (tmp_path / "missing.glb", tmp_path / "bad.glb", tmp_path / "caf\udce9.glb"):
        with raises(file.name[:3]):
            rayscope.load(file)
    with raises("device"):
        rayscope.Renderer("abacus")
    with raises("of"):
        rayscope.Scene().add_instance(0, pose())


def test_a_scene_refuses_to_be_copied():
    for make_copy in (copy.copy, copy.deepcopy):
        with raises("copied"):
            make_copy(rayscope.Scene())


def test_warnings_are_pythons(renderer):
    with pytest.warns(UserWarning, match="nothing lights the scene"):
        renderer.render(rayscope.Scene(), size=(1, 1), spp=1)
