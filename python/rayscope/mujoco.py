"""Renders MuJoCo models, many states at once. It needs the package `mujoco`.

    robot = rayscope.mujoco.Model(model)
    out = renderer.render(robot.scene, **robot.views(qpos, camera="front", size=(128, 128)), spp=1)

MuJoCo has +Z up, and rayscope's skies have +Y up. So the scene is turned, and MuJoCo's point (x, y, z) is (x, z, -y) in
it. `to_mujoco` turns the layers `position` and `surface-normal` back.
"""

import warnings
from collections.abc import Collection, Sequence
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as arguments
from ._cameras import Cameras
from ._mujoco_shapes import Array, shape_of
from ._native import Error
from ._scene import Scene

__all__ = ["Model", "to_mujoco"]

_FROM_MUJOCO = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])

# MuJoCo gives a geom its material's colour only if the geom has this one.
_DEFAULT_RGBA = (0.5, 0.5, 0.5, 1)


def to_mujoco(vectors: ArrayLike) -> NDArray[Any]:
    """Turns points or directions, whose last axis has x, y and z, from the scene's coordinates into MuJoCo's."""
    return np.asarray(np.asarray(vectors) @ _FROM_MUJOCO)


def _to_scene(positions: Array, rotations: Array) -> NDArray[np.float64]:
    """Returns 4×4 matrices in the scene, for MuJoCo's positions and rotation matrices."""
    poses = np.zeros((*positions.shape[:-1], 4, 4))
    poses[..., :3, :3] = rotations.reshape(*positions.shape, 3)
    poses[..., :3, 3] = positions
    poses[..., 1:3, :] = poses[..., 2:0:-1, :] * [[1], [-1]]
    poses[..., 3, 3] = 1
    return poses


def _linear(color: Array) -> Array:
    """MuJoCo's colours are those that the screen shows."""
    color = np.clip(color, 0, 1)
    return np.where(color <= 0.04045, color / 12.92, ((color + 0.055) / 1.055) ** 2.4)


class Model:
    """A scene that is made from a `mujoco.MjModel`, in the model's reference pose.

    Each visible geom is an instance. Sites, tendons, skins, flexes and the sky box are left out, and a cube texture
    becomes its mean colour. The headlight becomes an even light from all sides, which `env` can replace.

    Args:
        model: The MuJoCo model.
        groups: The groups of geoms to show. The default is MuJoCo's own.

    Attributes:
        scene: The scene to render.
        geom_ids: The geom of each instance, so a pixel's geom is `geom_ids[instance - 1]`.
    """

    def __init__(self, model: Any, groups: Collection[int] = (0, 1, 2)) -> None:
        if not isinstance(model, mujoco.MjModel):
            raise Error(f"model: expected a mujoco.MjModel, not {type(model).__name__}")
        if model.nflex or model.nskin:
            warnings.warn("the model's flexes and skins are left out", stacklevel=2)
        self._model, self._data = model, mujoco.MjData(model)
        self._update(self._data)
        self.scene = Scene()
        shown = [geom for geom in range(model.ngeom) if model.geom_group[geom] in groups and self._rgba(geom)[3] > 0]
        self.geom_ids: NDArray[np.int64] = np.array(shown, np.int64)
        self._add_geoms()
        self._light_ids = np.flatnonzero(model.light_active)
        self._add_lights()

    def _update(self, data: Any) -> None:
        mujoco.mj_kinematics(self._model, data)
        mujoco.mj_comPos(self._model, data)
        mujoco.mj_camlight(self._model, data)

    def _rgba(self, geom: int) -> Array:
        material, own = self._model.geom_matid[geom], self._model.geom_rgba[geom]
        return np.array(self._model.mat_rgba[material] if material >= 0 and tuple(own) == _DEFAULT_RGBA else own)

    def _texture(self, material: int) -> Array | None:
        """Returns the image of the material's colour. That of a cube texture has a single pixel."""
        model, roles = self._model, mujoco.mjtTextureRole
        texture = model.mat_texid[material, [int(roles.mjTEXROLE_RGB), int(roles.mjTEXROLE_RGBA)]].max()
        if texture < 0:
            return None
        shape = model.tex_height[texture], model.tex_width[texture], model.tex_nchannel[texture]
        image: Array = model.tex_data[model.tex_adr[texture] :][: np.prod(shape)].reshape(shape)
        is_flat = model.tex_type[texture] == mujoco.mjtTexture.mjTEXTURE_2D
        return image if is_flat else image.mean((0, 1), keepdims=True).astype(np.uint8)

    def _add_material(self, material: int, rgba: Array) -> int:
        model, color = self._model, _linear(rgba[:3])
        values: dict[str, Any] = {"base_color": color, "opacity": min(float(rgba[3]), 1)}
        if material < 0:
            return self.scene.add_material(**values)
        roughness = model.mat_roughness[material]
        values |= {
            "roughness": np.clip(roughness if roughness >= 0 else 1 - model.mat_shininess[material], 0, 1),
            "metallic": np.clip(model.mat_metallic[material], 0, 1),
            "specular": np.clip(2 * model.mat_specular[material], 0, 1),
            "emission": max(model.mat_emission[material], 0) * color,
        }
        if (image := self._texture(material)) is not None:
            # Both are sRGB, and MuJoCo multiplies them as they are.
            rgb = image[..., :3] if image.shape[2] >= 3 else image[..., :1]
            values["base_color"] = np.rint(rgb * np.clip(rgba[:3], 0, 1)).astype(np.uint8)
        return self.scene.add_material(model.material(material).name, **values)

    def _projected_uvs(self, geom: int, vertices: Array) -> Array:
        """MuJoCo projects a texture along Z onto a geom that has no texture coordinates."""
        model, material = self._model, self._model.geom_matid[geom]
        half_size = np.maximum(np.abs(vertices[:, :2]).max(0), 1e-12)
        is_endless = model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_PLANE and not model.geom_size[geom, :2].all()
        scale = model.mat_texrepeat[material] / (1 if model.mat_texuniform[material] or is_endless else half_size)
        return np.asarray(vertices[:, :2] * scale * [0.5, -0.5] - 0.5)

    def _add_geoms(self) -> None:
        model = self._model
        materials: dict[tuple[Any, ...], int] = {}
        meshes: dict[tuple[Any, ...], int] = {}
        for geom, pose in zip(
            map(int, self.geom_ids), self.poses(self._data.geom_xpos[None], self._data.geom_xmat[None])[0]
        ):
            source, rgba = model.geom_matid[geom], self._rgba(geom)
            look = (source, *rgba)
            if look not in materials:
                materials[look] = self._add_material(source, rgba)
            material = materials[look]
            name = model.geom(geom).name or model.body(model.geom_bodyid[geom]).name
            key = (model.geom_type[geom], model.geom_dataid[geom], *model.geom_size[geom], source)
            if key in meshes:
                self.scene.add_instance(meshes[key], pose, material=material, name=name)
                continue
            shape = shape_of(model, geom)
            uvs = self._projected_uvs(geom, shape.vertices) if shape.uvs is None and source >= 0 else shape.uvs
            meshes[key] = self.scene.add_mesh(
                shape.vertices, shape.faces, normals=shape.normals, uvs=uvs, material=material, pose=pose, name=name
            )

    def _add_lights(self) -> None:
        """MuJoCo's lights do not fade with distance, so each gets the intensity that is right at the model's centre."""
        model, data, types = self._model, self._data, mujoco.mjtLightType
        for light in self._light_ids:
            position, direction = _FROM_MUJOCO @ data.light_xpos[light], _FROM_MUJOCO @ data.light_xdir[light]
            irradiance = np.pi * np.maximum(model.light_diffuse[light], 0)
            if model.light_type[light] == types.mjLIGHT_DIRECTIONAL:
                self.scene.add_light("directional", intensity=irradiance, direction=direction, angular_radius=1)
                continue
            distance = max(np.linalg.norm(data.light_xpos[light] - model.stat.center), 0.1 * model.stat.extent)
            self.scene.add_light(
                "spot" if model.light_type[light] == types.mjLIGHT_SPOT else "point",
                intensity=irradiance * distance**2,
                position=position,
                direction=direction,
                outer_angle=min(float(model.light_cutoff[light]), 90),
            )
        headlight = model.vis.headlight
        self.scene.set_environment((headlight.ambient + headlight.diffuse) * bool(headlight.active))

    def poses(self, geom_xpos: ArrayLike, geom_xmat: ArrayLike) -> NDArray[np.float64]:
        """Returns the `poses` for `Renderer.render`, from the arrays of N states, as MJX and MuJoCo Warp have them."""
        positions = arguments.array("geom_xpos", geom_xpos, ("N", self._model.ngeom, 3))
        rotations = self._rotations("geom_xmat", geom_xmat, positions)
        return _to_scene(positions[:, self.geom_ids], rotations[:, self.geom_ids])

    def cameras(self, camera: int | str, cam_xpos: ArrayLike, cam_xmat: ArrayLike, size: tuple[int, int]) -> Cameras:
        """Returns one of the model's cameras in each of N states, for pictures of this width and height."""
        model, index = self._model, self._camera_index(camera)
        positions = arguments.array("cam_xpos", cam_xpos, ("N", model.ncam, 3))
        poses = _to_scene(positions[:, index], self._rotations("cam_xmat", cam_xmat, positions)[:, index])
        near = model.stat.extent * model.vis.map.znear
        if model.cam_projection[index] == mujoco.mjtProjection.mjPROJ_ORTHOGRAPHIC:
            return Cameras(poses, orthographic_height=model.cam_fovy[index], near_distance=near)
        if not model.cam_sensorsize[index].all():
            return Cameras(poses, model.cam_fovy[index], near_distance=near)
        width, height = arguments.size("size", size)
        fx, fy, x, y = (model.cam_intrinsic[index].reshape(2, 2) / model.cam_sensorsize[index] * (width, height)).flat
        intrinsics = [[fx, 0, width / 2 - x], [0, fy, height / 2 - y], [0, 0, 1]]
        return Cameras(poses, intrinsics=intrinsics, near_distance=near)

    def views(self, states: Sequence[Any] | ArrayLike, camera: int | str, size: tuple[int, int]) -> dict[str, Any]:
        """Returns the keywords with which `Renderer.render` shows each state through one of the model's cameras.

        Args:
            states: An N×nq array of `qpos`, or N `mujoco.MjData`. Those must be up to date, as after `mj_forward`.
            camera: The name or the index of the camera.
            size: The width and the height of the pictures.
        """
        fields = ["geom_xpos", "geom_xmat", "cam_xpos", "cam_xmat"]
        lights_move = self._model.light_bodyid[self._light_ids].any() or self._model.light_mode[self._light_ids].any()
        gathered = self._gather(states, fields + ["light_xpos", "light_xdir"] * bool(lights_move))
        keywords = {
            "cameras": self.cameras(camera, gathered["cam_xpos"], gathered["cam_xmat"], size),
            "poses": self.poses(gathered["geom_xpos"], gathered["geom_xmat"]),
            "size": size,
        }
        if lights_move:
            positions = gathered["light_xpos"][:, self._light_ids]
            # Only the Z axis of a light's matrix counts.
            axes = np.zeros((*positions.shape, 3))
            axes[..., 2] = -gathered["light_xdir"][:, self._light_ids]
            keywords["light_poses"] = _to_scene(positions, axes)
        return keywords

    def _gather(self, states: Any, fields: list[str]) -> dict[str, Array]:
        if isinstance(states, mujoco.MjData):
            states = [states]
        if isinstance(states, Sequence) and states and all(isinstance(state, mujoco.MjData) for state in states):
            return {field: np.array([getattr(state, field) for state in states]) for field in fields}
        all_qpos = arguments.array("states", states, ("N", self._model.nq))
        qpos, sources = self._data.qpos, [getattr(self._data, field) for field in fields]
        gathered = [np.empty((len(all_qpos), *source.shape)) for source in sources]
        for index, state in enumerate(all_qpos):
            qpos[:] = state
            self._update(self._data)
            for target, source in zip(gathered, sources):
                target[index] = source
        return dict(zip(fields, gathered))

    def _camera_index(self, camera: int | str) -> int:
        names = [self._model.camera(index).name for index in range(self._model.ncam)]
        if isinstance(camera, str) and camera in names:
            return names.index(camera)
        if isinstance(camera, str) or not 0 <= arguments.integer("camera", camera) < len(names):
            raise Error(f"camera: the model has no camera {camera!r}; it has {names}")
        return camera

    @staticmethod
    def _rotations(name: str, value: ArrayLike, positions: Array) -> Array:
        """MuJoCo has each matrix as 9 numbers in a row, and its GPU versions as 3×3."""
        given = arguments.numbers_of(name, value)
        return arguments.array(name, given, (*positions.shape[:2], *((9,) if given.ndim == 3 else (3, 3))))
