"""Turns MuJoCo's geoms into triangles, each in its geom's own frame."""

from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# A round shape is within 0.1% of its radius with this many sides.
_SIDES = 96


@dataclass
class Shape:
    vertices: Array
    faces: Array
    normals: Array | None = None
    uvs: Array | None = None


def _grid_faces(rows: int, columns: int) -> Array:
    """The front is where the columns run to the right and the rows run up."""
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1, 1)
    return np.reshape(corners + [[0, 1, columns + 1], [0, columns + 1, columns]], (-1, 3))


def _lathe(profile: Array) -> Shape:
    """Revolves about Z. Each row has a radius and a height, and the same two parts of the normal there."""
    angles = np.arange(_SIDES + 1) % _SIDES * (2 * np.pi / _SIDES)

    def revolved(radii: Array, heights: Array) -> Array:
        x, y = np.outer(radii, np.cos(angles)), np.outer(radii, np.sin(angles))
        return np.asarray(np.stack([x, y, np.broadcast_to(heights[:, None], x.shape)], -1).reshape(-1, 3))

    faces = _grid_faces(len(profile), _SIDES + 1)
    return Shape(revolved(profile[:, 0], profile[:, 1]), faces, revolved(profile[:, 2], profile[:, 3]))


def _capsule(radius: float, half_length: float) -> Shape:
    angles = np.linspace(0, np.pi / 2, _SIDES // 4 + 1)
    out, up = np.sin(angles[::-1]), np.sin(angles)
    top = np.stack([radius * out, radius * up + half_length, out, up], -1)
    return _lathe(np.concatenate([top[::-1] * [1, -1, 1, -1], top]))


def _cylinder(radius: float, half_length: float) -> Shape:
    top = np.array([[radius, half_length, 1, 0], [radius, half_length, 0, 1], [0, half_length, 0, 1]])
    return _lathe(np.concatenate([top[::-1] * [1, -1, 1, -1], top]))


def _box(half_size: Array) -> Shape:
    corners = np.array([[x, y, z] for z in (-1, 1) for y in (-1, 1) for x in (-1, 1)]) * half_size
    quads = np.array([[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]])
    return Shape(corners, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


def _sheet(half_x: float, half_y: float, heights: Array) -> Shape:
    rows, columns = heights.shape
    x, y = np.meshgrid(np.linspace(-half_x, half_x, columns), np.linspace(-half_y, half_y, rows))
    return Shape(np.stack([x, y, heights], -1).reshape(-1, 3), _grid_faces(rows, columns))


def _height_field(model: Any, index: int) -> Shape:
    """The surface stands on a base, whose sides and bottom are a ring of further vertices and two triangles."""
    rows, columns, first = model.hfield_nrow[index], model.hfield_ncol[index], model.hfield_adr[index]
    half_x, half_y, top, base = model.hfield_size[index]
    heights = top * model.hfield_data[first : first + rows * columns].reshape(rows, columns)
    grid = np.pad(_sheet(half_x, half_y, heights).vertices.reshape(rows, columns, 3), ((1, 1), (1, 1), (0, 0)), "edge")
    grid[[0, -1], :, 2] = grid[:, [0, -1], 2] = -base
    a, b, c, d = np.arange(grid.size // 3).reshape(grid.shape[:2])[[0, 0, -1, -1], [0, -1, -1, 0]]
    return Shape(grid.reshape(-1, 3), np.concatenate([_grid_faces(rows + 2, columns + 2), [[a, c, b], [a, d, c]]]))


def _mesh(model: Any, index: int) -> Shape:
    """MuJoCo indexes positions, normals and texture coordinates separately, so each combination becomes a vertex."""
    faces = slice(model.mesh_faceadr[index], model.mesh_faceadr[index] + model.mesh_facenum[index])
    indices = [model.mesh_face[faces], model.mesh_facenormal[faces], model.mesh_facetexcoord[faces]]
    corners, triangles = np.unique(np.stack(indices, -1).reshape(-1, 3), axis=0, return_inverse=True)
    first_uv = model.mesh_texcoordadr[index]
    return Shape(
        model.mesh_vert[model.mesh_vertadr[index] + corners[:, 0]],
        triangles.reshape(-1, 3),
        model.mesh_normal[model.mesh_normaladr[index] + corners[:, 1]],
        model.mesh_texcoord[first_uv + corners[:, 2]] if first_uv >= 0 else None,
    )


def shape_of(model: Any, geom: int) -> Shape:
    kind, size, types = model.geom_type[geom], model.geom_size[geom], mujoco.mjtGeom
    if kind == types.mjGEOM_PLANE:
        # A size of 0 stands for an endless plane.
        half_x, half_y = np.where(size[:2] > 0, size[:2], model.stat.extent * model.vis.map.zfar)
        return _sheet(half_x, half_y, np.zeros((2, 2)))
    if kind == types.mjGEOM_HFIELD:
        return _height_field(model, model.geom_dataid[geom])
    if kind == types.mjGEOM_SPHERE:
        return _capsule(size[0], 0)
    if kind == types.mjGEOM_CAPSULE:
        return _capsule(size[0], size[1])
    if kind == types.mjGEOM_ELLIPSOID:
        ball = _capsule(1, 0)
        return Shape(ball.vertices * size, ball.faces, ball.vertices / size)
    if kind == types.mjGEOM_CYLINDER:
        return _cylinder(size[0], size[1])
    if kind == types.mjGEOM_BOX:
        return _box(size)
    return _mesh(model, model.geom_dataid[geom])
