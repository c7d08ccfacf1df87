"""The examples of the manual."""

import json
import shutil
import subprocess
import sys

import numpy as np
from conftest import DATA, PROJECT
from PIL import Image


def run_example(name, *words):
    return subprocess.run([sys.executable, PROJECT / "examples" / name, *words], capture_output=True, text=True)


def test_the_data_set_skips_a_bad_model_and_finished_ones(tmp_path):
    models, output = tmp_path / "models", tmp_path / "out"
    models.mkdir()
    shutil.copy(next((DATA / "gltf/Duck").rglob("*.glb")), models / "duck.glb")
    (models / "broken.obj").write_text("f 1 2 3")
    words = ["data_set.py", models, output, "--views", "3", "--size", "32"]
    first = run_example(*words)
    assert first.returncode == 1 and "broken.obj" in first.stderr and "duck" in first.stdout
    frames = json.loads((output / "duck.glb/transforms.json").read_text())["frames"]
    masks = np.load(output / "duck.glb/labels.npz")["instance"] > 0
    for frame, mask in zip(frames, masks, strict=True):
        red, _, blue, alpha = np.moveaxis(np.asarray(Image.open(output / "duck.glb" / frame["file_path"])), -1, 0)
        assert mask.any() and ((alpha > 127) == mask).mean() > 0.98 and red[mask].mean() > 2 * blue[mask].mean()
    assert run_example(*words).stdout == ""


def test_the_robot_arm(tmp_path):
    urdf = DATA / "robot/SO100/so100.urdf"
    outcome = run_example("robot_arm.py", urdf, tmp_path / "worlds.png", "--worlds", "4", "--size", "48")
    assert "in 4 of 4 worlds" in outcome.stdout, outcome.stderr
    sheet = np.asarray(Image.open(tmp_path / "worlds.png"), float)
    assert sheet.shape == (96, 96, 3) and np.abs(sheet[:48] - sheet[48:]).mean() > 5
