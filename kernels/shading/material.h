#pragma once

// Evaluates a material at a surface point. lobes.h turns the result into a BSDF.

#include "geometry/surface.h"
#include "math/random.h"
#include "shading/fresnel.h"

/// A material's parameters at one point, with its textures applied.
typedef struct {
    float3 base_color;
    float metallic;
    float roughness;
    float ior;        ///< for a solid, relative to the medium outside it
    float4 specular;  ///< xyz is the colour and w is the weight
    float transmission;
    bool solid;
    bool same_medium;  ///< the solid's boundary has the same medium on both sides here, so it does not refract
    float coat;
    float coat_roughness;
    float4 sheen;  ///< xyz is the colour and w is the roughness
    float anisotropy;
    float3 normal;  ///< the shading normal; both normals point to the triangle's front
    float3 coat_normal;
    float3 tangent;  ///< the direction along which an anisotropic highlight stretches
    float2 bulge;    ///< from interpolated_normal
    float iridescence;
    float film_thickness;         ///< from 0 for the material's least to 1 for its greatest
    float4 diffuse_transmission;  ///< xyz is the colour and w is the weight
    float subsurface;
    uint flags;
    __global const Material* material;  ///< for the parameters that have no texture; it is set if they are in use
} MaterialValues;

INLINE MaterialValues untextured_values(__global const Material* material, float3 normal) {
    const MaterialValues values = {
        .base_color = material->base_color_metallic.xyz,
        .metallic = material->base_color_metallic.w,
        .roughness = material->roughness,
        .ior = material->ior,
        .specular = material->specular,
        .transmission = material->transmission,
        .solid = material->medium != AIR,
        .coat = material->coat,
        .coat_roughness = material->coat_roughness,
        .sheen = material->sheen,
        .anisotropy = 0,
        .normal = normal,
        .coat_normal = normal,
        .tangent = (float3)(0),
        .iridescence = HAS_IRIDESCENCE ? material->iridescence : 0,
        .film_thickness = 1,
        .diffuse_transmission = HAS_DIFFUSE_TRANSMISSION ? material->diffuse_transmission : (float4)(0),
        .subsurface = HAS_SUBSURFACE ? material->subsurface : 0,
        .flags = material->flags,
        .material = material};
    return values;
}

/// The parameters that textures give in the tangent frame.
typedef struct {
    float3 normal;
    float3 coat_normal;
    float2 anisotropy;
} TangentValues;

INLINE void apply_texel(MaterialValues* values, TangentValues* local_values, uint slot, float4 texel, uint channel) {
    const float number = component(texel, channel);
    const float3 fractions = HAS_WIDE_TEXTURES ? fmin(texel.xyz, 1.0f) : texel.xyz;
    const float3 direction = 2 * fractions - 1;
    if (slot == SLOT_BASE_COLOR) values->base_color *= texel.xyz;
    if (!HAS_DETAIL_TEXTURES) return;
    if (slot == SLOT_ROUGHNESS) values->roughness *= number;
    if (slot == SLOT_METALLIC) values->metallic *= number;
    if (slot == SLOT_NORMAL) local_values->normal = direction;
    if (slot == SLOT_SPECULAR) values->specular.w *= number;
    if (slot == SLOT_SPECULAR_COLOR) values->specular.xyz *= texel.xyz;
    if (slot == SLOT_TRANSMISSION) values->transmission *= number;
    if (slot == SLOT_COAT) values->coat *= number;
    if (slot == SLOT_COAT_ROUGHNESS) values->coat_roughness *= number;
    if (slot == SLOT_COAT_NORMAL) local_values->coat_normal = direction;
    if (slot == SLOT_SHEEN_COLOR) values->sheen.xyz *= texel.xyz;
    if (slot == SLOT_SHEEN_ROUGHNESS) values->sheen.w *= number;
    if (HAS_IRIDESCENCE && slot == SLOT_IRIDESCENCE) values->iridescence *= fmin(number, 1.0f);
    if (HAS_IRIDESCENCE && slot == SLOT_FILM_THICKNESS) values->film_thickness = number;
    if (HAS_DIFFUSE_TRANSMISSION && slot == SLOT_DIFFUSE_TRANSMISSION)
        values->diffuse_transmission.w *= fmin(number, 1.0f);
    if (HAS_DIFFUSE_TRANSMISSION && slot == SLOT_DIFFUSE_TRANSMISSION_COLOR)
        values->diffuse_transmission.xyz *= fractions;
    if (HAS_SUBSURFACE && slot == SLOT_SUBSURFACE) values->subsurface *= fmin(number, 1.0f);
    if (HAS_ANISOTROPY && slot == SLOT_ANISOTROPY) {
        const float2 turn = unit_or((float3)(direction.xy, 0), (float3)(1, 0, 0)).xy;
        local_values->anisotropy =
            fractions.z * (turn.x * local_values->anisotropy + turn.y * local_values->anisotropy.yx * (float2)(-1, 1));
    }
}

/// A float texture can raise a parameter above 1, where a surface would reflect more light than it receives.
INLINE void limit_to_one(MaterialValues* values, bool is_unlit) {
    if (!is_unlit) values->base_color = fmin(values->base_color, 1.0f);
    values->metallic = fmin(values->metallic, 1.0f);
    values->roughness = fmin(values->roughness, 1.0f);
    values->specular.w = fmin(values->specular.w, 1.0f);
    values->transmission = fmin(values->transmission, 1.0f);
    values->coat = fmin(values->coat, 1.0f);
    values->coat_roughness = fmin(values->coat_roughness, 1.0f);
    values->sheen = fmin(values->sheen, 1.0f);
}

INLINE float3 mapped_normal(Frame frame, float3 texel, float scale) {
    return unit_or(to_world(frame, (float3)(texel.xy * scale, texel.z)), frame.z);
}

/// Tilts the normal by the slope of the height texture (Mikkelsen 2010, "Bump mapping unparametrized surfaces").
INLINE float3 bumped_normal(const Scene* scene, const SurfacePoint* surface, __global const Material* material,
                            const Attributes* attributes, float3 normal) {
    float3 edges[2];
    float rises[2];
    const Texture texture = scene->textures[material->bump_texture];
    const float2 size = (float2)(texture.size & 0xFFFF, texture.size >> 16);
    const Attributes corner = attributes_at(scene, surface->triangle, (float2)(0));
#pragma unroll 1
    for (int i = 0; i < 2; ++i) {
        edges[i] = vertex_position(scene, surface->triangle.vertex[i + 1]) -
                   vertex_position(scene, surface->triangle.vertex[0]);
        if (surface->instance != 0) edges[i] = transform_vector(scene->instances[surface->instance].to_world, edges[i]);
        // The rise along a whole edge is found from a step of half a texel.
        const float4 along = attributes_at(scene, surface->triangle, (float2)(1 - i, i)).uvs - corner.uvs;
        const float2 uv = texture.flags & TEXTURE_SECOND_UV ? along.zw : along.xy;
        const float step =
            0.25f / fmax(length(size * (float2)(dot(texture.to_u.xy, uv), dot(texture.to_v.xy, uv))), 1e-6f);
        rises[i] = (sample_number(scene, material->bump_texture, attributes->uvs + step * along) -
                    sample_number(scene, material->bump_texture, attributes->uvs - step * along)) /
                   (2 * step);
    }
    const float3 across = rises[0] * cross(edges[1], surface->normal) + rises[1] * cross(surface->normal, edges[0]);
    const float3 slope = material->bump_height / dot(cross(edges[0], edges[1]), surface->normal) * across;
    return unit_or(normal - slope + dot(slope, normal) * normal, normal);
}

/// Each point of a blend has one of its two materials. They are mixed too finely to see, and every ray finds the same.
INLINE __global const Material* choose_in_blend(const Scene* scene, const SurfacePoint* surface,
                                                __global const Material* material, const Attributes* attributes) {
    uint random = hash2(hash(as_uint(surface->barycentrics.x)), as_uint(surface->barycentrics.y));
#pragma unroll 1
    for (uint i = 0; i < MAX_BLEND_DEPTH && material->blend_material != NONE; ++i) {
        const uint texture = material->blend_texture;
        if (next_float(&random) >=
            material->blend * (texture == NONE ? 1 : sample_number(scene, texture, attributes->uvs)))
            break;
        material = scene->materials + material->blend_material;
    }
    return material;
}

/// `footprint` is log2 of the width of the ray's cone, plus a uniform random number (Akenine-Moller et al. 2019,
/// "Texture level of detail strategies for real-time ray tracing"). The footprint is not widened at grazing
/// angles. The pixel's samples average over that direction instead, which keeps the texture of a floor sharp.
INLINE MaterialValues evaluate_material(const Scene* scene, const SurfacePoint* surface,
                                        __global const Material* material, const Attributes* attributes,
                                        float footprint, bool may_have_textures) {
    if (HAS_BLENDS) material = choose_in_blend(scene, surface, material, attributes);
    float2 bulge;
    float3 normal = interpolated_normal(scene, surface, &bulge);
    if (HAS_BUMPS && material->bump_texture != NONE)
        normal = bumped_normal(scene, surface, material, attributes, normal);
    MaterialValues values = untextured_values(material, normal);
    values.bulge = bulge;
    values.base_color *= attributes->color.xyz;
    TangentValues local_values = {(float3)(0, 0, 1), (float3)(0, 0, 1), material->anisotropy};

    if (may_have_textures) {
        const float2 in_uv = footprint + 0.5f * native_log2(fmax(attributes->uv_area / (2 * surface->area), 1e-30f));
        const uint end = material->first_texture + material->texture_count;
        float4 texel = 0;
#pragma unroll 1
        for (uint index = material->first_texture; index < end; ++index) {
            const uint flags = scene->textures[index].flags, use = scene->textures[index].slot_channel;
            if (!(flags & TEXTURE_SAME_AS_LAST)) {
                texel = sample_texture(scene, index, attributes->uvs, flags & TEXTURE_SECOND_UV ? in_uv.y : in_uv.x);
            }
            apply_texel(&values, &local_values, use & 0xFF, texel, use >> 8);
        }
        if (HAS_WIDE_TEXTURES) limit_to_one(&values, material->flags & MATERIAL_UNLIT);
    }
    if (HAS_TANGENTS && material->flags & MATERIAL_NEEDS_TANGENT) {
        const Frame frame = tangent_frame(scene, surface, values.normal);
        values.normal = mapped_normal(frame, local_values.normal, material->normal_scale);
        values.coat_normal = mapped_normal(frame, local_values.coat_normal, material->coat_normal_scale);
        values.tangent = to_world(frame, (float3)(local_values.anisotropy, 0));
        values.anisotropy = HAS_ANISOTROPY ? length(local_values.anisotropy) : 0;
    }
    return values;
}

/// The fraction of the emitted light that the clear coat reflects back, as in KHR_materials_clearcoat.
INLINE float emission_lost_to_coat(const Scene* scene, const SurfacePoint* surface, __global const Material* material,
                                   const Attributes* attributes, float3 wo) {
    float coat = material->coat;
#pragma unroll 1
    for (uint i = 0; HAS_DETAIL_TEXTURES && i < material->texture_count; ++i) {
        const uint index = material->first_texture + i;
        if ((scene->textures[index].slot_channel & 0xFF) == SLOT_COAT)
            coat *= sample_number(scene, index, attributes->uvs);
    }
    float2 bulge;
    return coat *
           mix(COAT_REFLECTANCE, 1.0f, schlick_weight(fabs(dot(wo, interpolated_normal(scene, surface, &bulge)))));
}

/// The radiance that is emitted towards `wo`. Textures are read without mip mapping, so that light sampling and BSDF
/// sampling see the same emitter.
INLINE float3 emission_at(const Scene* scene, const SurfacePoint* surface, __global const Material* material,
                          const Attributes* attributes, float3 wo) {
    if (!(material->flags & MATERIAL_DOUBLE_SIDED) && dot(wo, surface->normal) <= 0) return 0;
    float3 radiance = unpack3(material->emission);
    if (HAS_EMISSION_TEXTURES && material->emission_texture != NONE) {
        radiance *= sample_texture(scene, material->emission_texture, attributes->uvs, FINEST_LEVEL).xyz;
    }
    if (HAS_COATED_EMITTERS && material->coat > 0)
        radiance *= 1 - emission_lost_to_coat(scene, surface, material, attributes, wo);
    return radiance;
}
