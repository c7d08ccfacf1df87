// Traces the paths from which the guide learns. They add nothing to the picture.
//
// A path is traced to its end, and then its vertices are visited backwards, so that each knows the light that its ray
// found. The light that a diffuse surface reflects after further bounces is not taken from the rest of the path alone,
// but mostly from that surface's cell (Dahm and Keller 2017, "Learning light transport the reinforced way"). That has
// far less noise. Its errors can only make the guide less good, because paths use the guide just for their choices.

#define IS_TRAINING 1

#include "guiding/sums.h"
#include "integrators/camera.h"
#include "integrators/integrators.h"
#include "integrators/panes.h"

// With more registers, a GPU could not hold all the paths of a live view's pass at once.
#define MAX_REGISTERS 128

/// A training path ends after this many hits, even if the view allows more bounces.
#define MAX_VERTICES 13

/// The largest cells have nothing to fall back on, so they are made after fewer visits than the others.
#define VISITS_FOR_LARGEST_CELL 8

/// How much of a diffuse surface's indirect light is taken from its cell.
#define CELL_WEIGHT 0.85f

/// Reflected light is found with more noise than emitted light, so it deserves more rays (Rath et al. 2020,
/// "Variance-aware path guiding"). It counts as this many times brighter.
#define REFLECTED_WEIGHT 1.7f

typedef struct {
    __global GuideSums* sums;
    __global GuideCandidate* candidates;
    __global uint* new_slots;
    __global GuideCounters* counters;
} Learner;

/// What the way back needs of a vertex. Its amounts of light include the path's throughput.
typedef struct {
    uint cell;  ///< NO_CELL if nothing is learned from the vertex's ray
    uint bin;
    float emitted;
    float reflected;  ///< from the shadow ray and from the cell
    float passed;     ///< the fraction of what the next ray finds that is added to `reflected`

    // These turn what the next ray finds into terms of the cell's sums.
    float to_indirect;
    float to_moment;
} TrainingVertex;

/// What a path found beyond the vertex at which it could have ended in the cache. Unlike the cells' other estimates,
/// this comes from the path alone, and so from just as many bounces as the view has left there. The cache is the
/// sum of the lights over the sum of the weights, so on average it gives a path what that would have found.
typedef struct {
    uint cell;
    float weight;
    float3 light;
} CacheSample;

/// Counts a visit to the next smaller cell at this point that could be made.
INLINE void visit_candidate(const Guide* guide, const Learner* learner, GridPoint point) {
    uint candidate = 0, parent = NONE;
    bool has_candidate = false;
#pragma unroll 1
    for (int level = 0; level < GRID_LEVELS && parent == NONE; ++level) {
        const uint key = cell_key(point, level);
        if (cell_of_key(guide, key) != NO_CELL) parent = key & SLOT_MASK;
        if (guide->slots[key & SLOT_MASK] != 0) continue;
        candidate = key;
        has_candidate = true;
    }
    if (!has_candidate) return;
    const uint needed = guide->view.visits_for_cell;
    const uint slot = candidate & SLOT_MASK, visits = parent == NONE ? needed / VISITS_FOR_LARGEST_CELL : 1;
    atomic_max(&learner->candidates[slot].claim, parent == NONE ? candidate : (candidate & ~SLOT_MASK) | parent);
    const uint before = atomic_add(&learner->candidates[slot].visits, visits);
    if (before >= needed || before + visits < needed) return;
    const uint entry = atomic_inc(&learner->counters->new_cells);
    if (entry < GUIDE_CELLS) learner->new_slots[entry] = slot;
}

/// `found` is what the vertex's shadow ray added to the path.
INLINE void learn_direct_light(__global GuideSums* sums, const ShadeResult* result, float found, uint bits) {
    const float light = found / mean3(result->white);
    const uint cluster = result->shadow.cluster;
    atomic_add(&sums->vertices, COUNT_UNIT);
    add_radiance(&sums->direct, light);
    if (!has_cell(&result->guide) || !needs_tracing(&result->shadow)) return;
    atomic_add(&sums->shadow_rays[cluster], COUNT_UNIT);
    if (!(found > 0)) return;
    atomic_add(&sums->unblocked_rays[cluster], COUNT_UNIT);
    // With its MIS weight, a cluster that is rarely picked would seem dim, and be picked more rarely still.
    const float unweighted = light / fmax(mis_weight(result->shadow.mis), 0.05f);
    const float probability = cdf_probability(result->guide.cell->cluster_cdf, cluster);
    add_second_moment(&sums->clusters[cluster], unweighted * sqrt(probability), sums->cluster_scale, bits);
}

/// `path` has moved past the vertex, and `found` is what its shadow ray added.
INLINE TrainingVertex describe_vertex(const ShadeResult* result, const Path* path, float found) {
    TrainingVertex vertex = {.emitted = mean3(result->radiance), .reflected = found, .passed = 1};
    if (has_cell(&result->guide)) {
        // A path that the roulette ended has no other estimate, and one that survived it has been made brighter.
        vertex.reflected += CELL_WEIGHT * mean3(result->diffuse) * result->guide.cell->indirect;
        vertex.passed -= CELL_WEIGHT * result->diffuse_share;
    }
    if (result->guide.index == NO_CELL || !result->continues || result->pdf == 0) return vertex;
    const DirectionBin bin = bin_of_direction(result->guide.point.facing, result->next_ray.direction);
    // A narrow lobe rarely samples some directions, and their weights would be very large.
    const float pdf = fmax(result->pdf, result->cosine / (16 * PI));
    const float to_radiance = (result->cosine / PI) / mean3(path->throughput);
    vertex.cell = result->guide.index;
    vertex.bin = bin.index;
    vertex.to_indirect = to_radiance / pdf;
    vertex.to_moment = to_radiance * rsqrt(pdf * bin.density);
    return vertex;
}

INLINE void learn_indirect_light(const Learner* learner, const TrainingVertex* vertices, uint count, uint bits) {
    float emitted = 0, reflected = 0;
#pragma unroll 1
    while (count-- > 0) {
        const TrainingVertex vertex = vertices[count];
        if (vertex.cell != NO_CELL) {
            __global GuideSums* sums = learner->sums + vertex.cell;
            add_radiance(&sums->indirect, (emitted + reflected) * vertex.to_indirect);
            if (vertex.bin != NONE) {
                add_second_moment(&sums->directions[vertex.bin],
                                  (emitted + REFLECTED_WEIGHT * reflected) * vertex.to_moment, sums->direction_scale,
                                  hash2(bits, count));
            }
        }
        reflected = vertex.reflected + vertex.passed * (emitted + reflected);
        emitted = vertex.emitted;
    }
}

/// A sample counts by its share of its pixel. Otherwise bright pixels would decide a cell's value, and spill their
/// light into the dark ones.
INLINE void learn_cache(__global GuideSums* sums, CacheSample sample, float pixel_estimate) {
    if (!(pixel_estimate > 0)) return;
    sample.light /= pixel_estimate;
    sample.weight /= pixel_estimate;
    add_radiance(&sums->cache[0], sample.light.x);
    add_radiance(&sums->cache[1], sample.light.y);
    add_radiance(&sums->cache[2], sample.light.z);
    add_radiance(&sums->cache[3], sample.weight);
    atomic_add(&sums->cache_vertices, COUNT_UNIT);
}

/// Each work-item follows one path from a random pixel of the full image. The paths are numbered through all the
/// passes.
__kernel void train_guide(SCENE_PARAMETERS, GUIDE_PARAMETERS const View view, const Camera eye, const uint first_path,
                          const uint path_count, __global const MediumStack* camera_media,
                          __global GuideSums* guide_sums, __global GuideCandidate* guide_candidates,
                          __global uint* guide_new_slots, __global GuideCounters* guide_counters) {
    const Scene scene = SCENE_OF_VIEW(0);
    const Guide guide = GUIDE_FROM_PARAMETERS;
    const Learner learner = {guide_sums, guide_candidates, guide_new_slots, guide_counters};
    if (get_global_id(0) >= path_count) return;

    const Sampler sampler = whole_image_sampler(&view, first_path + get_global_id(0));
    Path path = start_path(&view, *camera_media);
    Ray ray = generate_ray(&eye, &view, random_pixel(&view, sampler), sampler);
    Query query = BOUNCE_QUERY;
    query.culled_materials = view.culled_materials;
    TrainingVertex visited[MAX_VERTICES];
    CacheSample cached = {NO_CELL};
    uint count = 0;
#pragma unroll 1
    for (bool continues = true; continues && count < MAX_VERTICES; ++count) {
        // If parts of the record are left undefined here, NVIDIA's compiler goes into an endless loop.
        ShadeResult result = {0};
        clear_result(&result);
        const uint bits = hash2(path_bits(&path, sampler), 4);
        shade(&scene, &guide, &view, sampler, &path, ray, trace_ray(&scene, ray, query).hit, &result);
        const float3 found = needs_tracing(&result.shadow) ? trace_shadow_ray(&scene, &result.shadow) : (float3)(0);
        if (result.guide.rough_share > 0) visit_candidate(&guide, &learner, result.guide.point);
        if (result.guide.index != NO_CELL && result.scatters) {
            learn_direct_light(guide_sums + result.guide.index, &result, mean3(found), bits);
        }
        visited[count] = describe_vertex(&result, &path, mean3(found));
        cached.light += result.radiance + found;
        if (cached.cell == NO_CELL && result.cache_weight > 0) {
            cached = (CacheSample){result.guide.index, result.cache_weight, (float3)(0)};
            // The cache holds the light in its own colour, without the tint of the surfaces so far.
            path.throughput = mean3(path.throughput);
        }
        continues = result.continues;
        ray = result.next_ray;
        query.culled_materials = 0;
    }
    if (cached.cell != NO_CELL) learn_cache(guide_sums + cached.cell, cached, path.pixel_estimate);
    learn_indirect_light(&learner, visited, count, sample_bits(sampler, FIRST_FREE_DIMENSION));
}
