#pragma once

// Turns a hit into a surface interaction. The integrators, the layers and the denoiser all start from here.

#include "integrators/path.h"
#include "shading/material.h"

typedef struct {
    SurfacePoint point;
    Attributes attributes;
    __global const Material* material;
    float3 wo;    ///< points back along the ray
    float3 side;  ///< the geometric normal on the side of `wo`

    // prepare_scattering fills in the rest.
    MediumStack far_media;  ///< of a ray that goes through the surface
    float bulge;            ///< of the smooth surface on the side of `wo`; 0 if the surface lets light through
} SurfaceInteraction;

/// `hit` must not be a miss.
INLINE SurfaceInteraction interaction_at(const Scene* scene, Ray ray, Hit hit) {
    SurfaceInteraction surface;
    surface.point = hit_point(scene, hit);
    surface.attributes = attributes_at(scene, surface.point.triangle, surface.point.barycentrics);
    surface.material = scene->materials + surface.point.triangle.material;
    surface.wo = -ray.direction;
    surface.side = dot(ray.direction, surface.point.normal) > 0 ? -surface.point.normal : surface.point.normal;
    // The next ray must start clear of both faces, which may be up to two margins apart. `error` already covers the
    // part of a margin that is due to the size of the triangle, but only once.
    if (HAS_GLASS && hit.touching != 0) {
        surface.point.error = 8 * surface.point.error + 4 * TIE_MARGIN(max3(fabs(ray.origin)), hit.distance);
    }
    return surface;
}

INLINE bool is_front(const SurfaceInteraction* surface) {
    return dot(surface->side, surface->point.normal) > 0;
}

INLINE bool is_pane(const SurfaceInteraction* surface) {
    return HAS_THIN && surface->material->flags & MATERIAL_PANE;
}

INLINE bool is_emitter(const SurfaceInteraction* surface) {
    return HAS_EMITTERS && surface->material->flags & MATERIAL_EMITS;
}

INLINE bool is_unlit(const SurfaceInteraction* surface) {
    return HAS_UNLIT && surface->material->flags & MATERIAL_UNLIT;
}

INLINE bool is_shadow_catcher(const Scene* scene, Hit hit) {
    return HAS_SHADOW_CATCHER && !is_miss(hit) &&
           scene->materials[scene->triangles[hit.triangle].material].flags & MATERIAL_SHADOW_CATCHER;
}

INLINE float3 emitted_radiance(const Scene* scene, const SurfaceInteraction* surface) {
    return emission_at(scene, &surface->point, surface->material, &surface->attributes, surface->wo);
}

/// The material's parameters, with the mip levels that the path's cone selects at `distance`. For the same path, every
/// pass gets the same values.
INLINE MaterialValues material_values(const Scene* scene, const SurfaceInteraction* surface, const Path* path,
                                      Sampler sampler, float distance) {
    float footprint = native_log2(cone_width(path->cone, distance) + 1e-30f) + to_unit_float(path_bits(path, sampler));
    // A shadow ray could have come the same way, and both must see the same pane.
    if (path->pdf > 0 && is_pane(surface)) footprint = FINEST_LEVEL;
    return evaluate_material(scene, &surface->point, surface->material, &surface->attributes, footprint, HAS_TEXTURES);
}

/// The shading normal, turned to the side of the surface that the ray came from.
INLINE float3 visible_normal(const SurfaceInteraction* surface, const MaterialValues* values) {
    return dot(values->normal, surface->side) < 0 ? -values->normal : values->normal;
}

/// Completes the interaction. At the boundary of a solid, it also gives `*values` the index that results from the media
/// on the two sides.
INLINE void prepare_scattering(const Scene* scene, const Path* path, Hit hit, SurfaceInteraction* surface,
                               MaterialValues* values) {
    const bool enters = is_front(surface);
    const bool passes_light =
        values->transmission > 0 || (HAS_DIFFUSE_TRANSMISSION && values->diffuse_transmission.w > 0);
    surface->bulge = passes_light ? 0 : enters ? values->bulge.x : values->bulge.y;
    surface->far_media = path->media;
    const uint own = surface->material->medium;
    if (!HAS_GLASS || (own == AIR && hit.touching == 0)) return;
    surface->far_media = cross_boundaries(scene, path->media, solid_face(own, enters), hit.touching);
    if (own == AIR || (HAS_OTHER_MODELS && values->flags & MATERIAL_RELATIVE_IOR)) return;

    // A ray can leave a solid that it was not seen to enter, if the solid is open or the camera is partly inside it.
    const uint near = enters || surface->far_media != path->media ? current_medium(scene, path->media) : own;
    const uint far = current_medium(scene, surface->far_media);
    values->ior = scene->media[enters ? far : near].ior / scene->media[enters ? near : far].ior;
    values->same_medium = near == far;
}

/// The origin of a ray that leaves the surface in the direction `wi`.
///
/// Near the edge of the shadow on a coarse mesh, the shading normal still faces the light where the flat triangle has
/// already turned away, so the mesh would shadow itself in steps. Rays that graze the triangle therefore start from the
/// smooth surface above it (Hanika 2021, "Hacking the shadow terminator"). Steeper rays start from the triangle, which
/// keeps contact shadows in their place.
INLINE float3 ray_origin(const SurfaceInteraction* surface, float3 wi, bool is_transmission) {
    const float lift = surface->bulge * saturate(1 - 10 * dot(wi, surface->side));
    return offset_origin(&surface->point, is_transmission ? -surface->side : surface->side) + lift * surface->side;
}
