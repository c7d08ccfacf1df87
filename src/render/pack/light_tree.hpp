#pragma once

#include <vector>

#include "core/math.hpp"
#include "shared/lights.h"

namespace rayscope {

struct TreeLight {
    Box box;
    vec3 axis{0};         ///< the unit direction that it shines towards, or 0 for all
    float intensity = 0;  ///< along the axis; positive
    uint32_t index = 0;
};

struct LightTree {
    std::vector<gpu::LightNode> nodes;  ///< empty without lights
    std::vector<uint32_t> ranks;        ///< by a light's index; NONE for one that is not in the tree
};

LightTree build_light_tree(std::vector<TreeLight> lights, size_t index_count);

}  // namespace rayscope
