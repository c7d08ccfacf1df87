#pragma once

#include <vector>

#include "scene/scene.hpp"

namespace rayscope::import {

/// An OBJ file's lists and faces, as it numbers them.
struct ObjFaces {
    static constexpr uint32_t none = UINT32_MAX;

    struct Corner {
        uint32_t position = none, uv = none, normal = none;
    };

    struct Face {
        uint32_t first_corner = 0, corner_count = 0;
        uint32_t material = 0;
        uint32_t smoothing_group = 0;  ///< 0 is flat
    };

    std::vector<vec3> positions, normals;
    std::vector<vec2> uvs;
    std::vector<vec4> colors;  ///< empty, or one for each position
    std::vector<Corner> corners;
    std::vector<Face> faces;
};

/// One geometry for each material. Corners without a normal share one with their smoothing group.
std::vector<Geometry> build_geometries(ObjFaces obj, size_t material_count);

}  // namespace rayscope::import
