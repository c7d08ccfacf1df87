#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rayscope::import::gltf {

inline constexpr std::string_view supported_extensions[] = {
    "EXT_mesh_gpu_instancing",    "EXT_meshopt_compression",
    "EXT_texture_webp",           "KHR_draco_mesh_compression",
    "KHR_lights_punctual",        "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",    "KHR_materials_emissive_strength",
    "KHR_materials_ior",          "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",        "KHR_materials_specular",
    "KHR_materials_transmission", "KHR_materials_unlit",
    "KHR_materials_volume",       "KHR_mesh_quantization",
    "KHR_texture_transform",
};

/// An entry of `buffers` or `images`.
struct Resource {
    std::string uri;
    std::string name;
    int view = -1;
};

/// A .gltf or .glb file, taken apart. tinygltf would copy every buffer and image, misread some URIs, and refuse
/// buffers and indices that only exist once they are decompressed, so it is given the rest alone.
struct Container {
    std::string json;  ///< where an accessor has no buffer view, it has one past the file's last
    std::string_view binary_chunk;
    std::vector<Resource> buffers;
    std::vector<Resource> images;
};

Container open_container(std::string_view bytes);

}  // namespace rayscope::import::gltf
