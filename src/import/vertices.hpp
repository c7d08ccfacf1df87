#pragma once

#include "scene/scene.hpp"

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

/// The triangles (0, 1, 2), (3, 4, 5) and so on.
std::vector<uvec3> separate_triangles(size_t count);

/// Gives each corner a vertex of its own, in the order of the triangles.
void unweld(Geometry& geometry);

/// Joins the vertices that are equal in every attribute, and drops those that no triangle uses.
void weld(Geometry& geometry);

/// As `weld`, with one more attribute.
void weld_tagged(Geometry& geometry, std::vector<uint32_t>& tags);

/// The vertex at each corner, in the order of the triangles.
std::vector<uint32_t> corners_of(const Geometry& geometry);

}  // namespace rayscope::import
