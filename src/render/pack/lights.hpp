#pragma once

#include "render/pack/geometry.hpp"
#include "render/pack/light_tree.hpp"

namespace rayscope {

struct PackedLights {
    gpu::Lighting lighting{};
    LightTree tree;
    std::vector<gpu::PointLight> point_lights;
    std::vector<gpu::DistantLight> distant_lights;
    std::vector<vec4> environment_map;
    std::vector<gpu::Interval> environment_cells;
};

PackedLights pack_lights(const Scene& scene, const PackedGeometry& geometry);

}  // namespace rayscope
