"""rayscope.mujoco, against MuJoCo's own rays and cameras."""

import mujoco
import numpy as np
import pytest

import rayscope
from rayscope.mujoco import Model, to_mujoco

XML = """
<mujoco>
  <asset>
    <texture name="checks" type="2d" builtin="checker" rgb1="1 0 0" rgb2="0 0 1" width="64" height="64"/>
    <material name="floor" texture="checks" texrepeat="2 2"/>
    <mesh name="wedge" vertex="0 0 0  .4 0 0  0 .3 0  0 0 .5  .3 .3 .1"/>
    <hfield name="hill" nrow="3" ncol="4" size=".4 .3 .3 .1" elevation="0 1 3 0  2 5 1 0  0 2 0 4"/>
  </asset>
  <worldbody>
    <geom name="floor" type="plane" size="2 2 .1" material="floor"/>
    <geom type="hfield" hfield="hill" pos="-1 .6 .2"/>
    <geom type="cylinder" size=".2 .15" pos="1 .7 .4" euler="30 20 0"/>
    <geom type="box" size="1 1 1" group="3"/>
    <camera name="plain" pos="0 -2.5 2" xyaxes="1 0 0 0 .6 .8" fovy="50"/>
    <camera name="flat" pos="0 -2.5 2" xyaxes="1 0 0 0 .6 .8" projection="orthographic" fovy="2.5"/>
    <body name="arm" pos="0 0 .6">
      <joint type="ball"/>
      <geom type="capsule" size=".1 .25" pos=".3 0 0"/>
      <geom type="ellipsoid" size=".3 .1 .2" pos="-.5 0 0"/>
      <geom type="box" size=".1 .2 .15" pos="0 -.6 0"/>
      <geom type="box" size=".1 .2 .15" pos="0 .6 0" rgba="0 1 0 1"/>
      <light pos="0 0 2" dir="0 0 -1" cutoff="20"/>
      <body pos=".9 -.5 0">
        <joint type="slide" axis="0 1 0"/>
        <geom type="sphere" size=".2"/>
        <geom type="mesh" mesh="wedge" pos="-2 -.2 0"/>
      </body>
      <camera name="mounted" pos="0 -2.5 1.4" xyaxes="1 0 0 0 .6 .8" resolution="64 48" sensorsize=".004 .003"
              focal=".004 .0035" principal=".0003 -.0002"/>
    </body>
  </worldbody>
</mujoco>"""
SIZE = (64, 48)


@pytest.fixture
def model():
    return mujoco.MjModel.from_xml_string(XML)


def states_of(model, count):
    states = [mujoco.MjData(model) for _ in range(count)]
    for seed, data in enumerate(states):
        data.qpos += np.random.default_rng(seed).uniform(-0.1, 0.1, model.nq)
        mujoco.mj_forward(model, data)
    return states


def cast_rays(model, data, camera):
    """Returns the depth and the geom of each pixel, through the frustum that MuJoCo would draw."""
    scene, view = mujoco.MjvScene(model, 100), mujoco.MjvCamera()
    view.type, view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, model.camera(camera).id
    mujoco.mjv_updateScene(model, data, mujoco.MjvOption(), None, view, mujoco.mjtCatBit.mjCAT_ALL, scene)
    lens, axes = scene.camera[0], data.camera(camera).xmat.reshape(3, 3)
    height = lens.frustum_top - lens.frustum_bottom
    width = 2 * lens.frustum_width or height * SIZE[0] / SIZE[1]
    depths, geoms = np.zeros(SIZE[::-1]), np.zeros((*SIZE[::-1], 1), np.int32)
    groups = np.array([1, 1, 1, 0, 0, 0], np.uint8)
    for row, column in np.ndindex(depths.shape):
        x = lens.frustum_center + width * ((column + 0.5) / SIZE[0] - 0.5)
        offset = axes[:, :2] @ [x, lens.frustum_top - height * (row + 0.5) / SIZE[1]]
        origin = data.camera(camera).xpos + offset * lens.orthographic
        direction = -axes[:, 2] + (0 if lens.orthographic else offset / lens.frustum_near)
        length = np.linalg.norm(direction)
        distance = mujoco.mj_ray(model, data, origin, direction / length, groups, 1, -1, geoms[row, column])
        depths[row, column] = max(distance, 0) / length
    return depths, geoms[..., 0]


@pytest.mark.parametrize("camera", ["plain", "flat", "mounted"])
def test_mj_ray_agrees_with_the_depth_and_the_instances(renderer, model, camera):
    robot, states = Model(model), states_of(model, 2)
    out = renderer.render(robot.scene, **robot.views(states, camera, SIZE), layers=["z", "instance"])
    for z, instances, data in zip(out["z"], out["instance"], states):
        depths, geoms = cast_rays(model, data, camera)
        assert set(geoms.flat) >= set(robot.geom_ids)
        agrees = np.append(-1, robot.geom_ids)[instances] == geoms
        # Round shapes are made of flat triangles, which shows where a ray grazes one.
        assert agrees.mean() > 0.998
        errors = np.abs(z - depths)[agrees]
        assert errors.max() < 1e-2 and np.quantile(errors, 0.99) < 1e-3 and np.median(errors) < 1e-5


def test_qpos_gives_the_same_views_as_the_data(model):
    robot, states = Model(model), states_of(model, 3)
    expected, found = (robot.views(given, 2, SIZE) for given in (states, [data.qpos for data in states]))
    np.testing.assert_allclose(found["cameras"].camera_to_world, expected["cameras"].camera_to_world, atol=1e-12)
    for name in ("poses", "light_poses"):
        np.testing.assert_allclose(found[name], expected[name], atol=1e-12)


def test_the_floor_has_its_texture_and_the_spot_follows_its_body(renderer, model):
    robot, data = Model(model), mujoco.MjData(model)
    data.qpos[:4] = np.cos(0.15), 0, np.sin(0.15), 0
    mujoco.mj_forward(model, data)
    layers = ["picture", "albedo", "position", "instance"]
    out = renderer.render(robot.scene, **robot.views(data, "plain", SIZE), spp=1, bounces=1, env=0, layers=layers)
    floor = out["instance"][0] == 1
    points = to_mujoco(out["position"][0][floor])
    assert np.abs(points[:, 2]).max() < 1e-5
    cells = np.floor(points[:, :2]).sum(axis=1) % 2 == 0
    is_red = out["albedo"][0][floor][:, 0] > 0.5
    assert abs((cells == is_red).mean() - 0.5) > 0.4
    to_lit = points[out["picture"][0][floor][:, :3].sum(axis=1) > 0] - data.light_xpos[0]
    angles = np.degrees(np.arccos(to_lit @ data.light_xdir[0] / np.linalg.norm(to_lit, axis=1)))
    # At an edge, the sample may have hit a lit object instead of the floor.
    assert len(angles) > 50 and 18 < np.quantile(angles, 0.9) < 21


def test_bad_arguments_are_named(model):
    robot = Model(model)
    with pytest.raises(rayscope.Error, match="camera: .*'plain'"):
        robot.views(np.zeros((1, model.nq)), "side", SIZE)
    with pytest.raises(rayscope.Error, match="states"):
        robot.views(np.zeros((1, 2)), "plain", SIZE)
    with pytest.raises(rayscope.Error, match="model"):
        Model(XML)
