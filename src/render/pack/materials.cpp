#include "render/pack/materials.hpp"

namespace rayscope {
namespace {

static_assert(gpu::SLOT_COUNT == texture_slot_count, "every texture slot needs a SLOT_ constant and a name");
static_assert(MAX_BLEND_DEPTH == max_blend_depth);

constexpr uint32_t flag_if(bool condition, uint32_t flag) {
    return condition ? flag : 0;
}

gpu::Texture pack_texture(const Scene& scene, const Material& material, TextureSlot slot, const TexelLayout& texels) {
    const Texture& texture = *material.texture(slot);
    const TextureImage& image = scene.images[texture.image];
    const ChainLocation& location = texels.at(chain_for(material, slot));
    const ivec2 size = location.size;
    const glm::mat2x3 rows = glm::transpose(texture.transform);
    const float texels_in_unit_square = std::abs(glm::determinant(glm::mat2(texture.transform))) * size.x * size.y;
    const float level_bias =
        reads_mip_levels(texture, slot) ? 0.5f * std::log2(std::max(texels_in_unit_square, 1e-20f)) : FINEST_LEVEL;
    return {.to_u = {rows[0], level_bias},
            .to_v = {rows[1], 0},
            .image = location.level_list,
            .size = static_cast<uint32_t>(size.x) | static_cast<uint32_t>(size.y) << 16,
            .flags = format_flags(image, holds_color(slot)) | flag_if(texture.nearest, TEXTURE_NEAREST) |
                     flag_if(texture.uv_set == 1, TEXTURE_SECOND_UV) |
                     flag_if(texture.wrap_u == Wrap::clamp, TEXTURE_CLAMP_U) |
                     flag_if(texture.wrap_u == Wrap::mirror, TEXTURE_MIRROR_U) |
                     flag_if(texture.wrap_v == Wrap::clamp, TEXTURE_CLAMP_V) |
                     flag_if(texture.wrap_v == Wrap::mirror, TEXTURE_MIRROR_V),
            .slot_channel = static_cast<uint32_t>(slot) | static_cast<uint32_t>(texture.channel) << 8};
}

bool same_lookup(const gpu::Texture& a, const gpu::Texture& b) {
    return a.image == b.image && a.to_u == b.to_u && a.to_v == b.to_v &&
           (a.flags | TEXTURE_SAME_AS_LAST) == (b.flags | TEXTURE_SAME_AS_LAST);
}

void add_textures(const Scene& scene, const Material& material, const TexelLayout& texels, gpu::Material& record,
                  LargeVector<gpu::Texture>& textures) {
    const auto add = [&](TextureSlot slot) -> uint32_t {
        if (!material.texture(slot)) return NONE;
        textures.push_back(pack_texture(scene, material, slot, texels));
        return textures.size() - 1;
    };
    record.emission_texture = add(TextureSlot::emission);
    record.opacity_texture = add(TextureSlot::opacity);
    record.bump_texture = add(TextureSlot::bump);
    record.blend_texture = add(TextureSlot::blend);
    record.first_texture = textures.size();
    for (size_t index = 0; index < texture_slot_count; ++index) {
        const auto slot = static_cast<TextureSlot>(index);
        if (is_read_alone(slot) || add(slot) == NONE) continue;
        if (record.texture_count++ > 0 && same_lookup(textures.back(), textures[textures.size() - 2])) {
            textures.back().flags |= TEXTURE_SAME_AS_LAST;
        }
    }
}

/// Whether any part of the material can let light straight through.
bool is_pane(const Material& material) {
    const bool can_be_smooth =
        material.roughness * material.roughness < MIN_ALPHA || material.texture(TextureSlot::roughness);
    return material.transmission > 0 && !material.bounds_solid() && !material.unlit && !material.volume &&
           can_be_smooth;
}

/// The Fresnel reflectance for diffuse light that comes from inside. That from outside is integrated, because it has no
/// kink, and reciprocity gives the other.
float internal_reflectance(float ior) {
    constexpr int steps = 64;
    float escaping = 0;
    for (int i = 0; i < steps; ++i) {
        const float cosine = (i + 0.5f) / steps, inner = std::sqrt(ior * ior - 1 + cosine * cosine);
        const float s = (cosine - inner) / (cosine + inner),
                    p = (ior * ior * cosine - inner) / (ior * ior * cosine + inner);
        escaping += (1 - 0.5f * (s * s + p * p)) * 2 * cosine / steps;
    }
    return std::clamp(1 - escaping / (ior * ior), 0.0f, 0.999f);
}

uint32_t flags_of(const Material& material) {
    const bool is_cullable = !material.double_sided && !material.bounds_solid() && !material.volume;
    return flag_if(material.double_sided, MATERIAL_DOUBLE_SIDED) | flag_if(material.unlit, MATERIAL_UNLIT) |
           flag_if(is_pane(material), MATERIAL_PANE) | flag_if(is_cullable, MATERIAL_CULLABLE) |
           flag_if(is_cullable && (material.is_from_gltf || material.shadow_catcher), MATERIAL_CULLED_BY_DEFAULT) |
           flag_if(material.shadow_catcher, MATERIAL_SHADOW_CATCHER) |
           flag_if(material.hidden_from_camera, MATERIAL_HIDDEN_FROM_CAMERA) |
           flag_if(material.alpha_mode == AlphaMode::mask && !material.volume, MATERIAL_ALPHA_MASK) |
           flag_if(material.alpha_mode == AlphaMode::blend || material.volume, MATERIAL_ALPHA_BLEND) |
           flag_if(material.emits(), MATERIAL_EMITS) | flag_if(material.needs_tangents(), MATERIAL_NEEDS_TANGENT) |
           flag_if(material.is_boundary(), MATERIAL_BOUNDARY) | flag_if(material.subsurface > 0, MATERIAL_SUBSURFACE) |
           flag_if(material.is_conductor(), MATERIAL_CONDUCTOR) | flag_if(material.beckmann, MATERIAL_BECKMANN) |
           flag_if(material.single_scattering, MATERIAL_SINGLE_SCATTERING) |
           flag_if(material.exact_fresnel, MATERIAL_EXACT_FRESNEL) | flag_if(material.varnished, MATERIAL_VARNISHED) |
           flag_if(material.relative_ior, MATERIAL_RELATIVE_IOR);
}

gpu::Material pack_factors(const Material& material) {
    const bool has_underside = material.exact_fresnel || material.varnished;
    const float turn = material.anisotropy_rotation;
    return {.base_color_metallic = {material.base_color, material.metallic},
            .flags = flags_of(material),
            .roughness = material.roughness,
            .specular = {material.specular_color, material.specular},
            .ior = material.ior,
            .transmission = material.transmission,
            .normal_scale = material.normal_scale,
            .coat_normal_scale = material.clearcoat_normal_scale,
            .emission = material.emission,
            .opacity = material.volume ? 0 : material.opacity,
            .alpha_cutoff = material.alpha_cutoff,
            .sheen = {material.sheen_color, material.sheen_roughness},
            .coat = material.clearcoat,
            .coat_roughness = material.clearcoat_roughness,
            .anisotropy = material.anisotropy * vec2(std::cos(turn), std::sin(turn)),
            .iridescence = material.iridescence,
            .film_ior = material.iridescence_ior,
            .film_thicknesses = {material.iridescence_min_thickness, material.iridescence_max_thickness},
            .diffuse_transmission = {material.diffuse_transmission_color, material.diffuse_transmission},
            .metal_ior = material.metal_ior,
            .dispersion = material.dispersion,
            .metal_extinction = material.metal_extinction,
            .internal_reflectance = has_underside ? internal_reflectance(std::max(material.ior, 1.0f)) : 0,
            .subsurface_radius = material.subsurface_radius,
            .subsurface = material.subsurface,
            .bump_height = material.bump_height,
            .blend = material.blend,
            .blend_material = material.blend_with.value_or(NONE)};
}

}  // namespace

void pack_materials(const Scene& scene, const TexelLayout& texels, SceneArrays& arrays) {
    arrays.materials.host.clear();
    arrays.textures.host.clear();
    for (const Material& material : scene.materials) {
        add_textures(scene, material, texels, arrays.materials.host.emplace_back(pack_factors(material)),
                     arrays.textures.host);
    }
    pack_media(scene, arrays);
}

}  // namespace rayscope
