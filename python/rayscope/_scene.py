"""Scenes, from files or from arrays."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as arguments
from ._arguments import Environment, PathLike
from ._cameras import Cameras
from ._native import Error, Handle, call

Choice = int | str | None


def _load_options(path: PathLike, confine: bool, **choices: Choice) -> dict[str, object]:
    chosen = {name: None if value is None else arguments.text(name, str(value)) for name, value in choices.items()}
    return {"path": arguments.path("path", path), "confine": arguments.flag("confine", confine), **chosen}


def _material_value(name: str, value: object) -> object:
    if isinstance(value, str):
        return arguments.text(name, value)
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    given = arguments.numbers_of(name, value)
    if given.ndim > 1:
        return arguments.image(name, given)
    return arguments.vector(name, given) if given.ndim else arguments.number(name, given.item())


def _grid(name: str, values: ArrayLike) -> dict[str, object]:
    given = arguments.array(name, values, ("Z", "Y", "X"), np.float32)
    return {"values": given, "size": given.shape[::-1]}


def _material_index(material: int | None) -> int | None:
    return None if material is None else arguments.integer("material", material)


class Scene:
    """Meshes that are placed as instances, with their materials and lights. +Y is up.

    A new scene is empty and dark. Each `add_` method returns the index of what it added, and a method that raises an
    error leaves the scene as it was. After any change, a renderer has to send the whole scene to its device again, so
    use the `poses` of `Renderer.render` for things that move.
    """

    __module__ = "rayscope"

    def __init__(self) -> None:
        self._handle: Handle = call("new_scene", Handle)
        self._known: dict[str, Any] = {}

    def _change(self, function: str, /, **given: object) -> Any:
        try:
            return call(function, scene=self._handle, **given)
        finally:
            self._known = {}

    def __copy__(self) -> Scene:
        raise Error("a scene cannot be copied; make a new one instead")

    def _query(self, function: str) -> Any:
        known = self._known
        if function not in known:
            known[function] = call(function, scene=self._handle)
        return known[function]

    def add_material(self, name: str = "", **values: ArrayLike | str) -> int:
        """Adds a material, whose values have the names that they have in a scene file.

        The most common are `base_color`, `roughness`, `metallic`, `emission`, `transmission`, `ior`, `opacity` and
        `double_sided`. Colours are linear RGB. An H×W or H×W×C array in place of a value is a texture, and so is
        `normal`. A texture of uint8 or uint16 holds its colours as sRGB.
        """
        converted = {key: _material_value(key, value) for key, value in values.items()}
        return int(self._change("add_material", name=arguments.text("name", name), values=converted))

    def add_mesh(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        *,
        material: int | None = None,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        pose: ArrayLike | None = None,
        name: str = "",
    ) -> int:
        """Adds an instance of a new mesh, and returns the index of the instance.

        Args:
            vertices: V×3 positions.
            faces: F×3 indices of vertices, anticlockwise as seen from the front.
            material: An index from `add_material`. Without it, the mesh is light grey or has its `colors`.
            normals: V×3 normals for smooth shading. Without them, the triangles are flat.
            uvs: V×2 texture coordinates, with (0, 0) at a texture's top left corner.
            colors: V×3 or V×4 linear colours from 0 to 1, which multiply the base colour.
            pose: The 4×4 object-to-world matrix.
            name: The instance's name in `instance_names`.
        """
        positions = arguments.array("vertices", vertices, ("V", 3), np.float32)
        indices = arguments.numbers_of("faces", faces)
        if indices.dtype.kind == "f" and indices.size > 0:
            raise Error(f"faces: expected whole numbers, not {indices.dtype}")
        if indices.size > 0 and max(int(indices.max()), -int(indices.min())) >= 2**31:
            raise Error("faces: an index is out of range")
        if colors is not None:
            colors = arguments.array("colors", colors, (len(positions), "C"), np.float32)
            if colors.shape[1] == 3:
                colors = np.pad(colors, ((0, 0), (0, 1)), constant_values=1)
        added = self._change(
            "add_mesh",
            vertices=positions,
            faces=arguments.array("faces", indices, ("F", 3), np.int32),
            normals=arguments.optional_array("normals", normals, positions.shape, np.float32),
            uvs=arguments.optional_array("uvs", uvs, (len(positions), 2), np.float32),
            colors=arguments.optional_array("colors", colors, (len(positions), 4), np.float32),
            material=_material_index(material),
            pose=arguments.pose(pose),
            name=arguments.text("name", name),
        )
        return int(added)

    def add_instance(self, of: int, pose: ArrayLike, *, material: int | None = None, name: str = "") -> int:
        """Adds an instance that shares the mesh of the instance `of`, and by default its materials."""
        given = {"of": arguments.integer("of", of), "pose": arguments.pose(pose), "name": arguments.text("name", name)}
        return int(self._change("add_instance", material=_material_index(material), **given))

    def add_file(
        self,
        path: PathLike,
        pose: ArrayLike | None = None,
        *,
        gltf_scene: Choice = None,
        animation: Choice = None,
        variant: Choice = None,
        confine: bool = False,
    ) -> range:
        """Places a file's instances and lights in the scene, and returns the indices of those instances.

        The file's cameras and environment are left out. The keywords are those of `load`.
        """
        options = _load_options(path, confine, gltf_scene=gltf_scene, animation=animation, variant=variant)
        first = self._change("add_file", pose=arguments.pose(pose), **options)
        return range(first, len(self._query("instance_names")))

    def add_volume(
        self,
        density: ArrayLike,
        pose: ArrayLike | None = None,
        *,
        scattering: ArrayLike = 1,
        absorption: ArrayLike = 0,
        asymmetry: float = 0,
        volume_emission: ArrayLike = 0,
        emission: ArrayLike | None = None,
        name: str = "",
    ) -> int:
        """Adds smoke or a cloud that fills the cube from (0, 0, 0) to (1, 1, 1), and returns the index of its instance.

        Args:
            density: Z×Y×X values, which multiply `scattering`, `absorption` and `volume_emission`. Those are one number
                or RGB, for each unit of length in the world.
            pose: The 4×4 matrix that places the cube.
            asymmetry: From -0.99 to 0.99. Above 0, light is mostly scattered forwards.
            emission: A grid of any size, which multiplies `volume_emission` in place of the density.
        """
        vectors = {"scattering": scattering, "absorption": absorption, "volume_emission": volume_emission}
        values: dict[str, object] = {key: arguments.vector(key, value) for key, value in vectors.items()}
        added = self._change(
            "add_volume",
            density=_grid("density", density),
            emission=None if emission is None else _grid("emission", emission),
            values={**values, "asymmetry": arguments.number("asymmetry", asymmetry)},
            pose=arguments.pose(pose),
            name=arguments.text("name", name),
        )
        return int(added)

    def set_fog(
        self, scattering: ArrayLike, *, absorption: ArrayLike = 0, asymmetry: float = 0, box: ArrayLike | None = None
    ) -> None:
        """Fills a box with fog. `box` is its lowest and its highest corner, and by default it is the scene's `bounds`.

        The other values are as for `add_volume`.
        """
        self._change(
            "set_fog",
            scattering=arguments.vector("scattering", scattering),
            absorption=arguments.vector("absorption", absorption),
            asymmetry=arguments.number("asymmetry", asymmetry),
            box=None if box is None else arguments.array("box", box, (2, 3), np.float64).tolist(),
        )

    def add_ground(self) -> None:
        """Puts a floor under what the scene holds now, which shows only its shadows and reflections."""
        self._change("add_ground")

    def add_light(
        self,
        type: Literal["point", "spot", "directional"] = "point",
        *,
        intensity: ArrayLike = 1,
        position: ArrayLike = (0, 0, 0),
        direction: ArrayLike = (0, -1, 0),
        inner_angle: float = 0,
        outer_angle: float = 45,
        angular_radius: float = 0,
    ) -> int:
        """Adds a light without a surface. For an area light, give a mesh a material that has `emission`.

        `intensity` is one number or RGB, in candela, or in lux for a directional light. `direction` is the way that the
        light travels. A spot fades between its two angles, and `angular_radius` softens the shadows of a directional
        light. The angles are in degrees.
        """
        vectors = {"intensity": intensity, "position": position, "direction": direction}
        angles = {"inner_angle": inner_angle, "outer_angle": outer_angle, "angular_radius": angular_radius}
        added = self._change(
            "add_light",
            type=arguments.text("type", type),
            **{name: arguments.vector(name, value) for name, value in vectors.items()},
            **{name: arguments.number(name, value) for name, value in angles.items()},
        )
        return int(added)

    def set_environment(self, env: Environment, *, intensity: float = 1, rotation: float = 0) -> None:
        """Sets the light from far away: "sky", "studio", a colour, or a map as a path or an H×W×3 array.

        `rotation` turns it about +Y, in degrees.
        """
        self._change(
            "set_environment",
            env=arguments.environment("env", env),
            intensity=arguments.number("intensity", intensity),
            rotation=arguments.number("rotation", rotation),
        )

    @property
    def instance_names(self) -> list[str]:
        """The name of each instance. The layer `instance` holds 1 plus an index into this list."""
        return list(self._query("instance_names"))

    @property
    def material_names(self) -> list[str]:
        """The name of each material. The layer `material` holds 1 plus an index into this list."""
        return list(self._query("material_names"))

    @property
    def poses(self) -> NDArray[np.float64]:
        """The I×4×4 object-to-world matrices of the instances."""
        return np.array(self._query("poses"), float).reshape(-1, 4, 4)

    @property
    def material_colors(self) -> NDArray[np.float64]:
        """The M×3 base colours of the materials."""
        return np.array(self._query("material_colors"), float).reshape(-1, 3)

    @property
    def light_intensities(self) -> NDArray[np.float64]:
        """The L×3 intensities of the point, spot and directional lights."""
        return np.array(self._query("light_intensities"), float).reshape(-1, 3)

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The lowest and the highest corner of a box around the triangles, as a 2×3 array."""
        return np.array(self._query("bounds"), float)

    @property
    def cameras(self) -> Cameras:
        """The cameras of the scene's file. There may be none."""
        return Cameras._unpacked(self._query("cameras"))

    def orbit(self, count: int, *, fov: float = 40, aspect: float = 1) -> Cameras:
        """Returns cameras on a ring around the scene, which each show all of it at this ratio of width to height."""
        return self._cameras_around("orbit", count, fov, aspect)

    def sphere(self, count: int, *, fov: float = 40, aspect: float = 1) -> Cameras:
        """Like `orbit`, but the cameras cover a whole sphere evenly, from the top down."""
        return self._cameras_around("sphere", count, fov, aspect)

    def _cameras_around(self, shape: str, count: int, fov: float, aspect: float) -> Cameras:
        lens = {"fov": arguments.number("fov", fov), "aspect": arguments.number("aspect", aspect)}
        total = arguments.integer("count", count)
        return Cameras._unpacked(call("cameras_around", scene=self._handle, shape=shape, count=total, **lens))

    def __repr__(self) -> str:
        return f"<rayscope.Scene: {len(self.instance_names)} instances, {len(self.material_names)} materials>"


def load(
    path: PathLike,
    *,
    gltf_scene: Choice = None,
    animation: Choice = None,
    variant: Choice = None,
    confine: bool = False,
) -> Scene:
    """Loads a model or a scene file, as `rayscope render` does. A model without lights of its own gets the sky.

    Args:
        path: A glTF, OBJ, PLY, STL, 3MF, FBX or COLLADA model, a VDB grid, or a TOML, Mitsuba or pbrt scene.
        gltf_scene: The index or the name of one of a glTF file's scenes.
        animation: The index or the name of one of its animations, or "none".
        variant: The name of one of its material variants.
        confine: Refuses a file that refers to another outside its own folder.
    """
    options = _load_options(path, confine, gltf_scene=gltf_scene, animation=animation, variant=variant)
    scene = Scene()
    scene._handle = call("new_scene", Handle, **options)
    return scene
