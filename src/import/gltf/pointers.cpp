#include "import/gltf/pointers.hpp"

#include "import/transforms.hpp"
#include "scene/transforms.hpp"

namespace rayscope::import::gltf {
namespace {

// glTF's names are distinct enough that the last part of a pointer says what it is, apart from a texture's.

constexpr std::pair<std::string_view, float Material::*> animated_numbers[] = {
    {"metallicFactor", &Material::metallic},
    {"roughnessFactor", &Material::roughness},
    {"alphaCutoff", &Material::alpha_cutoff},
    {"normalTexture/scale", &Material::normal_scale},
    {"ior", &Material::ior},
    {"specularFactor", &Material::specular},
    {"transmissionFactor", &Material::transmission},
    {"attenuationDistance", &Material::attenuation_distance},
    {"dispersion", &Material::dispersion},
    {"clearcoatFactor", &Material::clearcoat},
    {"clearcoatRoughnessFactor", &Material::clearcoat_roughness},
    {"clearcoatNormalTexture/scale", &Material::clearcoat_normal_scale},
    {"sheenRoughnessFactor", &Material::sheen_roughness},
    {"anisotropyStrength", &Material::anisotropy},
    {"iridescenceFactor", &Material::iridescence},
    {"iridescenceIor", &Material::iridescence_ior},
    {"iridescenceThicknessMinimum", &Material::iridescence_min_thickness},
    {"iridescenceThicknessMaximum", &Material::iridescence_max_thickness},
    {"diffuseTransmissionFactor", &Material::diffuse_transmission},
};

constexpr std::pair<std::string_view, vec3 Material::*> animated_colors[] = {
    {"specularColorFactor", &Material::specular_color},
    {"attenuationColor", &Material::attenuation_color},
    {"sheenColorFactor", &Material::sheen_color},
    {"diffuseTransmissionColorFactor", &Material::diffuse_transmission_color},
};

/// The textures of glTF, in the order of TextureSlot.
constexpr std::string_view texture_names[] = {"baseColor",
                                              "baseColor",
                                              "emissive",
                                              "metallicRoughness",
                                              "metallicRoughness",
                                              "normal",
                                              "specular",
                                              "specularColor",
                                              "transmission",
                                              "clearcoat",
                                              "clearcoatRoughness",
                                              "clearcoatNormal",
                                              "sheenColor",
                                              "sheenRoughness",
                                              "anisotropy",
                                              "iridescence",
                                              "iridescenceThickness",
                                              "diffuseTransmission",
                                              "diffuseTransmissionColor"};
static_assert(std::size(texture_names) == static_cast<size_t>(TextureSlot::diffuse_transmission_color) + 1);

constexpr std::pair<std::string_view, size_t> other_widths[] = {{"baseColorFactor", 4},
                                                                {"emissiveFactor", 3},
                                                                {"emissiveStrength", 1},
                                                                {"anisotropyRotation", 1},
                                                                {"KHR_texture_transform/offset", 2},
                                                                {"KHR_texture_transform/rotation", 1},
                                                                {"KHR_texture_transform/scale", 2},
                                                                {"color", 3},
                                                                {"intensity", 1},
                                                                {"range", 1},
                                                                {"innerConeAngle", 1},
                                                                {"outerConeAngle", 1},
                                                                {"yfov", 1},
                                                                {"ymag", 1},
                                                                {"znear", 1}};

bool names(std::string_view pointer, std::string_view ending) {
    return pointer == ending || (pointer.ends_with(ending) && pointer[pointer.size() - ending.size() - 1] == '/');
}

/// The animated values at one time, or the file's own without one.
struct Moment {
    const Pointers& pointers;
    std::optional<float> seconds;

    /// Returns whether the value is animated, and then keeps it within the range.
    bool set(std::string_view ending, std::span<float> value, float min, float max) const {
        const auto found =
            std::ranges::find_if(pointers, [&](const auto& entry) { return names(entry.first, ending); });
        if (found == pointers.end()) return false;
        if (seconds) std::ranges::copy(numbers_at(found->second, *seconds), value.begin());
        for (float& number : value) number = std::isnan(number) ? min : std::clamp(number, min, max);
        return true;
    }

    bool set(std::string_view ending, float& value, float min, float max) const {
        return set(ending, {&value, 1}, min, max);
    }

    template <int size>
    bool set(std::string_view ending, glm::vec<size, float>& value, float min, float max) const {
        return set(ending, {&value.x, size}, min, max);
    }
};

/// The kernels and the BVH are built for the features that a material has, so an animated weight never quite gets to 0.
constexpr float least_weight = 1e-6f;

template <class Value>
void set_fields(const Moment& moment, std::span<const std::pair<std::string_view, Value Material::*>> animated,
                std::span<const MaterialField<Value>> fields, Material& material) {
    for (const auto& [name, member] : animated) {
        const auto field = std::ranges::find(fields, member, &MaterialField<Value>::member);
        moment.set(name, material.*member, field->min == 0 ? least_weight : field->min, field->max);
    }
}

void set_transform(const Moment& moment, std::string_view texture, glm::mat3x2& transform) {
    const std::string prefix = fmt::format("{}Texture/extensions/KHR_texture_transform/", texture);
    vec2 offset = transform[2];
    vec2 scale(glm::length(transform[0]),
               std::copysign(glm::length(transform[1]), glm::determinant(glm::mat2(transform))));
    float rotation = std::atan2(-transform[0].y, transform[0].x);
    bool is_animated = moment.set(prefix + "offset", offset, -1e6f, 1e6f);
    is_animated |= moment.set(prefix + "scale", scale, -1e6f, 1e6f);
    is_animated |= moment.set(prefix + "rotation", rotation, -1e6f, 1e6f);
    if (is_animated) transform = uv_transform(offset, rotation, scale);
}

/// `apply` first gets the file's own values.
template <class Item, class Apply>
void attach(const Pointers& pointers, Item& item, Apply apply) {
    if (pointers.empty()) return;
    apply(Moment{pointers}, item);
    item.animator =
        std::make_shared<std::function<void(Item&, float)>>([pointers, apply](Item& animated, float seconds) {
            apply(Moment{pointers, seconds}, animated);
        });
}

}  // namespace

size_t width_of_pointer(std::string_view pointer) {
    const auto is_named = [&](const auto& entry) { return names(pointer, entry.first); };
    if (std::ranges::any_of(animated_numbers, is_named)) return 1;
    if (std::ranges::any_of(animated_colors, is_named)) return 3;
    const auto* other = std::ranges::find_if(other_widths, is_named);
    return other == std::end(other_widths) ? 0 : other->second;
}

void animate_by(const Pointers& pointers, const tinygltf::Material& source, Material& material) {
    const vec3 own_factor = to_vector(source.emissiveFactor, vec3(0), "emissiveFactor");
    const float own_strength = extension(source, "KHR_materials_emissive_strength").number("emissiveStrength", 1);
    std::array<glm::mat3x2, std::size(texture_names)> transforms{};
    for (size_t slot = 0; slot < transforms.size(); ++slot)
        transforms[slot] = material.textures[slot].value_or(Texture()).transform;
    attach(pointers, material, [=](const Moment& moment, Material& animated) {
        set_fields<float>(moment, animated_numbers, material_numbers, animated);
        set_fields<vec3>(moment, animated_colors, material_colors, animated);
        if (animated.ior > 0) animated.ior = std::max(animated.ior, animated.min_ior());
        moment.set("anisotropyRotation", animated.anisotropy_rotation, -1e6f, 1e6f);
        if (vec4 base(animated.base_color, animated.opacity); moment.set("baseColorFactor", base, 0, 1)) {
            animated.base_color = base;
            if (animated.alpha_mode != AlphaMode::opaque) animated.opacity = base.a;
        }
        vec3 factor = own_factor;
        float strength = own_strength;
        const bool recolours = moment.set("emissiveFactor", factor, least_weight, 1);
        if (moment.set("emissiveStrength", strength, least_weight, max_radiance) || recolours)
            animated.emission = glm::max(clamped_point(strength * factor, max_radiance), 0.0f);
        for (size_t slot = 0; slot < transforms.size(); ++slot) {
            glm::mat3x2 transform = transforms[slot];
            set_transform(moment, texture_names[slot], transform);
            if (animated.textures[slot] && is_usable(vec3(transform[0] + transform[1] + transform[2], 0)))
                animated.textures[slot]->transform = transform;
        }
    });
}

void animate_by(const Pointers& pointers, const tinygltf::Light& source, Light& light) {
    const vec3 own_color = to_vector(source.color, vec3(1), "a light's color");
    attach(pointers, light,
           [own_color, own_intensity = static_cast<float>(source.intensity)](const Moment& moment, Light& animated) {
               vec3 color = own_color;
               float intensity = own_intensity;
               const bool recolours = moment.set("color", color, 0, 1);
               if (moment.set("intensity", intensity, 0, max_radiance) || recolours)
                   animated.intensity = glm::max(clamped_point(intensity * color, max_radiance), 0.0f);
               moment.set("range", animated.range, least_weight, infinity);
               moment.set("outerConeAngle", animated.outer_angle, 0, pi / 2);
               moment.set("innerConeAngle", animated.inner_angle, 0, pi / 2);
               animated.inner_angle = std::min(animated.inner_angle, animated.outer_angle);
           });
}

void animate_by(const Pointers& pointers, Camera& camera) {
    attach(pointers, camera, [](const Moment& moment, Camera& animated) {
        if (float radians = glm::radians(animated.fov); moment.set("yfov", radians, 1e-4f, 3.14f))
            animated.fov = glm::degrees(radians);
        if (float half = animated.orthographic_height / 2; moment.set("ymag", half, least_weight, max_coordinate))
            animated.orthographic_height = 2 * half;
        moment.set("znear", animated.near_distance, 0, max_coordinate);
    });
}

}  // namespace rayscope::import::gltf
