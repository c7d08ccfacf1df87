#pragma once

#include "core/error.hpp"
#include "scene/scene.hpp"

namespace rayscope::import {

/// Adds a part to the one mesh of a file that has no hierarchy.
inline void add_to_single_mesh(Scene& scene, Geometry geometry, Material material) {
    if (geometry.triangles.empty()) return;
    scene.meshes.resize(1);
    scene.instances.resize(1);
    scene.meshes[0].parts.push_back(
        {static_cast<uint32_t>(scene.geometries.size()), static_cast<uint32_t>(scene.materials.size())});
    scene.geometries.push_back(std::move(geometry));
    scene.materials.push_back(std::move(material));
}

/// Scanners write the same colours both ways, and their product would be too dark.
inline void prefer_maps_to_vertex_colors(Scene& scene) {
    for (const auto [geometry, material] : scene.meshes[0].parts) {
        if (scene.materials[material].texture(TextureSlot::base_color)) scene.geometries[geometry].colors.clear();
    }
}

inline void require_faces(const Scene& scene) {
    if (scene.instances.empty()) throw Error("the file has no faces, and points and lines cannot be rendered");
}

}  // namespace rayscope::import
