#pragma once

#include <span>
#include <vector>

#include "core/math.hpp"
#include "scene/scene.hpp"

/// Operations on geometry that the readers share: welding vertices, triangulating polygons and generating tangents.
namespace rayscope::import {

/// Calls `visit` with each of the geometry's vertex arrays.
template <class AnyGeometry, class Visitor>
void for_each_attribute(AnyGeometry& geometry, Visitor visit) {
    visit(geometry.positions);
    visit(geometry.normals);
    visit(geometry.tangents);
    visit(geometry.uvs[0]);
    visit(geometry.uvs[1]);
    visit(geometry.colors);
}

/// Returns the triangles (0, 1, 2), (3, 4, 5) and so on.
std::vector<uvec3> separate_triangles(size_t count);

/// Joins geometries that have the same attributes.
Geometry concatenated(std::vector<Geometry> pieces);

/// Gives each corner a vertex of its own, in the order of the triangles.
void unweld(Geometry& geometry);

/// Merges the vertices that are equal in every attribute, and drops those that no triangle uses.
void weld(Geometry& geometry);

/// Like `weld`, but treats `tags` as one more attribute of the vertices.
void weld_tagged(Geometry& geometry, std::vector<uint32_t>& tags);

/// Returns the vertex index of each corner, in the order of the triangles.
std::vector<uint32_t> corners_of(const Geometry& geometry);

/// Sets `triangles` to a triangulation of the polygon, as indices into `corners`, with the polygon's winding. There are
/// always two triangles fewer than corners. The polygon may be concave, and need not be exactly flat.
void triangulate(std::span<const vec3> corners, std::vector<uvec3>& triangles);

/// Returns the polygon's normal according to its winding, with a length of twice the polygon's area.
glm::dvec3 area_vector(std::span<const vec3> corners);

/// Generates tangents along the U direction of `uv_set`, by the conventions of MikkTSpace (Mikkelsen 2008, "Simulation
/// of wrinkled surfaces revisited"). A vertex is split if its triangles need different tangents.
void generate_tangents(Geometry& geometry, int uv_set);

/// Does the same for a geometry that deforms, and gives the tangents to its rig too.
void generate_tangents(Geometry& geometry, int uv_set, Deformation& deformation, const RigPose& pose);

}  // namespace rayscope::import
