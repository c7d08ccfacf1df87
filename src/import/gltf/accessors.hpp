#pragma once

#include <optional>

#include "import/gltf/document.hpp"

namespace rayscope::import::gltf {

/// Calls `function` with a value of the C++ type that stands for a componentType.
template <class Function>
auto with_component_type(int type, Function function) {
    switch (type) {
        case TINYGLTF_COMPONENT_TYPE_BYTE:
            return function(int8_t{});
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
            return function(uint8_t{});
        case TINYGLTF_COMPONENT_TYPE_SHORT:
            return function(int16_t{});
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
            return function(uint16_t{});
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
            return function(uint32_t{});
        case TINYGLTF_COMPONENT_TYPE_FLOAT:
            return function(float{});
        default:
            throw Error("{} is not a componentType of glTF", type);
    }
}

/// The elements of `accessors[index]`, with sparse values applied and normalised integers scaled. `Element` is
/// uint32_t, float, vec2, vec3, vec4 or mat4; a vec4 also reads three components, and then ends in 1.
/// `unpacked` stands in for the buffer view of an accessor that Draco compressed.
template <class Element>
std::vector<Element> read_accessor(const Document& document, int index,
                                   std::optional<std::string_view> unpacked = std::nullopt);

}  // namespace rayscope::import::gltf
