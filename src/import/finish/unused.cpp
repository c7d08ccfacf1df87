#include "import/finish/finish.hpp"

namespace rayscope::import {
namespace {

/// Keeps the items, in their order, whose indices `for_each_reference` visits, and renumbers those indices.
template <class Item, class Visitor>
void keep_referenced(std::vector<Item>& items, Visitor for_each_reference) {
    std::vector<bool> used(items.size());
    for_each_reference([&](uint32_t& index) { used[index] = true; });
    std::vector<Item> kept;
    std::vector<uint32_t> new_indices(items.size());
    for (size_t i = 0; i < items.size(); ++i) {
        new_indices[i] = kept.size();
        if (used[i]) kept.push_back(std::move(items[i]));
    }
    items = std::move(kept);
    for_each_reference([&](uint32_t& index) { index = new_indices[index]; });
}

}  // namespace

void drop_unused(Scene& scene) {
    for (Mesh& mesh : scene.meshes) {
        std::erase_if(mesh.parts, [&](const Part& part) { return scene.geometries[part.geometry].triangles.empty(); });
    }
    std::erase_if(scene.instances, [&](const Instance& instance) { return scene.meshes[instance.mesh].parts.empty(); });

    keep_referenced(scene.meshes, [&](auto visit) {
        for (Instance& instance : scene.instances) visit(instance.mesh);
    });
    const auto in_parts = [&](uint32_t Part::*index) {
        return [&scene, index](auto visit) {
            for (Mesh& mesh : scene.meshes) {
                for (Part& part : mesh.parts) visit(part.*index);
            }
        };
    };
    keep_referenced(scene.geometries, in_parts(&Part::geometry));
    keep_referenced(scene.materials, in_parts(&Part::material));
    keep_referenced(scene.images, [&](auto visit) {
        for (Material& material : scene.materials) {
            for (auto& texture : material.textures) {
                if (texture) visit(texture->image);
            }
        }
    });
}

}  // namespace rayscope::import
