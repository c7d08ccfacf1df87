import numpy as np
import pytest
from conftest import PROJECT, pose

import rayscope

ALONG_Z = rayscope.Cameras.look_at([[0, 0, 50]], fov=0.2)


def mean_under_white_sky(renderer, scene, cameras=ALONG_Z):
    picture = renderer.render(scene, cameras, size=(8, 8), spp=2048, bounces=0, env=1)["picture"]
    return picture[0, ..., :3].mean(axis=(0, 1))


def test_a_grid_and_fog_dim_by_beers_law(renderer):
    # The first axis of the array is Z, and only the half at -X is filled.
    density = np.zeros((4, 1, 8))
    density[:2, :, :4] = 2
    scene = rayscope.Scene()
    scene.add_volume(density, pose(-0.5, -1, -1, scale=2), scattering=0, absorption=(0.1, 0.2, 0.4))
    scene.set_fog(0.1, box=[[-1, -1, 2], [1, 1, 5]])
    assert mean_under_white_sky(renderer, scene) == pytest.approx(np.exp([-0.5, -0.7, -1.1]), rel=0.02)


def test_the_wheel_reads_vdb_files():
    for name in "block.vdb", "block.nvdb":
        assert rayscope.load(PROJECT / "tests/import/files" / name).bounds[1].tolist() == [8, 8, 8]


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda scene: scene.add_volume(np.ones((2, 2))), "density"),
        (lambda scene: scene.add_volume(np.ones((2, 0, 2))), "density"),
        (lambda scene: scene.add_volume(-np.ones((1, 1, 1))), "density"),
        (lambda scene: scene.add_volume(np.ones((1, 1, 1)), emission=np.full((1, 1, 1), np.nan)), "emission"),
        (lambda scene: scene.add_volume(np.ones((1, 1, 1)), asymmetry=1), "asymmetry"),
        (lambda scene: scene.set_fog(1, box=[[0, 0, 0], [1, -1, 1]]), "box"),
        (lambda scene: scene.add_material(blend_with=0), "blend_with"),
    ],
)
def test_bad_media_are_refused_and_leave_the_scene_empty(change, message):
    scene = rayscope.Scene()
    with pytest.raises(rayscope.Error, match=message):
        change(scene)
    assert scene.material_names == []
