#pragma once

#include <optional>

#include "import/image_table.hpp"

namespace rayscope::import {

/// A material as MTL, FBX and COLLADA describe it. docs/formats.md says what becomes of each part.
struct PhongMaterial {
    /// What needs no conversion: the name, colours, opacity, layers, and the textures in their slots.
    Material direct;
    std::optional<vec3> specular;
    std::optional<float> shininess;
    std::optional<float> roughness;
    std::optional<float> metallic;
    std::optional<float> ior;
    std::optional<vec3> filter;   ///< of the light that passes through
    std::optional<Texture> bump;  ///< heights, or as often normals
    int illumination = 2;         ///< MTL's illum
};

Material convert_phong(const PhongMaterial& phong, ImageTable& images);

/// Exporters leave any number beside a map, often 0, and mean the map alone. For after decoding, so that the number
/// stands in for a map that is left out.
void prefer_maps_to_numbers(Material& material);

}  // namespace rayscope::import
