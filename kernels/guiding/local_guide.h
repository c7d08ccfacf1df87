#pragma once

// How the guide steers a path at one surface: which way it goes on, and which of its rays are worth tracing.

#include "guiding/directions.h"
#include "guiding/grid.h"
#include "integrators/interaction.h"
#include "shading/bsdf.h"

// A cell is used once it has seen this many vertices. As a cache it needs more, because its errors then show.
#define TRUSTED_VERTICES 24
#define TRUSTED_CACHE_VERTICES 128

// A ray is always traced if it is expected to add at least this fraction of its pixel's value.
#define WORTHWHILE_BOUNCE_RAY 0.5f
#define WORTHWHILE_SHADOW_RAY 0.08f

/// No path has a lower probability of going on, so that a cell which seems too dark causes no fireflies.
#define MIN_SURVIVAL 0.1f

/// The share of a cell's direct light that counts towards the estimate of a pixel.
#define DIRECT_SHARE 0.3f

/// While the guide serves as a cache, no bounce adds more than this many times the estimate of its pixel.
#define FIREFLY_LIMIT 48.0f

/// The guide at one vertex of a path.
typedef struct {
    GridPoint point;
    uint index;                      ///< of the cell, or NO_CELL
    __global const GuideCell* cell;  ///< null if there is no cell, or if it has not learned enough yet
    float rough_share;               ///< of the BSDF's samples, which go to lobes that are wide enough to be guided
    float probability;               ///< of sampling the next direction from the cell instead of from the BSDF
} LocalGuide;

INLINE bool has_cell(const LocalGuide* local_guide) {
    return IS_GUIDED && local_guide->cell;
}

/// The value for Path::light_cell.
INLINE uint light_cell(const LocalGuide* local_guide) {
    return has_cell(local_guide) ? local_guide->index : NO_CELL;
}

INLINE void clear_local_guide(LocalGuide* local_guide) {
    local_guide->index = NO_CELL;
    local_guide->cell = 0;
    local_guide->rough_share = local_guide->probability = 0;
}

/// Finds the surface's cell. The cell has learned the product of the light and the cosine, so it takes over some of the
/// samples of the diffuse lobe and of rough reflections. The other lobes keep theirs.
INLINE void guide_bsdf(const Guide* guide, const SurfaceInteraction* surface, Bsdf* bsdf, LocalGuide* local_guide) {
    if (!IS_GUIDED) return;
    const float roughness = saturate(2.5f * (fmin(bsdf->alpha.x, bsdf->alpha.y) - 0.1f));
    const float rough_share = bsdf->probability[LOBE_DIFFUSE] + roughness * bsdf->probability[LOBE_SPECULAR];
    if (rough_share < 0.05f) return;

    local_guide->rough_share = rough_share;
    local_guide->point = grid_point(&guide->view, surface->point.position, surface->side);
    local_guide->index = find_cell(guide, local_guide->point);
    __global const GuideCell* cell = guide->cells + local_guide->index;
    if (cell->vertices < TRUSTED_VERTICES) return;
    local_guide->cell = cell;
    local_guide->probability = rough_share * cell->guided_share;
    bsdf->probability[LOBE_DIFFUSE] *= 1 - cell->guided_share;
    bsdf->probability[LOBE_SPECULAR] *= 1 - roughness * cell->guided_share;
}

/// As eval_bsdf, but the pdf is that of the mixture of the BSDF's samples and the guide's.
INLINE BsdfValue eval_guided(const Bsdf* bsdf, const LocalGuide* local_guide, BsdfDirection direction) {
    BsdfValue f = eval_bsdf(bsdf, direction);
    if (IS_GUIDED && local_guide->probability > 0 && !direction.is_transmission && direction.delta_lobe == NO_LOBE) {
        const DirectionBin bin = bin_of_direction(local_guide->point.facing, direction.wi);
        f.pdf += local_guide->probability * bin_pdf(local_guide->cell, bin);
    }
    return f;
}

/// As sample_bsdf, for that mixture. `u` itself chooses between the two, so that the samples of each stay stratified.
INLINE bool sample_guided(const Bsdf* bsdf, const LocalGuide* local_guide, float u_lobe, float2 u,
                          BsdfDirection* direction) {
    const float guided = local_guide->probability;
    if (IS_GUIDED && u.x < guided) {
        u.x = remap_sample(u.x, 0, guided);
        direction->wi = sample_cell_direction(local_guide->cell, local_guide->point.facing, u);
        direction->is_transmission = false;
        direction->delta_lobe = NO_LOBE;
        return true;
    }
    if (IS_GUIDED) {
        u.x = remap_sample(u.x, guided, 1 - guided);
        u_lobe *= 1 - guided;
    }
    return sample_bsdf(bsdf, u_lobe, u, direction);
}

/// Estimates the pixel's value at the path's first cell. A cell may be partly in shadow, and too high an estimate would
/// make the pixels there noisy, so direct light counts only in part.
INLINE void estimate_pixel(const LocalGuide* local_guide, const Bsdf* bsdf, float3 emitted, Path* path) {
    if (!has_cell(local_guide) || path->pixel_estimate > 0) return;
    const float light = local_guide->cell->indirect + DIRECT_SHARE * local_guide->cell->direct;
    path->pixel_estimate = upper_half(mean3(emitted) + mean3(path->throughput) * bsdf->albedo * light);
}

/// The probability with which a path goes on follows what it is expected to add to its pixel (Vorba and Křivánek 2016,
/// "Adjoint-driven Russian roulette and splitting"). The cell knows nothing of the light in a sharp reflection, so the
/// share of those lobes always goes on.
INLINE float guided_survival(const LocalGuide* local_guide, const Bsdf* bsdf, const Path* path) {
    const float expected = mean3(path->throughput) * bsdf->albedo * local_guide->cell->indirect;
    const float lowest = fmax(1 - local_guide->rough_share, MIN_SURVIVAL);
    return clamp(expected / (WORTHWHILE_BOUNCE_RAY * path->pixel_estimate), lowest, 1.0f);
}

/// The probability with which a shadow ray is traced. It is lower if the ray can add little to the pixel, and if the
/// cell hardly ever sees the light's cluster.
INLINE float shadow_ray_probability(const LocalGuide* local_guide, const Path* path, uint cluster, float3 radiance) {
    const float worth =
        path->pixel_estimate > 0 ? fmin(mean3(radiance) / (WORTHWHILE_SHADOW_RAY * path->pixel_estimate), 1.0f) : 1;
    if (!has_cell(local_guide)) return worth;
    return worth * local_guide->cell->shadow_ray_probability[cluster] * (1.0f / CDF_TOTAL);
}

/// Whether the path could take all further light from this surface's cell, as from a radiance cache. The cell's edges
/// must not show. So the path must have come by a rough bounce, and if that was its first, from some way off.
INLINE bool may_end_in_cache(const LocalGuide* local_guide, const Path* path, float distance) {
    if (!IS_GUIDED || local_guide->rough_share < 0.6f) return false;
    const bool is_blurred = path->light_cell != NO_CELL && path->pdf > 0 && path->pdf < 30;
    const float smallest_cell = ldexp(1.0f, local_guide->point.exponent);
    return is_blurred && (path->depth > 1 || distance > 6 * smallest_cell);
}

/// A deeper path has fewer bounces left than the cache holds, and would get too much light.
INLINE bool has_cache(const Guide* guide, const LocalGuide* local_guide, const Path* path) {
    return has_cell(local_guide) && guide->view.is_cache && path->depth < 3 &&
           local_guide->cell->cache.w > TRUSTED_CACHE_VERTICES;
}

/// Such a path gains this times the cached light. The lobes other than the diffuse one count as white and diffuse.
INLINE float3 cache_weight(const Bsdf* bsdf, const Path* path) {
    return path->throughput * (bsdf->diffuse + (bsdf->albedo - max3(bsdf->diffuse)));
}

/// Dims a contribution that is far brighter than its pixel is expected to be.
INLINE float3 without_firefly(const Path* path, float3 radiance) {
    const float limit = FIREFLY_LIMIT * path->pixel_estimate;
    return limit > 0 && mean3(radiance) > limit ? radiance * (limit / mean3(radiance)) : radiance;
}
