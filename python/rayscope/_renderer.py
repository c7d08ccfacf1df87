"""The renderer."""

import os
from collections.abc import Callable, Sequence
from typing import Any, Literal

from numpy.typing import ArrayLike

from . import _arguments as arguments
from ._arguments import Environment
from ._cameras import Cameras
from ._native import Error, Handle, call
from ._results import adopt_layers
from ._scene import Scene


def _layer_names(name: str, value: object) -> list[str]:
    if not isinstance(value, (str, list, tuple, set)):
        raise Error(f"{name}: expected a list of names, not {value!r}")
    return [arguments.text(name, layer) for layer in ([value] if isinstance(value, str) else value)]


_CONVERTERS: dict[str, Callable[[str, Any], object]] = {
    "size": arguments.size,
    "seed": lambda name, value: arguments.integer(name, value, 0, 2**32 - 1),
    "env": arguments.environment,
    "exposure": lambda name, value: (arguments.text if isinstance(value, str) else arguments.number)(name, value),
    "backdrop": lambda name, value: (arguments.text if isinstance(value, str) else arguments.vector)(name, value),
    "layers": _layer_names,
    **dict.fromkeys(("spp", "bounces"), arguments.integer),
    **dict.fromkeys(("env_intensity", "env_rotation", "time", "aperture", "focus"), arguments.number),
    **dict.fromkeys(("integrator", "sampling", "tonemap", "denoiser", "filter"), arguments.text),
    **dict.fromkeys(("cull", "transparent", "transparent_glass", "guiding", "denoise"), arguments.flag),
}


def _options(output: object, **given: object) -> dict[str, object]:
    if not isinstance(output, str) or output not in ("numpy", "cuda"):
        raise Error(f'output: expected "numpy" or "cuda", not {output!r}')
    for name in given.keys() - _CONVERTERS.keys():
        raise Error(f"{name}: there is no such option")
    converted = {name: _CONVERTERS[name](name, value) for name, value in given.items() if value is not None}
    return converted | {"to_cuda": output == "cuda"}


def _one_or_each(name: str, value: ArrayLike | None, count: int) -> tuple[object, object]:
    """Returns the value for all the views, or else the list of those for each."""
    given = None if value is None else arguments.numbers_of(name, value)
    if given is None or given.ndim == 0:
        return None if given is None else given.item(), None
    return None, arguments.array(name, given, (count,))


class Renderer:
    """One device and its kernels, for any number of scenes.

    It keeps a scene on the device from the first call that names it, until the first call after the scene was changed
    or dropped. Its calls release the GIL and stop on Ctrl-C. Calls from several threads take turns.

    Args:
        device: An index or a part of a name from `rayscope devices`. By default it is the best GPU, or else the CPU.
    """

    __module__ = "rayscope"

    # The process in which the drivers were started.
    _process: int | None = None

    def __init__(self, device: int | str = "") -> None:
        self._check_process()
        Renderer._process = os.getpid()
        self._handle: Handle = call("new_renderer", Handle, device=arguments.text("device", str(device)))
        self._device: str = call("device_name", renderer=self._handle)

    @property
    def device(self) -> str:
        """The name of the device."""
        return self._device

    def __repr__(self) -> str:
        return f"<rayscope.Renderer on {self.device}>"

    @staticmethod
    def _check_process() -> None:
        if Renderer._process not in (None, os.getpid()):
            raise Error('OpenCL does not work after a fork; use multiprocessing.get_context("spawn")')

    def _handles(self, scene: Scene) -> dict[str, Handle]:
        self._check_process()
        if not isinstance(scene, Scene):
            raise Error(f"scene: expected a Scene, such as from rayscope.load, not {type(scene).__name__}")
        return {"renderer": self._handle, "scene": scene._handle}

    def prepare(
        self, scene: Scene, *, poses: bool | ArrayLike | None = False, output: str = "numpy", **options: Any
    ) -> None:
        """Waits for kernels that are specialised for the scene and for the best BVH, which later calls then use.

        That takes some seconds, and makes rendering about a third faster. Give it the keywords that `render` will get;
        `poses=True` can stand for the poses. Otherwise the first such call builds what is still missing.
        """
        for_poses = poses is not None and poses is not False
        for name in ("env_intensity", "env_rotation", "material_colors", "light_intensities", "light_poses"):
            options.pop(name, None)
        call("prepare", **self._handles(scene), options=_options(output, **options), for_poses=for_poses)

    def render(
        self,
        scene: Scene,
        cameras: Cameras | None = None,
        *,
        layers: Sequence[str] = ("picture",),
        output: Literal["numpy", "cuda"] = "numpy",
        size: tuple[int, int] | None = None,
        spp: int | None = None,
        bounces: int | None = None,
        seed: int | None = None,
        denoise: bool = False,
        denoiser: Literal["network", "filter"] = "network",
        guiding: bool = False,
        env: Environment | None = None,
        env_intensity: ArrayLike | None = None,
        env_rotation: ArrayLike | None = None,
        backdrop: ArrayLike | Literal["blur", "environment"] | None = None,
        transparent: bool | None = None,
        transparent_glass: bool | None = None,
        filter: Literal["box", "gaussian", "tent"] | None = None,
        time: float | None = None,
        aperture: float | None = None,
        focus: float | None = None,
        cull: bool | None = None,
        integrator: Literal["path", "preview"] | None = None,
        sampling: Literal["mis", "lights", "bsdf"] | None = None,
        exposure: float | Literal["auto"] | None = None,
        tonemap: Literal["neutral", "agx", "aces", "none"] | None = None,
        poses: ArrayLike | None = None,
        material_colors: ArrayLike | None = None,
        light_intensities: ArrayLike | None = None,
        light_poses: ArrayLike | None = None,
    ) -> dict[str, Any]:
        """Renders N views, and returns an array for each layer, with the top row first.

        The keywords from `size` to `tonemap` mean what the options of `rayscope render` do. Where one is None, the
        scene's setting counts, or else the usual default: 1280×720 pixels, 64 samples per pixel and 8 bounces.

        The last four give each view its own world. So do `env_intensity` and `env_rotation`, if they have N values. Any
        of these arrays may be on the GPU.

        Args:
            scene: What to render.
            cameras: The N cameras. Without them, there is one view, through the scene's first camera or one that
                frames the scene.
            layers: Any of these names:
                "picture" is N×H×W×4 linear radiance with premultiplied alpha.
                "z", "depth" and "cost" are N×H×W. So are "instance" and "material", which are int32.
                "position", "surface-normal", "normal" and "albedo" are N×H×W×3.
                "uv" and "flow" are N×H×W×2.
                With "-8bit" after its name, a layer is N×H×W×4 uint8, as a PNG file would show it.
                With "-rgba", it is N×H×W×4 float32, and the last channel is the alpha.
            output: With "cuda", the results are `CudaArray`s that stay on the GPU.
            poses: N×I×4×4. In view n, poses[n, i] replaces the object-to-world matrix of instance i. A matrix that
                scales by 0 hides the instance.
            material_colors: N×M×3 base colours.
            light_intensities: N×L×3 intensities, for the point, spot and directional lights.
            light_poses: N×L×4×4 matrices. Each light is at the origin of its matrix, and shines along its -Z axis.
        """
        handles = self._handles(scene)
        if cameras is not None and not isinstance(cameras, Cameras):
            raise Error(f"cameras: expected a Cameras, not {type(cameras).__name__}")
        count = 1 if cameras is None else len(cameras)
        intensity, intensities = _one_or_each("env_intensity", env_intensity, count)
        rotation, rotations = _one_or_each("env_rotation", env_rotation, count)
        options = _options(
            output,
            layers=layers,
            size=size,
            spp=spp,
            bounces=bounces,
            seed=seed,
            denoise=denoise,
            denoiser=denoiser,
            guiding=guiding,
            env=env,
            env_intensity=intensity,
            env_rotation=rotation,
            backdrop=backdrop,
            transparent=transparent,
            transparent_glass=transparent_glass,
            filter=filter,
            time=time,
            aperture=aperture,
            focus=focus,
            cull=cull,
            integrator=integrator,
            sampling=sampling,
            exposure=exposure,
            tonemap=tonemap,
        )
        per_world = (
            ("poses", poses, "instance_names", (4, 4)),
            ("material_colors", material_colors, "material_names", (3,)),
            ("light_intensities", light_intensities, "light_intensities", (3,)),
            ("light_poses", light_poses, "light_intensities", (4, 4)),
        )
        worlds = {
            name: arguments.array(name, value, (count, len(scene._query(things)), *shape))
            for name, value, things, shape in per_world
            if value is not None
        }
        result: dict[str, Any] = call(
            "render",
            adopt_layers,
            **handles,
            cameras=None if cameras is None else cameras._packed(),
            options=options,
            env_intensities=intensities,
            env_rotations=rotations,
            **worlds,
        )
        return result
