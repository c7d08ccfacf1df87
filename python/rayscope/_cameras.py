"""Cameras for a batch of views."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as arguments
from ._arguments import PathLike
from ._native import Error, call

# OpenCV's camera looks along +Z with +Y down, and has the centres of its pixels at whole numbers.
_OPENCV_AXES = np.diag([1.0, -1.0, -1.0, 1.0])
_HALF_PIXEL = np.array([[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]])


def _matrices(name: str, value: ArrayLike) -> NDArray[np.float64]:
    given = arguments.numbers_of(name, value)
    return arguments.array(name, given[None] if given.ndim == 2 else given, ("N", 4, 4))


class Cameras:
    """N cameras. Each looks along its own -Z axis, with +X to the right and +Y up, as in OpenGL, glTF and NeRF.

    Give at most one of `fov`, `intrinsics` and `orthographic_height`. Each of the arguments after the first can be one
    value for all the cameras, or one for each.

    Args:
        camera_to_world: N×4×4 matrices, or a single one, with the position in the last column.
        fov: The vertical field of view, in degrees. The default is 40.
        intrinsics: The 3×3 matrix [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], in pixels. The picture's top left corner is at
            (0, 0), so the centre of the first pixel is at (0.5, 0.5).
        orthographic_height: The height of an orthographic view, in the scene's units.
        near_distance: The camera sees nothing that is nearer than this, along its axis.
        aperture: The radius of the lens, for depth of field.
        focus: The distance that is sharp.
    """

    __module__ = "rayscope"

    def __init__(
        self,
        camera_to_world: ArrayLike,
        fov: ArrayLike | None = None,
        *,
        intrinsics: ArrayLike | None = None,
        orthographic_height: ArrayLike | None = None,
        near_distance: ArrayLike = 0,
        aperture: ArrayLike = 0,
        focus: ArrayLike = 0,
    ) -> None:
        if sum(value is not None for value in (fov, intrinsics, orthographic_height)) > 1:
            raise Error("give only one of fov, intrinsics and orthographic_height")
        self._poses = _matrices("camera_to_world", camera_to_world)
        count = len(self._poses)
        self._fovs = arguments.for_each("fov", 40 if fov is None else fov, count)
        self._intrinsics = None if intrinsics is None else arguments.for_each("intrinsics", intrinsics, count, (3, 3))
        heights = 0 if orthographic_height is None else orthographic_height
        self._heights = arguments.for_each("orthographic_height", heights, count)
        self._nears = arguments.for_each("near_distance", near_distance, count)
        self._apertures = arguments.for_each("aperture", aperture, count)
        self._focuses = arguments.for_each("focus", focus, count)

        if not np.isfinite(self._poses).all():
            raise Error("camera_to_world: it has a number that is not finite")
        if not ((self._fovs > 0) & (self._fovs < 180)).all():
            raise Error("fov: it must be between 0 and 180 degrees")
        if orthographic_height is not None and not (self._heights > 0).all():
            raise Error("orthographic_height: it must be above 0")
        if self._intrinsics is not None:
            fixed = self._intrinsics.reshape(-1, 9)[:, [1, 3, 6, 7, 8]]
            if not np.allclose(fixed, [0, 0, 0, 0, 1], atol=1e-5) or not np.isfinite(self._intrinsics).all():
                raise Error("intrinsics: expected [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with finite numbers")

    @classmethod
    def look_at(
        cls, position: ArrayLike, target: ArrayLike = (0, 0, 0), up: ArrayLike = (0, 1, 0), fov: ArrayLike = 40
    ) -> Cameras:
        """Returns cameras at N×3 positions, or at one, that look at the targets."""
        positions = arguments.array("position", np.atleast_2d(arguments.numbers_of("position", position)), ("N", 3))
        back = positions - arguments.for_each("target", target, len(positions), (3,))
        right = np.cross(arguments.for_each("up", up, len(positions), (3,)), back)
        if not (np.linalg.norm(right, axis=1) > 0).all():
            raise Error("position: a camera is at its target, looks along `up`, or has a number that is not finite")
        poses = np.tile(np.eye(4), (len(positions), 1, 1))
        for column, axis in enumerate((right, np.cross(back, right), back)):
            poses[:, :3, column] = axis / np.linalg.norm(axis, axis=1, keepdims=True)
        poses[:, :3, 3] = positions
        return cls(poses, fov)

    @classmethod
    def from_opencv(cls, world_to_camera: ArrayLike, intrinsics: ArrayLike) -> Cameras:
        """Returns the cameras that have these extrinsic 4×4 and intrinsic 3×3 matrices in OpenCV's conventions."""
        extrinsics = _matrices("world_to_camera", world_to_camera)
        try:
            poses = np.linalg.inv(extrinsics) @ _OPENCV_AXES
        except np.linalg.LinAlgError:
            raise Error("world_to_camera: a matrix has no inverse") from None
        return cls(poses, intrinsics=arguments.for_each("intrinsics", intrinsics, len(poses), (3, 3)) + _HALF_PIXEL)

    @property
    def camera_to_world(self) -> NDArray[np.float64]:
        """A copy of the N×4×4 matrices."""
        return self._poses.copy()

    def intrinsics(self, size: tuple[int, int]) -> NDArray[np.float64]:
        """Returns the N×3×3 intrinsic matrices for pictures of this width and height."""
        if self._heights.any():
            raise Error("an orthographic camera has no intrinsic matrix")
        if self._intrinsics is not None:
            return self._intrinsics.copy()
        width, height = arguments.size("size", size)
        matrices = np.tile([[0, 0, width / 2], [0, 0, height / 2], [0, 0, 1]], (len(self), 1, 1))
        matrices[:, 0, 0] = matrices[:, 1, 1] = height / 2 / np.tan(np.radians(self._fovs) / 2)
        return matrices

    def save(self, file: PathLike, size: tuple[int, int], pictures: Sequence[PathLike] = ()) -> None:
        """Writes the cameras as a NeRF transforms.json. `pictures` may name the file of each camera."""
        call(
            "write_views",
            path=arguments.path("file", file),
            cameras=self._packed(),
            size=arguments.size("size", size),
            pictures=[{"path": arguments.path("pictures", picture)} for picture in pictures],
        )

    def __len__(self) -> int:
        return len(self._poses)

    def __getitem__(self, index: int | slice | Sequence[int] | NDArray[Any]) -> Cameras:
        """Returns some of the cameras, chosen as from a NumPy array."""
        chosen = np.atleast_1d(np.arange(len(self))[index])
        part = Cameras(self._poses[chosen], self._fovs[chosen], near_distance=self._nears[chosen])
        part._heights = self._heights[chosen]
        part._apertures, part._focuses = self._apertures[chosen], self._focuses[chosen]
        part._intrinsics = None if self._intrinsics is None else self._intrinsics[chosen]
        return part

    def __repr__(self) -> str:
        return f"<rayscope.Cameras: {len(self)}>"

    @classmethod
    def _unpacked(cls, described: list[list[Any]]) -> Cameras:
        poses, fovs, heights, nears, apertures, focuses = (np.array([row[i] for row in described]) for i in range(6))
        cameras = cls(poses.reshape(-1, 4, 4), fovs, near_distance=nears, aperture=apertures, focus=focuses)
        cameras._heights = heights
        return cameras

    def _packed(self) -> dict[str, object]:
        lenses = None if self._intrinsics is None else self._intrinsics.reshape(-1, 9).take([0, 4, 2, 5], axis=1)
        return {
            "camera_to_world": self._poses,
            "fov": self._fovs,
            "intrinsics": lenses,
            "orthographic_height": self._heights,
            "near_distance": self._nears,
            "aperture": self._apertures,
            "focus": self._focuses,
        }
