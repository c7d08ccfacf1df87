#pragma once

#include <string_view>

namespace rayscope::import::gltf {

inline constexpr std::string_view supported_extensions[] = {
    "EXT_mesh_gpu_instancing",    "EXT_meshopt_compression",
    "EXT_texture_webp",           "KHR_draco_mesh_compression",
    "KHR_lights_punctual",        "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",    "KHR_materials_emissive_strength",
    "KHR_materials_ior",          "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",        "KHR_materials_specular",
    "KHR_materials_transmission", "KHR_materials_unlit",
    "KHR_materials_variants",     "KHR_materials_volume",
    "KHR_mesh_quantization",      "KHR_meshopt_compression",
    "KHR_node_visibility",        "KHR_texture_transform",
    "KHR_animation_pointer",      "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",   "KHR_materials_iridescence",
};

/// These describe a model, or how a pointer picks its parts. The picture does not depend on them, so nothing is lost by
/// ignoring them.
inline constexpr std::string_view metadata_extensions[] = {
    "AGI_stk_metadata",      "EXT_feature_metadata",    "EXT_instance_features",
    "EXT_mesh_features",     "EXT_structural_metadata", "FB_geometry_metadata",
    "KHR_node_hoverability", "KHR_node_selectability",  "KHR_xmp",
    "KHR_xmp_json_ld",
};

}  // namespace rayscope::import::gltf
