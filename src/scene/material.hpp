#pragma once

#include <glm/mat3x2.hpp>

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "core/math.hpp"
#include "core/names.hpp"
#include "scene/animation_data.hpp"
#include "scene/media.hpp"

namespace rayscope {

enum class Wrap { repeat, clamp, mirror };

/// One use of an image. UV (0, 0) is the image's top left corner, as in glTF.
struct Texture {
    uint32_t image = 0;  ///< index into Scene::images
    int uv_set = 0;      ///< 0 or 1
    int channel = 0;     ///< the channel that a scalar slot reads: 0 is red and 3 is alpha
    Wrap wrap_u = Wrap::repeat;
    Wrap wrap_v = Wrap::repeat;
    bool nearest = false;         ///< whether magnified texels stay square instead of being interpolated
    bool mipmaps = true;          ///< if not, the full-size image is read at any distance
    glm::mat3x2 transform{1.0f};  ///< applied to (u, v, 1)

    bool operator==(const Texture&) const = default;
};

/// The material parameter that a texture multiplies. Integer textures of colours hold sRGB, and all others hold
/// linear values.
enum class TextureSlot {
    base_color,
    opacity,
    emission,
    roughness,
    metallic,
    normal,  ///< tangent space, green up
    specular,
    specular_color,
    transmission,
    clearcoat,
    clearcoat_roughness,
    clearcoat_normal,
    sheen_color,
    sheen_roughness,
    anisotropy,  ///< direction in red and green, strength in blue
    iridescence,
    iridescence_thickness,  ///< from the film's least thickness at 0 to its greatest at 1
    diffuse_transmission,
    diffuse_transmission_color,
    subsurface,
    bump,  ///< a height
    blend,
};

/// The slots' names in scene files, in the same order. Most are also the name of the field that the texture multiplies.
inline constexpr std::string_view texture_slot_names[] = {"base_color",
                                                          "opacity",
                                                          "emission",
                                                          "roughness",
                                                          "metallic",
                                                          "normal",
                                                          "specular",
                                                          "specular_color",
                                                          "transmission",
                                                          "clearcoat",
                                                          "clearcoat_roughness",
                                                          "clearcoat_normal",
                                                          "sheen_color",
                                                          "sheen_roughness",
                                                          "anisotropy",
                                                          "iridescence",
                                                          "iridescence_thickness",
                                                          "diffuse_transmission",
                                                          "diffuse_transmission_color",
                                                          "subsurface",
                                                          "bump",
                                                          "blend"};
inline constexpr size_t texture_slot_count = std::size(texture_slot_names);

inline bool holds_color(TextureSlot slot) {
    using enum TextureSlot;
    return slot == base_color || slot == emission || slot == specular_color || slot == sheen_color ||
           slot == diffuse_transmission_color;
}

inline bool holds_number(TextureSlot slot) {
    using enum TextureSlot;
    return !holds_color(slot) && slot != normal && slot != clearcoat_normal && slot != anisotropy;
}

enum class AlphaMode { opaque, mask, blend };

inline Names names_of(AlphaMode) {
    static constexpr std::string_view names[] = {"opaque", "mask", "blend"};
    return names;
}

/// A blend's second material may be a blend too, up to this many times.
inline constexpr int max_blend_depth = 8;

/// glTF's metallic-roughness model and its extensions. Colours are linear.
struct Material {
    std::string name;
    vec3 base_color{0.8f};
    float metallic = 0;
    float roughness = 0.5f;
    float normal_scale = 1;
    vec3 emission{0};             ///< radiance, with the emissive strength multiplied in
    bool double_sided = false;    ///< whether the back emits light too, and is never culled
    bool is_from_gltf = false;    ///< if so, camera rays pass the back of a single-sided material by default
    bool unlit = false;           ///< shows its base colour, and neither reflects light nor casts any
    bool shadow_catcher = false;  ///< the camera sees the background there, with the shadows and the reflections
    bool hidden_from_camera = false;
    bool is_area_light = false;

    AlphaMode alpha_mode = AlphaMode::opaque;
    float opacity = 1;
    float alpha_cutoff = 0.5f;

    float ior = 1.5f;  ///< at 0, specular_color alone sets the reflectance at normal incidence
    float specular = 1;
    vec3 specular_color{1};

    float transmission = 0;
    bool solid = false;  ///< the mesh bounds a volume that refracts and absorbs; otherwise it is a thin sheet
    vec3 attenuation_color{1};
    float attenuation_distance = infinity;  ///< in world units

    float clearcoat = 0;
    float clearcoat_roughness = 0;
    float clearcoat_normal_scale = 1;

    vec3 sheen_color{0};
    float sheen_roughness = 0;

    float anisotropy = 0;
    float anisotropy_rotation = 0;  ///< radians, from the tangent towards the bitangent

    float iridescence = 0;
    float iridescence_ior = 1.3f;
    float iridescence_min_thickness = 100;  ///< both are in nanometres
    float iridescence_max_thickness = 400;

    float dispersion = 0;  ///< 20 divided by the Abbe number

    float diffuse_transmission = 0;
    vec3 diffuse_transmission_color{1};

    float subsurface = 0;           ///< the share of the diffuse light that takes a random walk below the surface
    vec3 subsurface_radius{0.01f};  ///< the walk's mean free path, in world units

    // These coefficients are per world unit.
    bool volume = false;  ///< the surface is invisible, and only bounds the medium
    vec3 scattering{0};
    vec3 absorption{0};  ///< is added to that of attenuation_color
    float asymmetry = 0;
    vec3 volume_emission{0};

    /// A volume that has grids is not bounded by its mesh, but lies where they do in the space of each instance. The
    /// first multiplies its coefficients, and its emission too if the second is missing.
    std::shared_ptr<const Grid> density_grid, emission_grid;

    // The models that Mitsuba and pbrt have in place of glTF's.
    vec3 metal_ior{1};
    vec3 metal_extinction{0};        ///< above 0, the metal has this complex index, and the base colour only tints it
    bool beckmann = false;           ///< the distribution of the microfacets
    bool single_scattering = false;  ///< light that would scatter again between microfacets is lost
    bool exact_fresnel = false;      ///< in place of Schlick's approximation, and also for diffuse light on its way out
    bool varnished = false;          ///< reflections under the surface deepen the colour
    bool relative_ior = false;       ///< `ior` is the ratio to whatever is outside the solid, and may be below 1

    float bump_height = 0.01f;  ///< of a white texel, in world units

    std::optional<uint32_t> blend_with;  ///< the index of a material whose surface takes the share `blend`
    float blend = 0.5f;

    Animator<Material> animator;

    std::array<std::optional<Texture>, texture_slot_count> textures;

    std::optional<Texture>& texture(TextureSlot slot) { return textures[static_cast<size_t>(slot)]; }
    const std::optional<Texture>& texture(TextureSlot slot) const { return textures[static_cast<size_t>(slot)]; }

    bool operator==(const Material&) const = default;

    bool emits() const { return !unlit && !volume && max_component(emission) > 0; }

    /// An `ior` of 0 stands for an infinite index. Light leaves such a solid only in the direction in which it entered,
    /// so the material is treated as a thin sheet.
    bool bounds_solid() const { return solid && transmission + diffuse_transmission > 0 && ior > 0 && !volume; }
    bool has_grids() const { return volume && (density_grid || emission_grid); }
    bool is_boundary() const { return volume && !has_grids(); }
    bool encloses_medium() const { return bounds_solid() || is_boundary(); }
    bool is_conductor() const { return max_component(metal_extinction) > 0; }
    float min_ior() const { return relative_ior ? 0.01f : 1; }  ///< of those above 0
    bool is_opaque() const {
        return alpha_mode == AlphaMode::opaque && transmission == 0 && !hidden_from_camera && !volume &&
               !bounds_solid();
    }
    bool needs_tangents() const {
        return anisotropy > 0 || texture(TextureSlot::normal) || texture(TextureSlot::clearcoat_normal);
    }
};

// The tables below list a material's numbers, colours and flags, with their names in scene files and their valid
// ranges. Not listed are alpha_mode, blend_with, what only loading sets, and anisotropy_rotation, which may be any
// angle.

template <class Value>
struct MaterialField {
    std::string_view name;
    Value Material::*member;
    float min = 0;
    float max = 1;
};

inline constexpr MaterialField<float> material_numbers[] = {
    {"metallic", &Material::metallic},
    {"roughness", &Material::roughness},
    {"normal_scale", &Material::normal_scale, -1000, 1000},
    {"opacity", &Material::opacity},
    {"alpha_cutoff", &Material::alpha_cutoff, 0, 1000},
    {"ior", &Material::ior, 0, 1000},
    {"specular", &Material::specular},
    {"transmission", &Material::transmission},
    {"attenuation_distance", &Material::attenuation_distance, 1e-12f, infinity},
    {"clearcoat", &Material::clearcoat},
    {"clearcoat_roughness", &Material::clearcoat_roughness},
    {"clearcoat_normal_scale", &Material::clearcoat_normal_scale, -1000, 1000},
    {"sheen_roughness", &Material::sheen_roughness},
    {"anisotropy", &Material::anisotropy},
    {"iridescence", &Material::iridescence},
    {"iridescence_ior", &Material::iridescence_ior, 1, 1000},
    {"iridescence_min_thickness", &Material::iridescence_min_thickness, 0, 1e6f},
    {"iridescence_max_thickness", &Material::iridescence_max_thickness, 0, 1e6f},
    {"dispersion", &Material::dispersion, 0, 20},
    {"diffuse_transmission", &Material::diffuse_transmission},
    {"subsurface", &Material::subsurface},
    {"asymmetry", &Material::asymmetry, -max_asymmetry, max_asymmetry},
    {"bump_height", &Material::bump_height, -1e12f, 1e12f},
    {"blend", &Material::blend},
};

inline constexpr MaterialField<vec3> material_colors[] = {
    {"base_color", &Material::base_color},
    {"emission", &Material::emission, 0, max_radiance},
    {"specular_color", &Material::specular_color, 0, 1000},
    {"attenuation_color", &Material::attenuation_color},
    {"sheen_color", &Material::sheen_color},
    {"diffuse_transmission_color", &Material::diffuse_transmission_color},
    {"subsurface_radius", &Material::subsurface_radius, 1e-12f, 1e12f},
    {"scattering", &Material::scattering, 0, max_coefficient},
    {"absorption", &Material::absorption, 0, max_coefficient},
    {"volume_emission", &Material::volume_emission, 0, max_coefficient},
    {"metal_ior", &Material::metal_ior, 0, 1000},
    {"metal_extinction", &Material::metal_extinction, 0, 1000},
};

struct MaterialFlag {
    std::string_view name;
    bool Material::*member;
};

inline constexpr MaterialFlag material_flags[] = {
    {"double_sided", &Material::double_sided},
    {"unlit", &Material::unlit},
    {"solid", &Material::solid},
    {"shadow_catcher", &Material::shadow_catcher},
    {"volume", &Material::volume},
    {"beckmann", &Material::beckmann},
    {"single_scattering", &Material::single_scattering},
    {"exact_fresnel", &Material::exact_fresnel},
    {"varnished", &Material::varnished},
    {"relative_ior", &Material::relative_ior},
};

/// A texture multiplies the field of the same name, so that field's default becomes 1.
inline void default_to_textures(Material& material) {
    const auto is_textured = [&](std::string_view name) {
        const auto slot = find_name(texture_slot_names, name);
        return slot && material.textures[*slot];
    };
    for (const auto& field : material_numbers) {
        if (is_textured(field.name)) material.*field.member = 1;
    }
    for (const auto& field : material_colors) {
        if (is_textured(field.name)) material.*field.member = vec3(1);
    }
    if (is_textured("opacity")) material.alpha_mode = AlphaMode::blend;
}

}  // namespace rayscope
