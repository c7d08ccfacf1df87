#pragma once

#include <cstdint>
#include <string_view>

#include "core/error.hpp"

namespace rayscope::import {

/// As stored: an instance adds none.
inline constexpr uint64_t max_triangles = 1 << 28;
inline constexpr uint64_t max_vertices = 1 << 28;
inline constexpr uint64_t max_instances = 1 << 24;
inline constexpr uint64_t max_lights = 1 << 20;
inline constexpr uint64_t max_concave_corners = 1 << 14;
inline constexpr uint64_t max_animation_values = 1 << 28;

/// Vertices times their morph targets.
inline constexpr uint64_t max_morphed_vertices = 1 << 28;

/// Of JSON values.
inline constexpr int max_nesting = 256;

/// Of a dotted key or a header in TOML.
inline constexpr int max_key_parts = 16;

/// Call it before making room for `count` of `things`.
inline void check_limit(uint64_t count, uint64_t limit, std::string_view things) {
    if (count > limit) throw Error("{} {} are more than the limit of {}", count, things, limit);
}

}  // namespace rayscope::import
