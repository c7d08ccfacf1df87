"""The exact layers, against geometry that is worked out here."""

import json

import numpy as np
import pytest
from conftest import CARD, CARD_UVS, DATA, command, pose

import rayscope

SIZE = (41, 30)
PIXEL_CENTERS = np.stack(np.meshgrid(np.arange(SIZE[0]) + 0.5, np.arange(SIZE[1]) + 0.5), -1)


def unproject(camera_to_world, intrinsics, z):
    x, y = np.moveaxis((PIXEL_CENTERS - intrinsics[:2, 2]) / intrinsics.diagonal()[:2], -1, 0)
    return np.stack([x * z, -y * z, -z], -1) @ camera_to_world[:3, :3].T + camera_to_world[:3, 3]


def in_object_space(points, poses, ids):
    homogeneous = np.concatenate([points, np.ones_like(points[..., :1])], -1)
    return np.einsum("...ij,...j->...i", np.linalg.inv(poses)[ids - 1], homogeneous)


def test_z_and_the_written_cameras_put_each_pixel_on_its_surface(renderer, stage, cameras, tmp_path):
    cameras = rayscope.Cameras(cameras.camera_to_world, intrinsics=[[50, 0, 15.25], [0, 35, 18], [0, 0, 1]])
    layers = ["z", "position", "instance", "material", "uv", "surface-normal"]
    out = renderer.render(stage, cameras, size=SIZE, layers=layers, aperture=0.5, focus=1)
    cameras.save(tmp_path / "transforms.json", SIZE)
    file = json.loads((tmp_path / "transforms.json").read_text())
    intrinsics = np.array([[file["fl_x"], 0, file["cx"]], [0, file["fl_y"], file["cy"]], [0, 0, 1]])
    assert set(np.unique(out["instance"])) == {0, 1, 2} and out["instance"].dtype == np.int32
    np.testing.assert_array_equal(out["material"], out["instance"])

    for view, frame in enumerate(file["frames"]):
        ids = out["instance"][view]
        points = unproject(np.array(frame["transform_matrix"]), intrinsics, out["z"][view])[ids > 0]
        local = in_object_space(points, stage.poses, ids[ids > 0])
        assert np.abs(local[:, 2]).max() < 1e-5 and np.abs(local[:, :2]).max() < 1 + 1e-5
        np.testing.assert_allclose(out["position"][view][ids > 0], points, atol=1e-4)
        np.testing.assert_allclose(out["uv"][view][ids > 0], 0.5 + local[:, :2] * [0.5, -0.5], atol=1e-4)
        normals = stage.poses[ids[ids > 0] - 1, :3, 2]
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        np.testing.assert_allclose(out["surface-normal"][view][ids > 0], normals, atol=1e-4)
        assert not any(out[layer][view][ids == 0].any() for layer in layers)


def test_opencvs_projection_finds_each_point_in_its_pixel(renderer, stage):
    rotation = np.diag([1, -1, -1]) @ pose(turn=-25, tilt=10)[:3, :3]
    world_to_camera = np.eye(4)
    world_to_camera[:3] = np.column_stack([rotation, [0.2, 0, 5]])
    intrinsics = np.array([[45, 0, 19], [0, 47, 12], [0, 0, 1]])
    cameras = rayscope.Cameras.from_opencv(world_to_camera, intrinsics)
    out = renderer.render(stage, cameras, size=SIZE, layers=["position", "z"])
    hit = out["z"][0] > 0
    projected = (out["position"][0][hit] @ rotation.T + world_to_camera[:3, 3]) @ intrinsics.T
    assert hit.mean() > 0.3
    np.testing.assert_allclose(projected[:, :2] / projected[:, 2:], PIXEL_CENTERS[hit] - 0.5, atol=1e-3)
    np.testing.assert_allclose(projected[:, 2], out["z"][0][hit], rtol=1e-5)


def test_flow_leads_to_where_the_point_is_in_the_next_world(renderer, stage):
    # So many views fill several waves on a CPU, and the flow must cross from one to the next.
    steps = np.linspace(0, 1, 40)
    cameras = rayscope.Cameras.look_at([[3 * step, 1, 5] for step in steps], fov=40 + 10 * steps)
    poses = np.tile(stage.poses, (len(steps), 1, 1, 1))
    poses[:, 0] = [pose(x=np.sin(9 * step), turn=50 * step) for step in steps]
    out = renderer.render(stage, cameras, poses=poses, size=SIZE, layers=["flow", "position", "instance"])
    for view in range(len(steps) - 1):
        hit = out["instance"][view] > 0
        ids = out["instance"][view][hit]
        local = in_object_space(out["position"][view][hit], poses[view], ids)
        seen = np.einsum(
            "nij,nj->ni", np.linalg.inv(cameras.camera_to_world[view + 1]) @ poses[view + 1, ids - 1], local
        )
        projected = (seen[:, :3] * [1, -1, -1]) @ cameras.intrinsics(SIZE)[view + 1].T
        expected = projected[:, :2] / projected[:, 2:] - PIXEL_CENTERS[hit]
        np.testing.assert_allclose(out["flow"][view][hit], expected, atol=2e-3)
    assert np.abs(out["flow"][0]).max() > 1 and np.abs(out["flow"][-1]).max() < 1e-4


def test_what_is_hidden_in_the_next_world_has_no_flow(renderer, stage, cameras):
    poses = np.stack([stage.poses, stage.poses])
    poses[1, 0] = pose(scale=0)
    out = renderer.render(stage, cameras[[0, 0]], poses=poses, size=SIZE, layers=["flow", "instance"])
    assert (out["instance"][0] == 1).any() and np.abs(out["flow"]).max() < 1e-4


def test_flow_warps_one_views_position_onto_the_next(renderer):
    scene = rayscope.Scene()
    scene.add_mesh(*CARD, pose=pose(scale=20, turn=30))
    cameras = rayscope.Cameras([pose(z=20), pose(x=3, y=-2, z=20)], orthographic_height=SIZE[1] / 2)
    out = renderer.render(scene, cameras, size=SIZE, layers=["flow", "position"])
    np.testing.assert_allclose(out["flow"][0], np.broadcast_to([-6, -4], out["flow"][0].shape), atol=1e-4)
    np.testing.assert_allclose(out["position"][0, 4:, 6:], out["position"][1, :-4, :-6], atol=1e-4)


def test_ids_match_the_trace_command(renderer, tmp_path):
    file = tmp_path / "boxes.toml"
    file.write_text("""version = 1
        material = { a = {}, b = {} }
        object = [{ shape = "box", size = 0.8, material = "a", grid = { count = [3, 2, 1], step = 1 } },
                  { shape = "box", size = [4, 0.1, 4], translate = [1, -0.5, 0], material = "b" }]""")
    scene = rayscope.load(file)
    camera = scene.orbit(1)
    out = renderer.render(scene, camera, size=SIZE, layers=["instance", "material"])
    eye = camera.camera_to_world[0, :3, 3]
    rays = np.zeros((SIZE[0] * SIZE[1], 8), np.float32)
    rays[:, :3], rays[:, 7] = eye, 1e9
    ahead = unproject(camera.camera_to_world[0], camera.intrinsics(SIZE)[0], np.ones(SIZE[::-1]))
    rays[:, 4:7] = ahead.reshape(-1, 3) - eye
    np.save(tmp_path / "rays.npy", rays)
    command("trace", file, "--rays", tmp_path / "rays.npy", "--hits", tmp_path / "hits.npy", "--set", "kernels=general")
    # A box has 12 triangles, and a miss is -1.
    expected = np.load(tmp_path / "hits.npy")[:, 3].astype(int) // 12 + 1
    assert set(expected) == set(range(8))
    np.testing.assert_array_equal(out["instance"].ravel(), expected)
    np.testing.assert_array_equal(out["material"].ravel(), np.array([0, 1, 1, 1, 1, 1, 1, 2])[expected])


@pytest.mark.parametrize(("opacity", "z"), [(0.49, 5), (0.5, 4), (0.9, 4)])
def test_a_blended_surface_counts_from_an_alpha_of_one_half(renderer, opacity, z):
    scene = rayscope.Scene()
    scene.add_mesh(*CARD)
    scene.add_mesh(*CARD, material=scene.add_material(opacity=opacity), pose=pose(z=1))
    out = renderer.render(scene, rayscope.Cameras(pose(z=5), fov=10), size=(16, 16), layers=["z"])
    np.testing.assert_allclose(out["z"], z, rtol=1e-6)


def test_the_surface_normal_has_the_normal_map(renderer):
    scene = rayscope.Scene()
    leaning = scene.add_material(normal=np.full((2, 2, 3), (0.8, 0.5, 0.9), np.float32))
    scene.add_mesh(*CARD, uvs=CARD_UVS, material=leaning)
    out = renderer.render(scene, rayscope.Cameras(pose(z=5), fov=10), size=(2, 2), layers=["surface-normal"])
    np.testing.assert_allclose(out["surface-normal"][0, 0, 0], [0.6, 0, 0.8], atol=1e-3)


def test_far_scenes_keep_the_coordinates_of_their_file(renderer, tmp_path):
    file = tmp_path / "far.toml"
    file.write_text('version = 1\nobject = [{ shape = "box", size = 1, translate = [5000000.125, 0, 0] }]')
    scene = rayscope.load(file)
    np.testing.assert_allclose(scene.bounds[:, 0], [4999999.625, 5000000.625], rtol=0, atol=1e-4)
    camera = rayscope.Cameras(pose(x=5000003.125, turn=90), fov=1)
    out = renderer.render(scene, camera, poses=scene.poses[None], size=(1, 1), layers=["z", "position"])
    assert out["z"].item() == pytest.approx(2.5, abs=1e-4)
    assert out["position"][0, 0, 0, 0] == pytest.approx(5000000.625, abs=0.5)


def test_files_are_placed_and_animated(renderer):
    file = DATA / "gltf/BoxAnimated"
    scene = rayscope.Scene()
    scene.add_mesh(*CARD, pose=pose(z=-9))
    placed = scene.add_file(next(file.rglob("*.gl*")), pose(x=10))
    assert list(placed) == [1, 2]
    camera, options = rayscope.Cameras(pose(x=10, y=2.5, z=5), fov=1), {"size": (1, 1), "layers": ["instance"]}
    seen = [renderer.render(scene, camera, time=time, **options)["instance"].item() for time in (1.25, 0, None, 1.25)]
    assert seen[0] == seen[3] and seen[0] - 1 in placed and seen[1] == seen[2] == 0
