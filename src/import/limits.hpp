#pragma once

#include <cstdint>
#include <string_view>

#include "core/error.hpp"

namespace rayscope::import {

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
/// A fuzzer gets lower limits, because it would otherwise spend its time on scenes that are merely large.
inline constexpr int limits_shift = 13;
#else
inline constexpr int limits_shift = 0;
#endif

/// This counts stored triangles, so further instances of a mesh add none.
inline constexpr uint64_t max_triangles = 1 << (28 - limits_shift);
inline constexpr uint64_t max_vertices = 1 << (28 - limits_shift);
inline constexpr uint64_t max_instances = 1 << (24 - limits_shift);
inline constexpr uint64_t max_lights = 1 << (20 - limits_shift);
inline constexpr uint64_t max_concave_corners = 1 << 14;
inline constexpr uint64_t max_animation_values = 1 << (28 - limits_shift);

/// The limit on the number of vertices times the number of their morph targets.
inline constexpr uint64_t max_morphed_vertices = 1 << (28 - limits_shift);

/// A glTF accessor without a buffer view takes no space in the file, so a tiny file could ask for a huge one.
inline constexpr uint64_t max_unstored_elements = 1 << (24 - limits_shift);

/// Compressed data (3MF, .gz and .serialized files) may unpack to the allowance plus the ratio times its size. The XML
/// of real models shrinks to about a tenth.
inline constexpr uint64_t unpacked_size_allowance = 1 << (24 - limits_shift);
inline constexpr uint64_t max_compression_ratio = 100;

/// In 3MF, Mitsuba and pbrt files, a few bytes can ask for a whole material. In 3MF, they can also ask for a pass over
/// all layers of properties.
inline constexpr uint64_t max_materials = 1 << (20 - limits_shift);
inline constexpr uint64_t max_property_layers = 64;

/// The deepest nesting of JSON values, of the components of a 3MF file, of Mitsuba's elements, and of pbrt's blocks.
inline constexpr int max_nesting = 256;

/// A few small Mitsuba or pbrt files that include each other many times could describe a scene without end.
inline constexpr uint64_t max_include_depth = 32;
inline constexpr uint64_t max_includes = 1 << (16 - limits_shift);
inline constexpr uint64_t max_repeated_bytes = 1 << (26 - limits_shift);

/// A texture that is computed from another is a whole new image of floats.
inline constexpr uint64_t max_texture_chain = 32;
inline constexpr uint64_t max_computed_texels = 1 << (28 - limits_shift);

/// The most parts in a dotted key or a table header of TOML.
inline constexpr int max_key_parts = 16;

/// Throws if `count` is over the limit. Call it before allocating memory for that many `things`.
inline void check_limit(uint64_t count, uint64_t limit, std::string_view things) {
    if (count > limit) throw Error("{} {} are more than the limit of {}", count, things, limit);
}

}  // namespace rayscope::import
