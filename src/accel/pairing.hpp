#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/math.hpp"
#include "core/parallel.hpp"
#include "shared/bvh.h"

namespace rayscope {

/// The two triangles of a gpu::TrianglePair. Each is given by its corner that is not on the common edge, numbered as
/// 3 * triangle + corner. The second is NONE if the first triangle has no partner.
using Pairing = std::array<uint32_t, 2>;

/// Pairs neighbouring triangles where one box around both has no more area than their two boxes. Each triangle is in
/// exactly one pairing. Edges are matched by the positions of their ends, so neighbours need not share vertices.
std::vector<Pairing> pair_triangles(std::span<const vec3> positions, std::span<const uvec3> triangles);

/// Separates each pair whose triangles use different vertices for their common edge. In a mesh that deforms, those
/// vertices may move apart, and a pair stores the edge only once.
void separate_loose_pairs(std::span<const uvec3> triangles, std::vector<Pairing>& pairings);

/// The triangle's vertices, starting at `corner`.
uvec3 vertices_from(std::span<const uvec3> triangles, uint32_t corner);

/// The two records that a pairing has in the indexed geometry. `first_vertex` is added to their vertex indices.
std::array<gpu::Triangle, 2> paired_triangles(std::span<const uvec3> triangles, Pairing pairing, uint32_t first_vertex,
                                              uint32_t material);

/// Copies the positions of each pair of triangles into a leaf. A last leaf with no area follows, as BvhInput requires.
LargeVector<gpu::TrianglePair> make_leaves(std::span<const gpu::Triangle> triangles,
                                           std::span<const gpu::Vertex> vertices);

inline vec3 corner_of(const gpu::TrianglePair& pair, int corner) {
    return {pair.axis[0][corner], pair.axis[1][corner], pair.axis[2][corner]};
}

inline Box box_of(const gpu::TrianglePair& pair) {
    Box box;
    for (int corner = 0; corner < 4; ++corner) box.grow(corner_of(pair, corner));
    return box;
}

}  // namespace rayscope
