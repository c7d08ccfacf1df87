#pragma once

#include <optional>
#include <vector>

#include "render/pack/geometry.hpp"
#include "scene/scene.hpp"

/// Packs everything that gives light: the environment, emitting triangles and the scene's lights.
namespace rayscope {

/// Describes the environment's map before it is scaled and rotated. An environment of a single colour has no map.
struct EnvironmentLayout {
    ivec2 size{0};
    ivec2 cells{0};  ///< the size of the grid by which it is sampled
    float mean_radiance = 0;
    vec3 mean_direction{0};    ///< the mean of the radiance times the direction that it comes from
    std::optional<Light> sun;  ///< of a sky
    std::optional<Studio> studio;
};

/// Fills `environment_map` and `environment_cells`.
EnvironmentLayout pack_environment(const Environment& environment, SceneArrays& arrays);

/// The result of the sky model.
struct Daylight {
    FloatImage map;  ///< without the sun's disc
    Light sun;
};

Daylight daylight_of(const Sky& sky);

/// What the light BVH knows of one light, or of one instance of shared emitters.
struct LightBounds {
    Box box;
    vec3 axis{0};         ///< the unit direction in which it shines, or 0 if it shines in all directions
    float intensity = 0;  ///< along the axis; always positive
    uint32_t child = 0;   ///< these two are as in its LightNode
    uint32_t instance = 0;
    uint32_t rank_index = NONE;  ///< the entry of `light_ranks` that gets its rank, if rays can hit it
};

/// The packed triangles that emit any light. Each list has an entry for each group of the layout, in that group's
/// space.
struct Emitters {
    std::vector<std::vector<LightBounds>> groups;
    std::vector<Box> boxes;
    uint32_t triangles = 0;  ///< as from GeometryLayout::emitting_triangles
};

/// Reads the host's triangles and vertices.
Emitters find_emitters(const Scene& scene, const GeometryLayout& layout, const SceneArrays& arrays);

/// A box in world space around all the emitting triangles, with a margin for rounding.
Box box_of_emitters(const Emitters& emitters, std::span<const Placement> placements);

/// Fills `light_nodes`, `light_ranks` and `light_clusters`. The point lights must have been added to group 0.
void build_light_trees(Emitters emitters, std::span<const Placement> placements, SceneArrays& arrays);

/// Fills the light BVH, the point and distant lights, `lighting` and `light`. Of the environment's source, it reads
/// only a colour.
void pack_lights(Emitters emitters, std::span<const Placement> placements, std::span<const Light> lights,
                 const Environment& environment, const EnvironmentLayout& map, SceneArrays& arrays);

inline void pack_lights(const Scene& scene, const GeometryLayout& layout, const EnvironmentLayout& map,
                        SceneArrays& arrays) {
    pack_lights(find_emitters(scene, layout, arrays), layout.placements, scene.lights, scene.environment, map, arrays);
}

}  // namespace rayscope
