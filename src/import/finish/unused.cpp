#include "import/finish/finish.hpp"

namespace rayscope::import {
namespace {

constexpr uint32_t dropped_index = UINT32_MAX;

/// Keeps the items, in their order, whose indices `for_each_reference` visits, and renumbers those indices. Returns
/// each item's new index.
template <class Item, class Visitor>
std::vector<uint32_t> keep_referenced(std::vector<Item>& items, Visitor for_each_reference) {
    std::vector<bool> used(items.size());
    for_each_reference([&](uint32_t& index) { used[index] = true; });
    std::vector<Item> kept;
    std::vector<uint32_t> new_indices(items.size());
    for (size_t i = 0; i < items.size(); ++i) {
        new_indices[i] = used[i] ? kept.size() : dropped_index;
        if (used[i]) kept.push_back(std::move(items[i]));
    }
    items = std::move(kept);
    for_each_reference([&](uint32_t& index) { index = new_indices[index]; });
    return new_indices;
}

}  // namespace

void drop_unused(Scene& scene) {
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
    const std::vector<uint32_t> geometries = keep_referenced(scene.geometries, in_parts(&Part::geometry));
    std::vector<Deformation>& deformations = scene.animation.deformations;
    for (Deformation& deformation : deformations) deformation.geometry = geometries[deformation.geometry];
    std::erase_if(deformations, [](const Deformation& deformation) { return deformation.geometry == dropped_index; });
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
