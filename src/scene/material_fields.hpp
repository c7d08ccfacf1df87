#pragma once

#include <string_view>

#include "scene/material.hpp"

/// A material's numbers, colours and flags, with the names that scene files use and their valid ranges. That leaves
/// alpha_mode, and anisotropy_rotation, which is any angle.
namespace rayscope {

template <class Value>
struct MaterialField {
    std::string_view name;
    Value Material::*member;
    float min = 0;
    float max = 1;
};

/// Leaves room for sums and products in float.
inline constexpr float max_radiance = 1e20f;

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
};

inline constexpr MaterialField<vec3> material_colors[] = {
    {"base_color", &Material::base_color},
    {"emission", &Material::emission, 0, max_radiance},
    {"specular_color", &Material::specular_color, 0, 1000},
    {"attenuation_color", &Material::attenuation_color},
    {"sheen_color", &Material::sheen_color},
};

struct MaterialFlag {
    std::string_view name;
    bool Material::*member;
};

inline constexpr MaterialFlag material_flags[] = {
    {"double_sided", &Material::double_sided},
    {"unlit", &Material::unlit},
    {"solid", &Material::solid},
};

}  // namespace rayscope
