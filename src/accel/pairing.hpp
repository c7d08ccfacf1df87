#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/math.hpp"
#include "shared/bvh.h"

namespace rayscope {

/// The triangles of a gpu::TrianglePair, each by the corner that is off the common edge: 3 * triangle + corner.
/// The second may be NONE.
using Pairing = std::array<uint32_t, 2>;

/// Joins neighbours whose common box is smaller than their two boxes. Each triangle is in exactly one pairing.
/// Edges match by position, so meshes need not share vertices.
std::vector<Pairing> pair_triangles(std::span<const vec3> positions, std::span<const uvec3> triangles);

/// Parts the pairs whose common edge is not made of the same vertices, and so may open when those move.
void part_loose_pairs(std::span<const uvec3> triangles, std::vector<Pairing>& pairings);

/// The triangle's vertices, starting at `corner`.
uvec3 vertices_from(std::span<const uvec3> triangles, uint32_t corner);

gpu::TrianglePair make_pair(std::span<const vec3> positions, std::span<const uvec3> triangles, Pairing pairing);

inline vec3 corner_of(const gpu::TrianglePair& pair, int corner) {
    return {pair.axis[0][corner], pair.axis[1][corner], pair.axis[2][corner]};
}

inline Box box_of(const gpu::TrianglePair& pair) {
    Box box;
    for (int corner = 0; corner < 4; ++corner) box.grow(corner_of(pair, corner));
    return box;
}

}  // namespace rayscope
