#include <fmt/core.h>

#include "viewer/overlay/editor/fields.hpp"
#include "viewer/overlay/editor/tabs.hpp"

namespace rayscope::viewer {
namespace {

void choose_material(const Scene& scene, Selection& selection) {
    std::vector<uint32_t> materials;
    for (const Part& part : scene.meshes[scene.instances[selection.instance].mesh].parts) {
        materials.push_back(part.material);
    }
    std::ranges::sort(materials);
    materials.erase(std::unique(materials.begin(), materials.end()), materials.end());
    std::vector<std::string> names;
    names.reserve(materials.size());
    for (const uint32_t i : materials) {
        names.push_back(scene.materials[i].name.empty() ? fmt::format("material {}", i) : scene.materials[i].name);
    }
    size_t index = std::ranges::find(materials, selection.material) - materials.begin();
    if (choose(labelled("Material"), std::vector<std::string_view>(names.begin(), names.end()), index)) {
        selection.material = materials[index];
    }
    tooltip("An edit changes all that has this material. Textures multiply its values.");
}

void edit_flag(std::string_view label, bool& flag) {
    ImGui::Checkbox(labelled(label).c_str(), &flag);
}

void edit_glass(Material& material, float step) {
    edit_number("Transmission", material.transmission, 0, 1);
    edit_number("Index", material.ior, 1, 3);
    edit_flag("Solid", material.solid);
    if (!material.solid) return;
    edit_color("Tint", material.attenuation_color);
    if (edit_amount("   at a depth of", material.attenuation_distance, step, max_coordinate)) {
        material.attenuation_distance = std::max(material.attenuation_distance, 1e-12f);
    }
}

void edit_layers(Material& material, bool has_tangents) {
    edit_number("Specular", material.specular, 0, 1);
    edit_color("   colour", material.specular_color);
    edit_number("Clearcoat", material.clearcoat, 0, 1);
    edit_number("   roughness##coat", material.clearcoat_roughness, 0, 1);
    edit_color("Sheen", material.sheen_color);
    edit_number("   roughness##sheen", material.sheen_roughness, 0, 1);
    // Meshes get their tangents as they load.
    if (!has_tangents) return;
    edit_number("Normal map", material.normal_scale, 0, 4);
    edit_number("Anisotropy", material.anisotropy, 0, 1);
    edit_angle("   rotation", material.anisotropy_rotation, -180, 180);
}

void edit_coverage(Material& material) {
    choose_enum("Alpha", material.alpha_mode);
    if (material.alpha_mode != AlphaMode::opaque) edit_number("Opacity", material.opacity, 0, 1);
    if (material.alpha_mode == AlphaMode::mask) edit_number("Cut-off", material.alpha_cutoff, 0, 1);
    edit_flag("Emits both ways", material.double_sided);
    edit_flag("Unlit", material.unlit);
}

bool all_users_have_tangents(const Scene& scene, uint32_t material) {
    return std::ranges::all_of(scene.meshes, [&](const Mesh& mesh) {
        return std::ranges::all_of(mesh.parts, [&](const Part& part) {
            return part.material != material || !scene.geometries[part.geometry].tangents.empty();
        });
    });
}

}  // namespace

void show_material(Document& document, Selection& selection) {
    const Scene& scene = document.scene();
    choose_material(scene, selection);
    Material material = scene.materials[selection.material];
    edit_color("Base colour", material.base_color);
    edit_number("Metallic", material.metallic, 0, 1);
    edit_number("Roughness", material.roughness, 0, 1);
    edit_radiance("Emission", material.emission);
    if (ImGui::CollapsingHeader("Glass")) edit_glass(material, step_in(document));
    if (ImGui::CollapsingHeader("Layers")) edit_layers(material, all_users_have_tangents(scene, selection.material));
    if (ImGui::CollapsingHeader("Alpha and emission")) edit_coverage(material);
    if (material != scene.materials[selection.material]) document.set_material(selection.material, material);
}

}  // namespace rayscope::viewer
