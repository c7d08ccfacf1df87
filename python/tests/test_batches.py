"""Views and worlds that are rendered together."""

import numpy as np
import pytest
from conftest import CARD, CARD_UVS, PROJECT, agreeing_share, command, make_stage, pose

import rayscope


@pytest.mark.parametrize(
    "options",
    [
        {"spp": 3},
        {"spp": 2, "denoise": True},
        {"spp": 4, "denoise": True, "transparent": True},
        {"spp": 2, "denoise": True, "denoiser": "filter"},
    ],
    ids=str,
)
def test_each_view_is_the_same_as_alone(renderer, stage, cameras, options):
    layers = ["picture", "picture-8bit", "albedo", "z", "z-8bit"]
    options = options | {"size": (37, 23), "layers": layers, "exposure": "auto", "seed": 5}
    together = renderer.render(stage, cameras, **options)
    assert together["picture"].shape == (3, 23, 37, 4) and together["picture"].dtype == np.float32
    assert not np.array_equal(together["picture"][0], together["picture"][1])
    for view in range(3):
        alone = renderer.render(stage, cameras[view], **options)
        for layer in layers:
            np.testing.assert_array_equal(together[layer][view], alone[layer][0], err_msg=layer)


def test_more_views_than_fit_one_wave_keep_their_order(renderer, stage):
    distances = np.linspace(3, 9, 5000)
    cameras = rayscope.Cameras([pose(z=distance) for distance in distances], fov=1)
    out = renderer.render(stage, cameras, size=(9, 5), spp=1, bounces=0, layers=["z", "picture"])
    np.testing.assert_allclose(out["z"][:, 2, 4], distances, rtol=1e-5)


def test_a_view_is_the_picture_of_the_command_line(renderer, tmp_path):
    file = PROJECT / "scenes/cornell.toml"
    command("render", file, "--size", "24x16", "--spp", 4, "--seed", 3, "--guiding", "off", "-o", tmp_path / "a.pfm")
    expected = np.frombuffer((tmp_path / "a.pfm").read_bytes()[-24 * 16 * 12 :], "<f4").reshape(16, 24, 3)[::-1]
    out = renderer.render(rayscope.load(file), size=(24, 16), spp=4, seed=3)
    np.testing.assert_array_equal(out["picture"][0, ..., :3], expected)


def random_worlds(stage, count, seed):
    random = np.random.default_rng(seed)
    poses = np.tile(stage.poses, (count, 1, 1, 1))
    poses[:, 0] = [pose(x, turn=turn, scale=0.7) for x, turn in random.uniform([-1, -40], [1, 40], (count, 2))]
    poses[:, 2, 0, 3] = random.uniform(-2, 2, count)
    return {
        "poses": poses,
        "material_colors": random.uniform(0.1, 0.9, (count, 3, 3)),
        "light_intensities": random.uniform(1, 9, (count, 1, 3)),
        "light_poses": np.array([[pose(*at)] for at in random.uniform(1, 2, (count, 3))]),
        "env_intensity": random.uniform(0, 3, count),
    }


def test_a_world_does_not_depend_on_the_others(renderer, stage, cameras):
    options = {"size": (32, 24), "spp": 4, "denoise": True, "layers": ["picture", "position"]}
    first, second = random_worlds(stage, 3, seed=1), random_worlds(stage, 3, seed=2)
    for name in first:
        second[name][1] = first[name][1]
    a, b = (renderer.render(stage, cameras, **worlds, **options) for worlds in (first, second))
    alone = renderer.render(stage, cameras[1], **{name: value[1:2] for name, value in first.items()}, **options)
    for layer in options["layers"]:
        np.testing.assert_array_equal(a[layer][1], b[layer][1])
        np.testing.assert_array_equal(a[layer][1], alone[layer][0])
        assert not np.array_equal(a[layer][2], b[layer][2])


def test_a_world_looks_like_a_scene_that_was_built_that_way(renderer, stage, cameras):
    worlds, options = random_worlds(stage, 3, seed=3), {"size": (24, 16), "spp": 256, "bounces": 2}
    worlds["material_colors"][:, 2] = stage.material_colors[2]
    out = renderer.render(stage, cameras, **worlds, **options)["picture"]
    for view in range(3):
        poses, colors, (lamp,), (lamp_pose,), sky = (values[view] for values in worlds.values())
        built = make_stage(poses, colors[:2], lamp, lamp_pose[:3, 3])
        expected = renderer.render(built, cameras[view], env_intensity=sky, **options)["picture"][0]
        # The two pick their lights in another order, so their noise differs.
        assert np.abs(out[view] - expected)[..., :3].mean() < 0.02 * expected[..., :3].mean()


def test_colours_can_differ_without_poses_and_leave_nothing_behind(renderer, stage, cameras):
    options = {"size": (24, 16), "spp": 1, "layers": ["picture", "albedo", "material"]}
    before = renderer.render(stage, cameras, **options)
    colors = np.random.default_rng(0).uniform(0, 1, (3, 3, 3))
    out = renderer.render(stage, cameras[[0, 0, 0]], material_colors=colors, **options)
    np.testing.assert_allclose(out["albedo"][:, 8, 12], colors[:, 0], rtol=1e-6)
    same = renderer.render(stage, cameras, env_intensity=[1, 1, 1], **options)
    assert agreeing_share(same["picture"], before["picture"]) > 0.99
    np.testing.assert_array_equal(renderer.render(stage, cameras, **options)["picture"], before["picture"])


def test_many_instances_are_posed_and_one_can_be_hidden(renderer):
    scene = rayscope.Scene()
    card = scene.add_mesh(*CARD)
    for _ in range(99):
        scene.add_instance(card, np.eye(4))
    grid = np.array([pose(x - 4.5, 4.5 - y, scale=0.4) for y in range(10) for x in range(10)])
    orders = np.array([np.random.default_rng(seed).permutation(100) for seed in range(4)])
    poses = grid[orders]
    poses[3, 7, :3, :3] = 0
    cameras = rayscope.Cameras([pose(z=5)] * 4, orthographic_height=10)
    expected = 1 + np.argsort(orders)
    expected[3][expected[3] == 8] = 0
    out = renderer.render(scene, cameras, poses=poses, size=(10, 10), layers=["instance"])
    np.testing.assert_array_equal(out["instance"].reshape(4, 100), expected)


def test_each_camera_starts_in_its_own_medium(renderer, tmp_path):
    (tmp_path / "tank.toml").write_text("""version = 1
        material.ink = { transmission = 1, roughness = 0, ior = 1, solid = true, base_color = 1, \
attenuation_color = 0.5, attenuation_distance = 1 }
        object = [{ shape = "box", size = 4, material = "ink" }]""")
    cameras = rayscope.Cameras([pose(z=5), pose(z=0), pose(z=-1), pose(z=-5)], fov=0.1)
    out = renderer.render(rayscope.load(tmp_path / "tank.toml"), cameras, size=(1, 1), spp=4, env=1)
    np.testing.assert_allclose(out["picture"][:, 0, 0, 0], [1 / 16, 1 / 4, 1 / 2, 1], rtol=3e-3)


def test_a_matte_card_has_its_texture_and_the_light_of_a_closed_form(renderer):
    scene = rayscope.Scene()
    texture = np.repeat(np.repeat(np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [188] * 3]], "u1"), 8, 0), 8, 1)
    scene.add_mesh(*CARD, uvs=CARD_UVS, material=scene.add_material(base_color=texture, specular=0))
    scene.add_light("directional", intensity=np.pi, direction=(0, 0, -1))
    out = renderer.render(scene, rayscope.Cameras(pose(z=3), orthographic_height=2), size=(16, 16), spp=1)
    expected = [[[1, 0, 0], [0, 1, 0]], [[0, 0, 1], [0.503] * 3]]
    np.testing.assert_allclose(out["picture"][0, 4::8, 4::8, :3], expected, atol=2e-3)


def test_the_environment_of_a_call_does_not_stay(renderer):
    scene = rayscope.Scene()
    scene.set_environment((1, 2, 3), intensity=2)
    halves = np.repeat([[[4.0, 4, 4], [0.5, 0.5, 0.5]]], 16, axis=1).repeat(8, axis=0)
    left = rayscope.Cameras(pose(turn=90), fov=5)

    def seen(**options):
        return renderer.render(scene, left, size=(1, 1), spp=1, **options)["picture"][0, 0, 0, :3]

    np.testing.assert_allclose([seen(), seen(env=(5, 6, 7)), seen(env_intensity=1)], [[2, 4, 6], [5, 6, 7], [1, 2, 3]])
    np.testing.assert_allclose([seen(env=halves)[0], seen(env=halves, env_rotation=180)[0]], [4, 0.5], rtol=1e-3)
    np.testing.assert_allclose(seen(), [2, 4, 6])


def test_a_new_environment_keeps_the_backdrop(renderer, cameras, tmp_path):
    (tmp_path / "a.toml").write_text('version = 1\nenvironment = { type = "sky", backdrop = [1, 2, 3] }')
    scene = rayscope.load(tmp_path / "a.toml")
    scene.set_environment(0.5)
    np.testing.assert_allclose(renderer.render(scene, cameras, size=(1, 1), spp=1)["picture"][0, 0, 0], [1, 2, 3, 1])


def test_the_ground_shows_the_backdrop_and_a_shadow(renderer):
    scene = rayscope.Scene()
    scene.add_mesh(*CARD, material=scene.add_material(base_color=0, specular=0))
    scene.add_ground()
    down = rayscope.Cameras.look_at(
        [[0, 5, 0.01], [20, 5, 0.01]], [[0, -1, 0.01], [20, -1, 0.01]], (0, 0, -1), fov=0.01
    )
    near, far = renderer.render(scene, down, size=(1, 1), env=1, backdrop=(1, 2, 3))["picture"][:, 0, 0, :3]
    # Beside a wall, half of the sky is hidden.
    np.testing.assert_allclose([near, far], [[0.5, 1, 1.5], [1, 2, 3]], rtol=0.04)


def test_a_map_is_read_again_after_it_changes(renderer, tmp_path):
    scene, file = rayscope.Scene(), tmp_path / "map.pfm"
    for width in (2, 4):
        file.write_bytes(b"PF %d 2 -1\n" % width + np.full(6 * width, width, "<f4").tobytes())
        np.testing.assert_allclose(renderer.render(scene, size=(1, 1), spp=1, env=file)["picture"][..., :3], width)


def test_a_files_camera_keeps_its_lens(renderer, tmp_path):
    (tmp_path / "lens.toml").write_text(
        'version = 1\nenvironment = { type = "color", color = 1 }\n'
        "[camera]\nposition = [0, 0, 4]\ntarget = [0, 0, 3]\naperture = 0.5\n"
    )
    scene, options = rayscope.load(tmp_path / "lens.toml"), {"size": (16, 16), "spp": 4}
    scene.add_mesh(*CARD)
    own, taken, sharp = (
        renderer.render(scene, cameras, **options, **lens)["picture"]
        for cameras, lens in ((None, {}), (scene.cameras[0], {}), (None, {"aperture": 0}))
    )
    assert agreeing_share(own, taken) > 0.99 > agreeing_share(own, sharp)


def test_a_prepared_scene_looks_the_same_and_follows_changes(renderer, cameras):
    scene, options = rayscope.Scene(), {"size": (24, 16), "spp": 1, "env": 1, "layers": ["picture", "instance"]}
    scene.add_mesh(*CARD)
    before = renderer.render(scene, cameras, **options)
    renderer.prepare(scene, **options, env_intensity=[1, 2], material_colors=[[[1, 1, 1]]])
    assert agreeing_share(renderer.render(scene, cameras, **options)["picture"], before["picture"]) > 0.99
    scene.add_instance(0, pose(z=1))
    assert renderer.render(scene, cameras, **options)["instance"][0, 8, 12] == 2


@pytest.mark.filterwarnings("error")
def test_a_hidden_light_has_no_intensity_until_it_is_given_one(renderer, tmp_path):
    file = tmp_path / "hidden.toml"
    file.write_text(
        "version = 1\nenvironment = { type = 'color', color = 0 }\ncamera = { position = [0, 1, 0.1], fov = 1 }\n"
        "material.white = { base_color = 1, specular = 0 }\nobject = { shape = 'quad', material = 'white' }\n"
        "light = { type = 'directional', hidden = true }"
    )
    scene = rayscope.load(file)
    assert scene.light_intensities.tolist() == [[0, 0, 0]]
    lit = renderer.render(scene, size=(4, 4), spp=1, light_intensities=[[[np.pi] * 3]])["picture"]
    assert lit[..., :3] == pytest.approx(1, abs=1e-3)
