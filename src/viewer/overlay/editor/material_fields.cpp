#include <fmt/core.h>

#include <set>

#include "viewer/overlay/editor/editor.hpp"
#include "viewer/overlay/editor/fields.hpp"

namespace rayscope::viewer {
namespace {

/// The colours of the metals are their measured reflectances at normal incidence. A subsurface radius is in
/// hundredths of the size of the scene, whose units are unknown.
const std::vector<Material>& presets() {
    static const std::vector<Material> all = [] {
        const auto metal = [](const char* name, vec3 color, float roughness) {
            return Material{name, color, 1, roughness};
        };
        const auto glass = [](const char* name, float roughness) {
            return Material{
                .name = name, .base_color = vec3(1), .roughness = roughness, .transmission = 1, .solid = true};
        };
        const auto translucent = [](const char* name, vec3 color, float roughness, vec3 radius) {
            return Material{.name = name,
                            .base_color = color,
                            .roughness = roughness,
                            .subsurface = 1,
                            .subsurface_radius = radius};
        };
        return std::vector<Material>{
            {.name = "matte paint", .roughness = 0.8f},
            {.name = "glossy plastic", .base_color = {0.6f, 0.03f, 0.03f}, .roughness = 0.15f},
            {.name = "porcelain", .base_color = vec3(0.85f), .roughness = 0.05f},
            {.name = "rubber", .base_color = vec3(0.025f), .roughness = 0.65f},
            {.name = "car paint",
             .base_color = {0.02f, 0.1f, 0.45f},
             .metallic = 0.7f,
             .roughness = 0.4f,
             .clearcoat = 1},
            {.name = "velvet",
             .base_color = {0.15f, 0.01f, 0.03f},
             .roughness = 1,
             .sheen_color = {0.9f, 0.3f, 0.35f},
             .sheen_roughness = 0.45f},
            metal("chrome", {0.55f, 0.56f, 0.55f}, 0.03f),
            metal("aluminium", {0.91f, 0.92f, 0.92f}, 0.35f),
            metal("gold", {1, 0.77f, 0.34f}, 0.18f),
            metal("copper", {0.95f, 0.64f, 0.54f}, 0.25f),
            glass("clear glass", 0),
            glass("frosted glass", 0.3f),
            {.name = "diamond",
             .base_color = vec3(1),
             .roughness = 0,
             .ior = 2.42f,
             .transmission = 1,
             .solid = true,
             .dispersion = 0.36f},
            {.name = "anodised metal",
             .base_color = vec3(0.55f),
             .metallic = 1,
             .roughness = 0.2f,
             .iridescence = 1,
             .iridescence_ior = 2},
            {.name = "paper", .roughness = 0.8f, .diffuse_transmission = 0.4f},
            translucent("skin", {0.72f, 0.44f, 0.33f}, 0.45f, {1, 0.35f, 0.2f}),
            translucent("wax", {0.9f, 0.8f, 0.55f}, 0.3f, {2, 1.5f, 0.8f}),
            translucent("marble", {0.83f, 0.8f, 0.76f}, 0.1f, {1, 0.85f, 0.7f}),
            translucent("milk", {0.92f, 0.9f, 0.82f}, 0.08f, {0.8f, 0.65f, 0.5f}),
        };
    }();
    return all;
}

/// A preset keeps the surface's relief and its holes, and takes the other textures away.
void choose_preset(Workspace& workspace, uint32_t index) {
    std::vector<std::string_view> names{"choose…"};
    for (const Material& preset : presets()) names.emplace_back(preset.name);
    size_t chosen = 0;
    if (!choose(labelled("Preset"), names, chosen) || chosen == 0) return;
    const Material& own = workspace.document()->scene().materials[index];
    Material next = presets()[chosen - 1];
    next.subsurface_radius =
        next.subsurface > 0 ? 0.01f * size_of(*workspace.document()) * next.subsurface_radius : own.subsurface_radius;
    std::tie(next.density_grid, next.emission_grid, next.blend_with, next.animator, next.bump_height) =
        std::tie(own.density_grid, own.emission_grid, own.blend_with, own.animator, own.bump_height);
    if (next.blend_with) next.blend = 0;
    std::tie(next.name, next.double_sided, next.is_from_gltf, next.hidden_from_camera) =
        std::tie(own.name, own.double_sided, own.is_from_gltf, own.hidden_from_camera);
    std::tie(next.alpha_mode, next.opacity, next.alpha_cutoff, next.normal_scale) =
        std::tie(own.alpha_mode, own.opacity, own.alpha_cutoff, own.normal_scale);
    for (const TextureSlot slot : {TextureSlot::normal, TextureSlot::bump, TextureSlot::opacity})
        next.texture(slot) = own.texture(slot);
    if (next.textures == own.textures) return workspace.document()->set_material(index, next);
    workspace.restructure("the material", [=](Restructuring& scene) { scene.replace_material(index, next); });
}

void choose_material(const Scene& scene, std::span<const uint32_t> instances, Selection& selection) {
    std::set<uint32_t> used;
    for (const uint32_t instance : instances) {
        for (const Part& part : scene.meshes[scene.instances[instance].mesh].parts) used.insert(part.material);
    }
    if (!used.contains(selection.material)) selection.material = *used.begin();
    const std::vector materials(used.begin(), used.end());
    std::vector<std::string> names;
    names.reserve(materials.size());
    for (const uint32_t i : materials) {
        names.push_back(scene.materials[i].name.empty() ? fmt::format("material {}", i) : scene.materials[i].name);
    }
    size_t index = std::ranges::find(materials, selection.material) - materials.begin();
    if (choose(labelled("Material"), std::vector<std::string_view>(names.begin(), names.end()), index)) {
        selection.material = materials[index];
    }
    tooltip("An edit changes every object with this material. Textures multiply its values.");
}

void show_textures(const CommandTarget& target) {
    using enum TextureSlot;
    constexpr std::pair<TextureSlot, const char*> slots[] = {
        {base_color, "Colour map"}, {roughness, "Roughness map"}, {metallic, "Metallic map"}, {normal, "Normal map"},
        {emission, "Emission map"}, {opacity, "Opacity map"},     {bump, "Bump map"}};
    const uint32_t index = target.state.selection.material;
    for (const auto& [slot, label] : slots) {
        const bool is_set = target.workspace.document()->scene().materials[index].texture(slot).has_value();
        ImGui::PushID(labelled(label).c_str());
        if (button(is_set ? "Replace…" : "Choose…")) target.requests.choose_texture = slot;
        ImGui::SameLine();
        if (button("Remove", is_set))
            target.workspace.restructure("the texture", [index, removed = slot](Restructuring& next) {
                next.set_texture(index, removed, std::nullopt);
            });
        ImGui::PopID();
    }
}

void edit_glass(Material& material, float step) {
    edit_number("Transmission", material.transmission, 0, 1);
    edit_number("Index", material.ior, 1, 3);
    edit_number("Translucency", material.diffuse_transmission, 0, 1);
    tooltip("The share of the diffuse light that goes through, as with paper or a leaf.");
    if (material.diffuse_transmission > 0) edit_color("   colour##translucency", material.diffuse_transmission_color);
    edit_flag("Solid", material.solid);
    if (!material.solid) return;
    edit_number("Dispersion", material.dispersion, 0, 5);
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
    edit_number("Iridescence", material.iridescence, 0, 1);
    if (material.iridescence > 0) {
        edit_number("   thickness", material.iridescence_max_thickness, 0, 1500, "%.0f nm");
        edit_number("   index", material.iridescence_ior, 1, 3);
    }
    if (material.texture(TextureSlot::bump)) edit_amount("Bump height", material.bump_height, 1e-4f, max_coordinate);
    if (material.blend_with) edit_number("Blend", material.blend, 0, 1);
    // Tangents are computed only while a scene loads, so a mesh that has none cannot use the remaining fields.
    if (!has_tangents) return;
    edit_number("Relief", material.normal_scale, 0, 4);
    edit_number("Anisotropy", material.anisotropy, 0, 1);
    edit_angle("   rotation", material.anisotropy_rotation, -180, 180);
}

void edit_interior(Material& material, float size) {
    if (!material.volume) edit_number("Subsurface", material.subsurface, 0, 1);
    if (material.subsurface > 0 &&
        edit_colored_amount("   reach", "   radius", material.subsurface_radius, 1e-3f * size, max_coordinate))
        material.subsurface_radius = glm::max(material.subsurface_radius, 1e-12f);
    edit_flag("Only a volume", material.volume);
    tooltip("The surface is invisible, and only holds the medium.");
    if (!material.volume && !material.bounds_solid()) return;
    edit_medium(material.scattering, material.absorption, material.asymmetry, size);
    if (material.has_grids())
        edit_colored_amount("Glow", "   strength", material.volume_emission, 1 / size, max_coefficient);
}

void edit_models(Material& material) {
    for (const auto& [label, index] :
         {std::pair("Metal's index", &material.metal_ior), {"   extinction", &material.metal_extinction}}) {
        if (edit_vector(label, *index, 0.01f)) *index = glm::clamp(*index, 0.0f, 1000.0f);
    }
    edit_flag("Beckmann", material.beckmann);
    edit_flag("Single scattering", material.single_scattering);
    edit_flag("Exact Fresnel", material.exact_fresnel);
    edit_flag("Varnished", material.varnished);
}

void edit_coverage(Material& material) {
    choose_enum("Alpha", material.alpha_mode);
    if (material.alpha_mode != AlphaMode::opaque) edit_number("Opacity", material.opacity, 0, 1);
    if (material.alpha_mode == AlphaMode::mask) edit_number("Cut-off", material.alpha_cutoff, 0, 1);
    edit_flag("Double-sided", material.double_sided);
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

void show_material(const CommandTarget& target, std::span<const uint32_t> instances) {
    Document& document = *target.workspace.document();
    const Scene& scene = document.scene();
    choose_material(scene, instances, target.state.selection);
    const uint32_t index = target.state.selection.material;
    if (Material volume = scene.materials[index]; volume.volume) {
        edit_interior(volume, size_of(document));
        if (volume != scene.materials[index]) document.set_material(index, volume);
        return;
    }
    choose_preset(target.workspace, index);
    Material material = scene.materials[index];
    edit_color("Base colour", material.base_color);
    edit_number("Metallic", material.metallic, 0, 1);
    edit_number("Roughness", material.roughness, 0, 1);
    edit_radiance("Emission", material.emission);
    edit_flag("Shadow catcher", material.shadow_catcher);
    tooltip("The camera sees the background there, with only the shadows and the reflections.");
    if (material.shadow_catcher) edit_number("   reflections", material.specular, 0, 1);
    if (begin_section("Textures")) show_textures(target);
    if (begin_section("Glass")) edit_glass(material, drag_step(document));
    if (begin_section("Below the surface")) edit_interior(material, size_of(document));
    if (begin_section("Layers")) edit_layers(material, all_users_have_tangents(scene, index));
    if (begin_section("Alpha and sides")) edit_coverage(material);
    if (begin_section("Other renderers' models")) edit_models(material);
    if (material != scene.materials[index]) document.set_material(index, material);
}

}  // namespace rayscope::viewer
