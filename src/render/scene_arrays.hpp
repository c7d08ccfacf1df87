#pragma once

#include <string_view>

#include "compute/context.hpp"
#include "core/parallel.hpp"
#include "render/interface.hpp"
#include "shared/scene_arrays.h"

namespace rayscope {

/// One of the scene's arrays. A packer fills `host`, and the upload makes `device` from it.
template <class Element>
struct SceneArray {
    std::string_view name;         ///< of the kernels' parameter
    std::string_view description;  ///< for messages
    LargeVector<Element> host;     ///< empty after the upload, unless the array is needed to follow the scene's changes
    Memory device;

    std::span<const std::byte> bytes() const { return std::as_bytes(std::span(host)); }
    void upload(const Context& context) { device = context.create_buffer_from(description, host); }
    void release_host() { host = LargeVector<Element>(); }
};

/// The arrays of kernels/shared/scene_arrays.h, and the constants that go with them.
struct SceneArrays {
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared
#define DECLARE_ARRAY(type, name, description) SceneArray<gpu::type> name{#name, description};
    FOR_EACH_SCENE_ARRAY(DECLARE_ARRAY)
#undef DECLARE_ARRAY
    gpu::Lighting lighting{};
    uint32_t medium_bits = 1;
    uint32_t has_vertex_extras = false;
    uint32_t volume_count = 0;
    uint32_t has_boundaries = false;
    SceneLight light;
};

/// Calls `visit` with each array. `Arrays` is SceneArrays, with or without const.
template <class Arrays, class Visit>
void for_each_array(Arrays& arrays, Visit visit) {
#define VISIT_ARRAY(type, name, description) visit(arrays.name);
    FOR_EACH_SCENE_ARRAY(VISIT_ARRAY)
#undef VISIT_ARRAY
}

}  // namespace rayscope
