#include "render/features.hpp"

#include <bit>

namespace rayscope {
namespace {

bool has_detail_texture(const Material& material) {
    const auto first = material.textures.begin() + static_cast<int>(TextureSlot::roughness);
    return std::any_of(first, material.textures.end(), [](const auto& texture) { return texture.has_value(); });
}

bool has_8_bits(const TextureImage& image) {
    return std::holds_alternative<ByteImage>(image.pixels());
}

bool is_thin(const Material& material) {
    return material.transmission > 0 && !material.bounds_solid();
}

bool reads_second_uv(const Material& material) {
    return std::ranges::any_of(material.textures, [](const auto& texture) { return texture && texture->uv_set == 1; });
}

bool uses_other_models(const Material& material) {
    return material.is_conductor() || material.beckmann || material.single_scattering || material.exact_fresnel ||
           material.varnished || material.relative_ior;
}

bool has_scattering_medium(const Material& material) {
    return material.volume || (material.bounds_solid() && max_component(material.scattering) > 0);
}

/// Few models use these, and they would make the general kernels slower and much longer to compile.
constexpr std::string_view rare_features[] = {
    "HAS_MEDIA",        "HAS_BOUNDARIES", "HAS_GRIDS", "HAS_SUBSURFACE", "HAS_DIFFUSE_TRANSMISSION",
    "HAS_OTHER_MODELS", "HAS_BUMPS",      "HAS_BLENDS"};

}  // namespace

Defines features_of(const Scene& scene, bool has_instances) {
    using M = const Material&;
    const auto any = [&](auto condition) { return std::ranges::any_of(scene.materials, condition); };
    const auto is_distant = [](const Light& light) { return light.type == LightType::directional; };
    const bool has_colors = std::ranges::any_of(scene.geometries, [](const Geometry& g) { return !g.colors.empty(); });
    const auto& environment = scene.environment.source;
    return {
        {"HAS_INSTANCES", has_instances},
        {"HAS_ALPHA", any([](M m) { return m.alpha_mode != AlphaMode::opaque || m.hidden_from_camera || m.volume; })},
        {"HAS_TEXTURES", !scene.images.empty()},
        {"HAS_WIDE_TEXTURES", !std::ranges::all_of(scene.images, has_8_bits)},
        {"HAS_DETAIL_TEXTURES", any(has_detail_texture)},
        {"HAS_EMISSION_TEXTURES", any([](M m) { return m.emits() && m.texture(TextureSlot::emission); })},
        {"HAS_VERTEX_EXTRAS", has_colors || any(reads_second_uv)},
        {"HAS_TANGENTS", any([](M m) { return m.needs_tangents(); })},
        {"HAS_SPECULAR", any([](M m) { return m.metallic + m.specular + m.transmission + m.clearcoat > 0; })},
        {"HAS_THIN", any(is_thin)},
        {"HAS_TEXTURED_PANES",
         any([](M m) { return is_thin(m) && (m.texture(TextureSlot::base_color) || has_detail_texture(m)); })},
        {"HAS_GLASS", any([](M m) { return m.encloses_medium(); })},
        {"HAS_COAT", any([](M m) { return m.clearcoat > 0; })},
        {"HAS_SHEEN", any([](M m) { return max_component(m.sheen_color) > 0; })},
        {"HAS_ANISOTROPY", any([](M m) { return m.anisotropy > 0; })},
        {"HAS_UNLIT", any([](M m) { return m.unlit; })},
        {"HAS_EMITTERS", any([](M m) { return m.emits(); })},
        {"HAS_COATED_EMITTERS", any([](M m) { return m.emits() && m.clearcoat > 0; })},
        {"HAS_EMITTERS_WITH_ALPHA",
         any([](M m) { return m.emits() && (m.alpha_mode != AlphaMode::opaque || m.volume); })},
        {"HAS_POINT_LIGHTS", !std::ranges::all_of(scene.lights, is_distant)},
        {"HAS_DISTANT_LIGHTS",
         std::ranges::any_of(scene.lights, is_distant) || std::holds_alternative<Sky>(environment)},
        {"HAS_ENVIRONMENT_MAP", !std::holds_alternative<vec3>(environment)},
        {"HAS_BACKDROP",
         scene.environment.backdrop.kind != Backdrop::Kind::environment || std::holds_alternative<Studio>(environment)},
        {"HAS_SHADOW_CATCHER", any([](M m) { return m.shadow_catcher; })},
        {"HAS_IRIDESCENCE", any([](M m) { return m.iridescence > 0; })},
        {"HAS_DISPERSION", any([](M m) { return m.dispersion > 0 && m.bounds_solid(); })},
        {"HAS_MEDIA", scene.fog.exists() || any(has_scattering_medium)},
        {"HAS_BOUNDARIES", any([](M m) { return m.is_boundary(); })},
        {"HAS_GRIDS", any([](M m) { return m.has_grids(); })},
        {"HAS_SUBSURFACE", any([](M m) { return m.subsurface > 0; })},
        {"HAS_DIFFUSE_TRANSMISSION", any([](M m) { return m.diffuse_transmission > 0; })},
        {"HAS_OTHER_MODELS", any(uses_other_models)},
        {"HAS_BUMPS", any([](M m) { return m.texture(TextureSlot::bump).has_value(); })},
        {"HAS_BLENDS", any([](M m) { return m.blend_with.has_value(); })},
    };
}

Defines defines_of(const Device& device, const KernelVariant& variant) {
    return {
        {"IS_CPU", device.is_cpu},
        {"LIST_GROUP_ITEMS", list_group_items(device)},
        {"HAS_PTX", device.has_ptx()},
        {"IS_MESA", device.is_mesa()},
        {"HAS_FMA", device.has_fma},
        {"HAS_TENSOR_CORES", device.has_tensor_cores},
        {"CAMERA_IN_CONSTANT_MEMORY", variant.camera == CameraRoute::constant},
        {"CAMERA_IN_LOCAL_MEMORY", variant.camera == CameraRoute::local},
        {"CAMERA_BY_VALUE", variant.camera == CameraRoute::value},
        {"COMPRESSED_FOR_BOUNCES", variant.bvh == BvhLayout::mixed},
        {"CHILDREN_ONE_BY_ONE", device.is_cpu && variant.lanes != Lanes::packet},
        {"LANES_XYZ", variant.lanes == Lanes::xyz},
        {"PACKET_SIZE", packet_size(device, variant)},
        {"WARPS_VOTE", variant.warps == Warps::vote},
        {"IS_PREVIEW", variant.integrator == Integrator::preview},
        {"IS_GUIDED", variant.is_guided},
        {"HAS_WORLDS", variant.has_worlds},
        {"RECORDS_COST", variant.records_cost},
        {"COUNTS_WORK", variant.counts_work},
    };
}

KernelVariant::KernelVariant(const Strategy& strategy, const View& view)
    : camera(strategy.camera),
      bvh(strategy.bvh),
      lanes(view.is_draft ? Lanes::scalar : strategy.lanes),
      warps(strategy.warps),
      integrator(view.trace.integrator),
      is_general(strategy.kernels == Kernels::general),
      is_draft(view.is_draft),
      has_worlds(view.has_worlds),
      records_cost(view.renders(Layer::cost)) {}

bool is_compiled_in(const KernelVariant& variant, const Defines& features, const std::string& macro) {
    if (variant.is_draft) return macro == "HAS_INSTANCES";
    if (!variant.is_general) return features.at(macro) != 0;
    const auto is_rare_and_used = [](const auto& feature) {
        return feature.second != 0 && find_name(rare_features, feature.first);
    };
    return !find_name(rare_features, macro) || std::ranges::any_of(features, is_rare_and_used);
}

Defines compiled_features(const KernelVariant& variant, const Defines& features) {
    Defines compiled = features;
    for (auto& [macro, is_on] : compiled) is_on = is_compiled_in(variant, features, macro);
    return compiled;
}

uint32_t list_group_items(const Device& device) {
    return device.is_cpu ? 1 : std::bit_floor(std::min<size_t>(device.max_group_size, 256));
}

int packet_size(const Device& device, const KernelVariant& variant) {
    // Work is counted for a ray on its own.
    if (variant.lanes != Lanes::packet || variant.records_cost || variant.counts_work) return 1;
    return device.float_lanes >= 16 ? 16 : 8;
}

}  // namespace rayscope
