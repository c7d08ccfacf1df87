#pragma once

#include <vector>

#include "render/pack/arrangement.hpp"
#include "shared/surface.h"

namespace rayscope {

struct PackedGeometry {
    LargeVector<gpu::TrianglePair> pairs;
    LargeVector<gpu::Triangle> triangles;  ///< by slot
    LargeVector<uint32_t> sources;         ///< by slot: 4 * the triangle's number + the corner that it starts at
    LargeVector<gpu::Vertex> vertices;
    std::vector<gpu::VertexExtra> vertex_extras;  ///< empty unless asked for
    std::vector<std::vector<uint32_t>> groups;    ///< for BvhInput
    uint32_t emitting_slots = 0;
};

PackedGeometry pack_geometry(const Scene& scene, const Arrangement& arrangement, bool with_extras);

}  // namespace rayscope
