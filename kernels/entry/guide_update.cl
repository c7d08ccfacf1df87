// Turns the sums of a training pass into the cells that paths read. The three kernels run in the order of this file.

#include "guiding/directions.h"
#include "guiding/grid.h"
#include "guiding/sums.h"

/// A new cell starts from what its parent has learned, which counts as this many vertices.
#define INHERITED_VERTICES 768

/// This share of a cell's light samples is spread evenly over the clusters, for light that training has missed.
#define EVEN_CLUSTER_SHARE 0.1f

/// How much of a bin's second moment comes from its four neighbours.
#define BLUR 0.1f

/// A cell's sums never count for more vertices than this, so that they cannot overflow.
#define MAX_REMEMBERED_VERTICES 200000

/// When the guide is crowded, a cell that no path has visited in this many passes is removed.
#define MAX_IDLE_PASSES 16

/// Either all the new cells of a pass are made or none is, so that the result does not depend on their order.
INLINE uint cells_to_add(GuideCounters counters) {
    return counters.last_cell - counters.removed_cells + counters.new_cells < GUIDE_CELLS ? counters.new_cells : 0;
}

/// Multiplies the weight of all that a cell has seen by `factor`.
INLINE void fade(__global const GuideSums* from, float factor, __global GuideSums* to) {
    to->direct = wide_sum(wide_value(from->direct) * factor);
    to->indirect = wide_sum(wide_value(from->indirect) * factor);
    for (uint i = 0; i < 4; ++i) to->cache[i] = wide_sum(wide_value(from->cache[i]) * factor);
    to->cache_vertices = from->cache_vertices * factor;
    to->vertices = from->vertices * factor;
    to->direction_scale = from->direction_scale * rsqrt(factor);
    to->cluster_scale = from->cluster_scale * rsqrt(factor);
    for (uint i = 0; i < LIGHT_CLUSTERS; ++i) {
        to->shadow_rays[i] = from->shadow_rays[i] * factor;
        to->unblocked_rays[i] = from->unblocked_rays[i] * factor;
    }
}

/// The launch has GUIDE_CELLS work-items, of which each makes at most one cell. Paths find it after update_cells.
__kernel void add_cells(__global const GuideCounters* guide_counters, __global const uint* guide_new_slots,
                        __global const uint* guide_removed_cells, __global const uint* guide_slots,
                        __global GuideCandidate* guide_candidates, __global GuideSums* guide_sums) {
    const GuideCounters counters = *guide_counters;
    const uint entry = get_global_id(0);
    if (entry >= counters.new_cells || counters.new_cells > GUIDE_CELLS) return;
    const uint slot = guide_new_slots[entry], claim = guide_candidates[slot].claim;
    guide_candidates[slot] = (GuideCandidate){0, 0};
    if (cells_to_add(counters) == 0) return;

    const uint cell = entry < counters.removed_cells ? guide_removed_cells[counters.removed_cells - 1 - entry]
                                                     : counters.last_cell + 1 + entry - counters.removed_cells;
    // A cell without a parent names its own slot, which is still empty, and the sums of cell 0 are all 0.
    __global const GuideSums* parent = guide_sums + (guide_slots[claim & SLOT_MASK] & SLOT_MASK);
    __global GuideSums* sums = guide_sums + cell;
    fade(parent, fmin(INHERITED_VERTICES * COUNT_UNIT / (parent->vertices + 1.0f), 0.5f), sums);
    for (uint i = 0; i < LIGHT_CLUSTERS; ++i) sums->clusters[i] = parent->clusters[i];
    for (uint i = 0; i < GUIDE_BINS; ++i) sums->directions[i] = parent->directions[i];
    sums->key = (claim & ~SLOT_MASK) | slot;
    sums->idle_passes = 0;
    sums->earlier_vertices = NONE;
}

__kernel void count_cells(__global GuideCounters* guide_counters) {
    GuideCounters counters = *guide_counters;
    const uint added = cells_to_add(counters), reused = min(added, counters.removed_cells);
    counters.last_cell += added - reused;
    counters.removed_cells -= reused;
    counters.new_cells = 0;
    counters.is_crowded = counters.last_cell - counters.removed_cells > GUIDE_CELLS * 3 / 4;
    *guide_counters = counters;
}

/// Returns the sum of the weights. If that is 0, the last choice gets all the probability.
INLINE float write_cdf(const float* weights, uint count, __global ushort* cdf) {
    float total = 0, sum = 0;
    for (uint i = 0; i < count; ++i) total += weights[i];
    const float scale = total > 0 ? CDF_TOTAL / total : 0;
    for (uint i = 0; i + 1 < count; ++i) {
        sum += weights[i];
        cdf[i] = fmin(sum * scale + 0.5f, CDF_TOTAL);
    }
    cdf[count - 1] = CDF_TOTAL;
    return total;
}

INLINE bool cluster_exists(const Lighting* lighting, uint cluster) {
    return cluster == MAP_CLUSTER       ? lighting->map_probability > 0
           : cluster == DISTANT_CLUSTER ? lighting->distant_count > 0
                                        : cluster < lighting->tree_clusters;
}

/// The variance is lowest if each choice has a probability that follows the root of its second moment.
INLINE void write_clusters(const Lighting* lighting, __global const GuideSums* sums, __global GuideCell* cell) {
    float weights[LIGHT_CLUSTERS], total = 0, count = 0;
    for (uint i = 0; i < LIGHT_CLUSTERS; ++i) {
        weights[i] = cluster_exists(lighting, i) ? sqrt((float)sums->clusters[i]) : 0;
        total += weights[i];
        count += cluster_exists(lighting, i);
        // A cluster that no shadow ray has reached yet may still be visible from a small part of the cell.
        const float visible = (sums->unblocked_rays[i] + 0.25f * COUNT_UNIT) / (sums->shadow_rays[i] + COUNT_UNIT);
        cell->shadow_ray_probability[i] = CDF_TOTAL * clamp(6 * sqrt(visible), 1.0f / 16, 1.0f);
    }
    for (uint i = 0; i < LIGHT_CLUSTERS; ++i) {
        if (cluster_exists(lighting, i)) weights[i] += EVEN_CLUSTER_SHARE * fmax(total, 1.0f) / count;
    }
    write_cdf(weights, LIGHT_CLUSTERS, cell->cluster_cdf);
}

/// A bin's second moment, blended with those of its neighbours in case light falls there that training has missed.
INLINE float blurred_moment(__global const uint* moments, int column, int row) {
    __global const uint* own = moments + row * GUIDE_SIDE + column;
    const float around = (float)own[column > 0 ? -1 : 0] + own[column + 1 < GUIDE_SIDE ? 1 : 0] +
                         own[row > 0 ? -GUIDE_SIDE : 0] + own[row + 1 < GUIDE_SIDE ? GUIDE_SIDE : 0];
    return mix((float)*own, 0.25f * around, BLUR);
}

/// How many of the rough lobes' samples a cell takes over. Even a few vertices show where most of the light is, but the
/// BSDF keeps some samples for the light that the bins have missed, and gives up the last of those only slowly.
INLINE float guided_share(float vertices) {
    return 0.8f * vertices / (vertices + 96) + 0.1f * vertices / (vertices + 2048);
}

INLINE void write_directions(__global const GuideSums* sums, __global GuideCell* cell) {
    float rows[GUIDE_SIDE];
    for (int row = 0; row < GUIDE_SIDE; ++row) {
        float weights[GUIDE_SIDE];
        for (int column = 0; column < GUIDE_SIDE; ++column) {
            weights[column] = sqrt(blurred_moment(sums->directions, column, row));
        }
        rows[row] = write_cdf(weights, GUIDE_SIDE, cell->column_cdfs[row]);
    }
    const float total = write_cdf(rows, GUIDE_SIDE, cell->row_cdf);
    cell->guided_share = total > 0 ? guided_share(cell->vertices) : 0;
}

/// Rescales second moments so that they add up to MOMENT_TOTAL. While they are all 0, `guess` stands for the root of
/// their sum.
INLINE void normalise(__global uint* moments, uint count, float guess, __global float* scale) {
    float total = 0;
    for (uint i = 0; i < count; ++i) total += moments[i];
    if (total == 0) {
        *scale = guess > 0 ? sqrt(MOMENT_TOTAL) / guess : 0;
        return;
    }
    const float factor = MOMENT_TOTAL / total;
    for (uint i = 0; i < count; ++i) moments[i] = moments[i] * factor + 0.5f;
    *scale *= sqrt(factor);
}

/// The launch has one work-item for each cell. `decay` is the weight that the cell's sums keep in the next pass. If
/// it is 1, a cell forgets only as it sees something new.
__kernel void update_cells(const Lighting lighting, const float decay, __global GuideCounters* guide_counters,
                           __global uint* guide_removed_cells, __global uint* guide_slots,
                           __global GuideSums* guide_sums, __global GuideCell* guide_cells) {
    const uint index = get_global_id(0);
    __global GuideSums* sums = guide_sums + index;
    if (index == NO_CELL || index > guide_counters->last_cell || sums->idle_passes == NONE) return;
    const bool is_idle = sums->vertices == sums->earlier_vertices;
    const float new_share = 1 - fmin(sums->earlier_vertices / (sums->vertices + 1.0f), 1.0f);
    sums->idle_passes = is_idle ? sums->idle_passes + 1 : 0;
    if (guide_counters->is_crowded && sums->idle_passes > MAX_IDLE_PASSES) {
        sums->idle_passes = NONE;
        guide_slots[sums->key & SLOT_MASK] = 0;
        guide_removed_cells[atomic_inc(&guide_counters->removed_cells)] = index;
        return;
    }
    if (is_idle && decay == 1) return;

    __global GuideCell* cell = guide_cells + index;
    guide_slots[sums->key & SLOT_MASK] = (sums->key & ~SLOT_MASK) | index;
    const float vertices = sums->vertices * (1.0f / COUNT_UNIT), to_mean = 1 / (RADIANCE_UNIT * fmax(vertices, 1.0f));
    cell->vertices = vertices;
    cell->direct = wide_value(sums->direct) * to_mean;
    cell->indirect = wide_value(sums->indirect) * to_mean;
    const float3 cached = (float3)(wide_value(sums->cache[0]), wide_value(sums->cache[1]), wide_value(sums->cache[2]));
    cell->cache = (float4)(cached / (wide_value(sums->cache[3]) + 1), sums->cache_vertices * (1.0f / COUNT_UNIT));
    write_clusters(&lighting, sums, cell);
    write_directions(sums, cell);

    // Later paths know more, so each new vertex also takes the place of half an old one.
    const float kept = decay < 1 ? decay : 1 - 0.5f * new_share;
    fade(sums, fmin(kept, MAX_REMEMBERED_VERTICES / (vertices + 1)), sums);
    sums->earlier_vertices = sums->vertices;
    normalise(sums->clusters, LIGHT_CLUSTERS, 4 * cell->direct * sqrt(vertices), &sums->cluster_scale);
    normalise(sums->directions, GUIDE_BINS, 4 * cell->indirect * sqrt(vertices / GUIDE_BINS), &sums->direction_scale);
}
