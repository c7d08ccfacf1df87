"""How the package behaves in a process: threads, signals, memory, drivers, and its command."""

import gc
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import CARD, PROJECT, make_stage, run_python

import rayscope


def test_ctrl_c_ends_a_render_that_holds_no_lock(renderer, stage, cameras):
    expected = renderer.render(stage, cameras, size=(8, 8), spp=1)["picture"]
    # A shell starts its background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread can run only if the render has released the GIL. The render itself would take hours.
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        renderer.render(stage, cameras[[0] * 2000], size=(128, 128), spp=65536)
    np.testing.assert_array_equal(renderer.render(stage, cameras, size=(8, 8), spp=1)["picture"], expected)


def test_threads_can_share_a_renderer_between_scenes(renderer, cameras):
    scenes = [make_stage(lamp=lamp) for lamp in (1, 5, 9)]

    def render(scene):
        return renderer.render(scene, cameras, size=(16, 12), spp=2, denoise=True)["picture"]

    expected = [render(scene) for scene in scenes]
    with ThreadPoolExecutor(4) as threads:
        np.testing.assert_array_equal(list(threads.map(render, scenes * 3)), expected * 3)


def test_a_result_outlives_later_calls_and_its_renderer(stage, cameras):
    renderer = rayscope.Renderer()
    kept = renderer.render(stage, cameras, size=(16, 12), layers=["z"])["z"][1:]
    expected = kept.copy()
    renderer.render(stage, cameras[::-1], size=(16, 12), layers=["z"])
    del renderer
    gc.collect()
    np.testing.assert_array_equal(kept, expected)
    assert kept.flags.writeable


def test_dropped_scenes_give_their_memory_back(renderer, cameras):
    def resident_mib():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20

    def render_scenes(count):
        for _ in range(count):
            scene = rayscope.Scene()
            scene.add_mesh(*CARD, material=scene.add_material(base_color=np.ones((1024, 1024, 4), np.uint8)))
            renderer.render(scene, cameras, size=(8, 8), spp=1, env=1)
        return resident_mib()

    before = render_scenes(10)
    # Keeping these scenes would take over 400 MiB.
    assert render_scenes(40) - before < 60


def test_results_on_the_gpu(renderer, stage, cameras):
    options = {"size": (16, 12), "spp": 1, "layers": ["picture", "instance", "picture-8bit"]}
    if "NVIDIA" not in renderer.device:
        with pytest.raises(rayscope.Error, match="output: .* needs an NVIDIA GPU"):
            renderer.render(stage, cameras, output="cuda", **options)
        return
    import torch

    poses = np.tile(stage.poses, (3, 1, 1, 1)).astype(np.float32)
    expected = renderer.render(stage, cameras, poses=poses, **options)
    on_card = torch.from_numpy(poses).cuda().mT.contiguous().mT
    out = renderer.render(stage, cameras, poses=on_card, output="cuda", **options)
    tensors = {name: torch.from_dlpack(array) for name, array in out.items()}
    out["picture"].__dlpack__()
    del out
    for _ in range(3):
        renderer.render(stage, cameras[::-1], output="cuda", **options)
    for name, tensor in tensors.items():
        assert tensor.is_cuda
        np.testing.assert_array_equal(tensor.cpu().numpy(), expected[name], strict=True)


def test_a_forked_child_is_told_to_spawn():
    outcome = run_python("""
import os, rayscope
renderer = rayscope.Renderer()
if os.fork() == 0:
    renderer.render(rayscope.Scene())
os.wait()""")
    assert "spawn" in outcome.stderr


def without_registered_drivers(folder):
    environment = {name: value for name, value in os.environ.items() if name != "OCL_ICD_VENDORS"}
    return environment | {"OPENCL_VENDOR_PATH": str(folder)}


def test_nvidias_driver_is_found_without_an_icd_file(tmp_path):
    environment = without_registered_drivers(tmp_path)
    if "NVIDIA" not in rayscope.Renderer().device:
        # PoCL stands in for it, and looks for its devices beside itself.
        pocl = next(Path("/usr/lib").glob("*/libpocl.so.2"))
        (tmp_path / "libnvidia-opencl.so.1").symlink_to(pocl)
        (tmp_path / "pocl").symlink_to(pocl.with_name("pocl"))
        environment["LD_LIBRARY_PATH"] = str(tmp_path)
    outcome = run_python("import rayscope; print(rayscope.Renderer().device)", env=environment)
    assert outcome.stdout.strip() == rayscope.Renderer().device, outcome.stderr


def test_without_a_driver_the_error_says_what_to_install(tmp_path):
    outcome = run_python("import rayscope; rayscope.Renderer()", env=os.environ | {"OCL_ICD_VENDORS": str(tmp_path)})
    assert "rayscope.Error" in outcome.stderr and "install pocl-opencl-icd" in outcome.stderr


def test_the_package_has_its_command_and_reads_collada():
    version = subprocess.check_output([Path(sys.executable).with_name("rayscope"), "--version"], text=True)
    assert version == f"rayscope {rayscope.__version__}\n"
    assert len(rayscope.load(PROJECT / "tests/import/files/wedge.dae").instance_names) > 0
