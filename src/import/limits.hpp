#pragma once

#include <cstdint>
#include <string_view>

#include "core/error.hpp"

namespace rayscope::import {

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
/// Otherwise a fuzzer spends its time on scenes that are merely large.
inline constexpr int limits_shift = 13;
#else
inline constexpr int limits_shift = 0;
#endif

/// As stored: an instance adds none.
inline constexpr uint64_t max_triangles = 1 << (28 - limits_shift);
inline constexpr uint64_t max_vertices = 1 << (28 - limits_shift);
inline constexpr uint64_t max_instances = 1 << (24 - limits_shift);
inline constexpr uint64_t max_lights = 1 << (20 - limits_shift);
inline constexpr uint64_t max_concave_corners = 1 << 14;
inline constexpr uint64_t max_animation_values = 1 << (28 - limits_shift);

/// Vertices times their morph targets.
inline constexpr uint64_t max_morphed_vertices = 1 << (28 - limits_shift);

/// A glTF accessor without a buffer view costs the file nothing, so its size has a lower limit.
inline constexpr uint64_t max_unstored_elements = 1 << (24 - limits_shift);

/// Of JSON values.
inline constexpr int max_nesting = 256;

/// Of a dotted key or a header in TOML.
inline constexpr int max_key_parts = 16;

/// Call it before making room for `count` of `things`.
inline void check_limit(uint64_t count, uint64_t limit, std::string_view things) {
    if (count > limit) throw Error("{} {} are more than the limit of {}", count, things, limit);
}

}  // namespace rayscope::import
