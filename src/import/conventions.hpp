#pragma once

// What the formats other than glTF have in common.

#include "image/image.hpp"
#include "import/transforms.hpp"
#include "scene/material.hpp"

namespace rayscope::import {

/// Their V runs up the image.
inline vec2 flip_v(vec2 uv) {
    return {uv.x, 1 - uv.y};
}

/// The transform for our UVs that scales and then offsets UVs whose V runs up.
inline glm::mat3x2 upward_uv_transform(vec2 offset, vec2 scale) {
    return uv_transform({offset.x, 1 - scale.y - offset.y}, 0, scale);
}

/// Where the file gives none. Vertex colours show unchanged on it.
inline Material plain_material(bool has_vertex_colors) {
    return {.name = "default", .base_color = has_vertex_colors ? vec3(1) : Material().base_color};
}

/// An opaque linear colour. Their vertex colours are sRGB.
inline vec4 from_srgb(vec3 srgb) {
    return {srgb_to_linear(srgb.r), srgb_to_linear(srgb.g), srgb_to_linear(srgb.b), 1};
}

}  // namespace rayscope::import
