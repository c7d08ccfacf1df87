#pragma once

#include "render/pack/environment.hpp"
#include "render/pack/geometry.hpp"
#include "render/pack/light_tree.hpp"

namespace rayscope {

struct PackedLights {
    gpu::Lighting lighting{};
    LightTree tree;
    std::vector<gpu::PointLight> point_lights;
    std::vector<gpu::DistantLight> distant_lights;
};

/// It does not read the map's pixels or intervals.
PackedLights pack_lights(const Scene& scene, const PackedGeometry& geometry, const PackedMap& map);

}  // namespace rayscope
