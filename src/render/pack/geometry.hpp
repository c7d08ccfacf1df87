#pragma once

#include <vector>

#include "accel/pairing.hpp"
#include "render/pack/arrangement.hpp"
#include "shared/surface.h"

namespace rayscope {

/// Where a piece goes in the arrays.
struct PieceStart {
    size_t pair = 0;
    size_t vertex = 0;
};

struct PackedGeometry {
    LargeVector<gpu::TrianglePair> pairs;
    LargeVector<gpu::Triangle> triangles;  ///< by slot
    LargeVector<uint32_t> sources;         ///< by slot: 4 * the triangle's number + the corner that it starts at
    LargeVector<gpu::Vertex> vertices;
    std::vector<gpu::VertexExtra> vertex_extras;  ///< empty unless asked for
    std::vector<std::vector<uint32_t>> groups;    ///< for BvhInput
    uint32_t emitting_slots = 0;
    std::vector<std::vector<Pairing>> pairings;  ///< by geometry
    std::vector<PieceStart> starts;              ///< by piece, and then the end
};

PackedGeometry pack_geometry(const Scene& scene, const Arrangement& arrangement, const Movers& movers,
                             bool with_extras);

/// Fills the places of the piece `index`, from its transform and its geometry as they are now.
void pack_piece(const Scene& scene, const Arrangement& arrangement, size_t index, PackedGeometry& packed);

}  // namespace rayscope
