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

/// In these formats V runs up the image.
inline vec2 flip_v(vec2 uv) {
    return {uv.x, 1 - uv.y};
}

/// The transform for our UVs that scales and then offsets UVs whose V runs up.
glm::mat3x2 upward_uv_transform(vec2 offset, vec2 scale);

/// Where the file gives none. Vertex colours show unchanged on it.
Material plain_material(bool has_vertex_colors);

/// An opaque linear colour. Files of these formats hold vertex colours as sRGB.
inline vec4 from_srgb(vec3 srgb) {
    return {srgb_to_linear(srgb.r), srgb_to_linear(srgb.g), srgb_to_linear(srgb.b), 1};
}

}  // namespace rayscope::import
