#pragma once

#include <map>
#include <string>
#include <string_view>

#include "import/gltf/document.hpp"
#include "import/gltf/properties.hpp"

namespace rayscope::import::gltf {

/// The bytes of a buffer view, whose EXT_meshopt_compression object is `packing`.
std::string decompress_meshopt(std::string_view bytes, const Properties& packing);

struct DracoMesh {
    std::vector<uint32_t> indices;
    size_t vertex_count = 0;
    std::map<std::string, std::string> attributes;  ///< tightly packed, in the types that their accessors give
};

/// The data of a primitive, whose KHR_draco_mesh_compression object is `packing`.
DracoMesh decompress_draco(const Document& document, const tinygltf::Primitive& primitive, const Properties& packing);

}  // namespace rayscope::import::gltf
