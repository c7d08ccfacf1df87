"""A fast path tracer that renders many views at once, with exact labels.

    renderer = rayscope.Renderer()
    scene = rayscope.load("chair.glb")
    out = renderer.render(scene, scene.orbit(100), size=(512, 512), spp=16, denoise=True, layers=["picture", "z"])

docs/library.md in the project is the manual.
"""

from ._cameras import Cameras
from ._native import Error, call
from ._renderer import Renderer
from ._results import CudaArray
from ._scene import Scene, load

__all__ = ["Cameras", "CudaArray", "Error", "Renderer", "Scene", "load"]
__version__: str = call("version")
