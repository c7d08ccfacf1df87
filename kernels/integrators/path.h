#pragma once

// The state of a path between two hits, and how it is stored in the G-buffer and in the wavefront's queues.

#include "geometry/scene.h"
#include "math/random.h"
#include "shading/media.h"
#include "shared/frame.h"
#include "shared/queues.h"

// The camera takes the sampler's first dimensions, and then each scattering event takes its own.
enum { DIMENSION_PIXEL, DIMENSION_LENS, DIMENSION_CAMERA_BITS, CAMERA_DIMENSIONS };
enum { DIMENSION_CHOICES, DIMENSION_LIGHT, DIMENSION_BSDF, DIMENSION_BITS, SCATTERING_DIMENSIONS };

/// The flight after each event has one of the dimensions from here on.
#define FIRST_FLIGHT_DIMENSION 0x8000

/// No path reaches this dimension, so other passes can use it and those above it.
#define FIRST_FREE_DIMENSION 0x10000

// These values of Path::pdf say that light sampling could not have found the ray's direction, so an emitter that the
// ray hits counts in full.
#define AFTER_DELTA_BOUNCE 0.0f
#define ONLY_DELTA_BOUNCES (-1.0f)  // every bounce so far was a delta bounce
#define SEES_BACKDROP (-2.0f)       // the path has at most gone through smooth glass

/// This one says that the ray comes from a shadow catcher, whose direct light shadow_catcher.cl finds.
#define AFTER_CATCHER (-0.5f)

/// What a path carries from one hit to the next, besides its ray. It holds all that shading needs to know of the path's
/// past, so the paths of one launch need not be at the same depth. The normal and the cone are packed in the megakernel
/// too, so that both pipelines round them alike.
typedef struct {
    float3 throughput;
    float pdf;          ///< with which the ray's direction was sampled
    uint normal;        ///< the packed normal with which the last hit sampled the lights, or NO_DIRECTION
    uint cone;          ///< from pack_cone
    MediumStack media;  ///< the solids that the ray travels inside
    uint depth;         ///< the number of scattering events so far
    uint dimension;     ///< the first dimension of the sampler that the path has not used

    /// A path that passes a pane of thin glass keeps the `pdf` and the `normal` of the hit before the pane, because
    /// light sampling from there passes the pane too. This is the distance from that hit to the ray's origin.
    float pane_distance;

    // Only guided paths have these two.
    uint light_cell;       ///< the cell by which the last hit picked a light, or 0
    float pixel_estimate;  ///< the expected value of the path's pixel, from upper_half; 0 until it is known
} Path;

/// Drops the lower half of a float's bits.
INLINE float upper_half(float x) {
    return as_float(as_uint(x) & 0xFFFF0000u);
}

/// A ray cone chooses mip levels. It is stored as the upper halves of two floats: its width at the ray's origin, and
/// its spread in radians.
INLINE uint pack_cone(float width, float spread) {
    return as_uint(width) >> 16 | as_uint(upper_half(spread));
}

INLINE float cone_spread(uint cone) {
    return upper_half(as_float(cone));
}

INLINE float cone_width(uint cone, float distance) {
    return as_float(cone << 16) + distance * cone_spread(cone);
}

INLINE Path start_path(const View* view, MediumStack camera_media) {
    const Path path = {.throughput = (float3)(1),
                       .pdf = SEES_BACKDROP,
                       .normal = NO_DIRECTION,
                       .cone = pack_cone(view->camera_cone.x, view->camera_cone.y),
                       .media = camera_media,
                       .depth = 0,
                       .dimension = CAMERA_DIMENSIONS};
    return path;
}

/// The value of Path::pdf after a delta bounce. The path's media must be those from before it.
INLINE float pdf_after_delta(const Path* path, bool is_transmission) {
    const bool is_in_glass = is_transmission || (HAS_GLASS && path->media != AIR);
    return path->pdf > ONLY_DELTA_BOUNCES ? AFTER_DELTA_BOUNCE : is_in_glass ? path->pdf : ONLY_DELTA_BOUNCES;
}

/// Moves the path past a scattering event, at which its cone had the given width. The event adds to the cone's spread.
INLINE void advance_path(Path* path, float width, float added_spread) {
    path->cone = pack_cone(width, cone_spread(path->cone) + added_spread);
    ++path->depth;
    path->dimension += SCATTERING_DIMENSIONS;
}

/// Random bits for the path's next scattering event.
INLINE uint path_bits(const Path* path, Sampler sampler) {
    return sample_bits(sampler, path->dimension + DIMENSION_BITS);
}

INLINE Ray camera_ray_of(GBufferSample sample) {
    return make_ray(unpack3(sample.origin), unpack3(sample.direction), FAR_AWAY, 0);
}

INLINE Hit first_hit_of(GBufferSample sample) {
    const Hit hit = {sample.instance, sample.triangle, sample.distance,
                     sample.u,        sample.v,        HAS_GLASS ? sample.touching : 0};
    return hit;
}

/// The w of a sample. If the camera ray hit a surface, the sample's alpha is 1, and w is a positive number: in the
/// picture, the surface's reflectance for the light meter. Otherwise w is the alpha of the background, negated.
INLINE float sample_w(const View* view, Hit first_hit, float reflectance) {
    return !is_miss(first_hit) ? fmax(reflectance, 1e-6f) : view->transparent_background ? 0 : -1;
}

INLINE QueuedPath queue_path(Path path) {
    const QueuedPath queued = {.throughput = pack3(path.throughput),
                               .pdf = path.pdf,
                               .normal = path.normal,
                               .cone = path.cone,
                               .media = path.media,
                               .depth_and_dimension = path.depth << 16 | path.dimension};
    return queued;
}

INLINE Path dequeue_path(QueuedPath queued) {
    const Path path = {.throughput = unpack3(queued.throughput),
                       .pdf = queued.pdf,
                       .normal = queued.normal,
                       .cone = queued.cone,
                       .media = queued.media,
                       .depth = queued.depth_and_dimension >> 16,
                       .dimension = queued.depth_and_dimension & 0xFFFF};
    return path;
}

INLINE uint queue_guide_state(Path path) {
    return as_uint(path.pixel_estimate) | path.light_cell;
}

INLINE void dequeue_guide_state(uint queued, Path* path) {
    path->pixel_estimate = upper_half(as_float(queued));
    path->light_cell = queued & 0xFFFF;
}

INLINE Ray dequeue_ray(QueuedRay queued) {
    return make_ray(unpack3(queued.origin), unpack3(queued.direction), FAR_AWAY, queued.seed);
}

INLINE Ray dequeue_shadow_ray(QueuedShadowRay queued) {
    return make_ray(unpack3(queued.origin), unpack3(queued.direction), queued.t_max, queued.seed);
}

INLINE QueuedHit queue_hit(Hit hit) {
    const QueuedHit queued = {hit.u, hit.v, hit.triangle, hit.instance};
    return queued;
}

INLINE Hit dequeue_hit(QueuedHit queued, float distance, SolidFace touching) {
    const Hit hit = {queued.instance, queued.triangle, distance, queued.u, queued.v, touching};
    return hit;
}
