#pragma once

// Carries a ray through the media between its origin and the surface that it hits.
//
// The ray is cut into segments at the invisible boundaries that it crosses. A segment lies in one homogeneous medium,
// whose free flight is sampled exactly, for a colour channel that is chosen by the path's throughput. The grids add to
// that medium wherever they are. They are sampled by spectral tracking (Kutz et al. 2017), and their transmittance is
// estimated by ratio tracking (Novak et al. 2014), both over the majorants of their cells. Absorption never ends a
// flight, but lowers its weight.

#include "integrators/path.h"
#include "math/sampling.h"
#include "shading/volumes.h"
#if HAS_BOUNDARIES
#include "traversal/traversal.h"
#endif

/// A flight that takes more steps through the grids than this counts as absorbed.
#define MAX_TRACKING_STEPS 16384

/// What a flight is for. It is a constant at each call.
typedef enum {
    TO_NEXT_EVENT,
    FOR_TRANSMITTANCE,
    FOR_FEATURES  ///< a transmittance that is biased, but has little noise
} FlightPurpose;

typedef struct {
    float3 weight;      ///< starts as the path's throughput
    float3 emitted;     ///< includes that throughput
    MediumStack media;  ///< at its end
    bool scatters;      ///< whether it ends in a medium
    float distance;     ///< to that point; for features, to where the grids have hidden half of what lies behind
    float asymmetry;    ///< of the phase function there
    bool meets_grid;    ///< for features: whether it crosses a cell that is not empty
} Flight;

/// The part of a ray that lies in one homogeneous medium.
typedef struct {
    float from, to;
    float3 scattering, extinction;
    float3 probabilities;  ///< of sampling the distance for each channel
} Segment;

INLINE Segment segment_in(const Scene* scene, Ray ray, MediumStack media, float from, float to) {
    __global const Medium* medium = scene->media + current_medium(scene, media);
    if (media == AIR) {
        const float2 inside = clip_to_box(ray.origin, SAFE_INVERSE(ray.direction), medium->low.xyz, medium->high.xyz);
        from = fmax(from, inside.x);
        to = fmin(to, inside.y);
    }
    // A ray that never leaves a solid has come out through a hole in it.
    const Segment segment = {from, to < FAR_AWAY ? fmax(to, from) : from, unpack3(medium->scattering),
                             unpack3(medium->scattering) + unpack3(medium->absorption), (float3)(0)};
    return segment;
}

/// The transmittance up to `t`, divided by the probability of getting so far, or by the pdf of scattering there.
INLINE float3 segment_weight(const Segment* segment, float t, bool scatters) {
    const float length = clamp(t, segment->from, segment->to) - segment->from;
    const float3 density = scatters ? segment->scattering : (float3)(1);
    const float pdf = dot(segment->probabilities, density * native_exp(-length * segment->scattering));
    return pdf > 0 ? density * native_exp(-length * segment->extinction) / pdf : (float3)(0);
}

/// Handles a collision with the majorant, which either scatters the flight or lets it go on.
INLINE void collide(VolumePoint point, float majorant, FlightPurpose purpose, float u, Flight* flight) {
    const float3 passed = flight->weight * fmax(majorant - point.extinction, 0.0f);
    const float3 scattered = purpose == TO_NEXT_EVENT ? flight->weight * point.scattering : (float3)(0);
    const float total = mean3(passed) + mean3(scattered);
    flight->scatters = u * total < mean3(scattered);
    const float3 chosen = flight->scatters ? scattered : passed;
    flight->weight = mean3(chosen) > 0 ? chosen * (total / (mean3(chosen) * majorant)) : (float3)(0);
    if (flight->scatters) flight->asymmetry = point.asymmetry / mean3(point.scattering);
}

/// Follows the flight through the grids from `t` to `end`. The segment dims what they emit.
INLINE void track_grids(const Scene* scene, Ray ray, const Segment* segment, float t, float end, FlightPurpose purpose,
                        uint* random, Flight* flight) {
    const GridRay first = grid_ray(scene->volumes, ray);
    const float dim = 0.125f * max3(flight->weight);
    float majorant = 0, cell_end = t;
    // One loop enters the cells and finds the collisions, so that the lanes of a warp need not wait for each other.
#pragma unroll 1
    for (uint steps = 0; steps < MAX_TRACKING_STEPS; ++steps) {
        if (t >= cell_end) {
            if (t >= end) return;
            cell_end = end;
            majorant = total_majorant(scene, ray, first, t, &cell_end);
        }
        const float start = t, u = next_float(random);
        t = purpose == FOR_FEATURES && majorant > 0 ? mix(t, cell_end, u)
                                                    : fmin(t + sample_exponential(u, majorant), cell_end);
        if (t >= cell_end) continue;
        const VolumePoint point = sample_volumes(scene, ray, first, t, next_bits(random));
        if (purpose == FOR_FEATURES) {
            flight->weight *= native_exp((start - cell_end) * point.extinction);
            flight->meets_grid = true;
            if (max3(flight->weight) < 0.5f) flight->distance = fmin(flight->distance, t);
            if (max3(flight->weight) < 0.01f) break;
            t = cell_end;
            continue;
        }
        if (purpose == TO_NEXT_EVENT && max3(point.emission) > 0)
            flight->emitted += flight->weight * segment_weight(segment, t, false) * point.emission / majorant;
        collide(point, majorant, purpose, purpose == TO_NEXT_EVENT ? next_float(random) : 0, flight);
        if (flight->scatters) {
            flight->distance = t;
            return;
        }
        if (max3(flight->weight) > dim) continue;
        if (next_float(random) * 2 * dim >= max3(flight->weight)) break;
        flight->weight *= 2 * dim / max3(flight->weight);
    }
    flight->weight = 0;
}

INLINE void cross_segment(const Scene* scene, Ray ray, float from, float to, FlightPurpose purpose, float2 u,
                          uint* random, Flight* flight) {
    Segment segment = segment_in(scene, ray, flight->media, from, to);
    float stop = INFINITY;
    if (purpose == TO_NEXT_EVENT) {
        segment.probabilities = channel_probabilities(flight->weight);
        stop =
            segment.from + sample_exponential(u.x, dot(choose_channel(segment.probabilities, u.y), segment.scattering));
    }
    const bool stops = stop < segment.to;
    const float end = stops ? stop : to;
    if (HAS_GRIDS && scene->volume_count > 0) track_grids(scene, ray, &segment, from, end, purpose, random, flight);
    if (purpose != TO_NEXT_EVENT) {
        flight->weight *= native_exp((segment.from - segment.to) * segment.extinction);
    } else if (segment.to > segment.from) {
        flight->weight *=
            segment_weight(&segment, flight->scatters ? flight->distance : end, stops && !flight->scatters);
    }
    if (!stops || flight->scatters) return;
    flight->scatters = true;
    flight->distance = stop;
    flight->asymmetry = scene->media[current_medium(scene, flight->media)].asymmetry;
}

/// The ray's direction must have length 1. `u` is for the first segment, and the ray's seed for all else.
INLINE Flight fly(const Scene* scene, Ray ray, MediumStack media, float3 weight, FlightPurpose purpose, float2 u) {
    Flight flight = {weight, (float3)(0), media, false, ray.t_max, 0, false};
    uint random = hash(ray.seed);
#if HAS_BOUNDARIES
    Hit boundaries[MAX_PANES];
    uint count = scene->has_boundaries ? trace_ray(scene, ray, BOUNDARY_QUERY(boundaries)).pane_count : 0;
#pragma unroll 1
    for (float from = 0; max3(flight.weight) > 0; u = (float2)(next_float(&random), next_float(&random))) {
        uint nearest = 0;
        for (uint i = 1; i < count; ++i) nearest = boundaries[i].distance < boundaries[nearest].distance ? i : nearest;
        const float to = count > 0 ? boundaries[nearest].distance : ray.t_max;
        cross_segment(scene, ray, from, to, purpose, u, &random, &flight);
        if (count == 0 || flight.scatters) break;
        flight.media = cross_boundaries(scene, flight.media, boundaries[nearest].touching, 0);
        boundaries[nearest] = boundaries[--count];
        from = to;
    }
#else
    if (max3(weight) > 0) cross_segment(scene, ray, 0, ray.t_max, purpose, u, &random, &flight);
#endif
    return flight;
}

/// The flight of a path's ray. For the same path, every pass gets the same one.
INLINE Flight fly_towards(const Scene* scene, Sampler sampler, const Path* path, Ray ray, Hit hit,
                          FlightPurpose purpose) {
    ray =
        make_ray(ray.origin, ray.direction, is_miss(hit) ? FAR_AWAY : hit.distance, hash2(path_bits(path, sampler), 5));
    return fly(scene, ray, path->media, path->throughput, purpose,
               sample_2d(sampler, FIRST_FLIGHT_DIMENSION + path->depth));
}

/// What is left of the radiance at the end of a shadow ray, which starts in these media.
INLINE float3 attenuated(const Scene* scene, Ray ray, MediumStack media, float3 radiance) {
    const float scale = fast_length(ray.direction);
    ray = make_ray(ray.origin, ray.direction / scale, ray.t_max < FAR_AWAY ? ray.t_max * scale : FAR_AWAY, ray.seed);
    return fly(scene, ray, media, radiance, FOR_TRANSMITTANCE, (float2)(0)).weight;
}
