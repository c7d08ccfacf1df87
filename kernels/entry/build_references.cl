// The first step of the device's builder. It splits the leaves that have large, mostly empty boxes, and gives each of
// the resulting references a key by which it is sorted along a Morton curve.
//
// The splitting follows Karras and Aila 2013, "Fast parallel construction of high-quality bounding volume hierarchies".
// A tree has a budget of further references, which its leaves share in proportion to their priorities. A leaf is cut
// along the planes at which the Morton curve jumps furthest, because the top of the tree tends to divide there too.

#include "builder/boxes.h"
#include "builder/work_groups.h"
#include "shared/builder.h"
#include "shared/clipping.h"

/// The most references that splitting adds, for each leaf of a tree.
#define SPLIT_BUDGET 0.125f
#define MAX_PIECES 1024

#define GRID_CELLS (1 << MORTON_BITS / 3)

#define LEAF_PARAMETERS                                                                                   \
    __global const LeafRun *runs, __global const TrianglePair *pairs, __global const Instance *instances, \
        __global const FullNode *full_nodes

/// Grows with the leaf's size, and with the area that its box has beyond that of its triangles' projections. A
/// wall that lies along the axes gets 0. Its box is tight, and as one large leaf it costs a ray the fewest steps.
INLINE float priority_of(__global const TrianglePair* pair) {
    const float4 x = pair->axis[0], y = pair->axis[1], z = pair->axis[2];
    const float3 b = (float3)(x.y, y.y, z.y), shared = (float3)(x.z, y.z, z.z) - b;
    const float3 doubled_areas =
        fabs(cross(shared, (float3)(x.x, y.x, z.x) - b)) + fabs(cross(shared, (float3)(x.w, y.w, z.w) - b));
    const Bounds box = box_of_pair(pair);
    const float waste = fmax(half_area(box) - 0.5f * (doubled_areas.x + doubled_areas.y + doubled_areas.z), 0.0f);
    return sqrt(sqrt(waste) * max3(box.high - box.low));
}

INLINE LeafSummary summary_of(Bounds box, float priority, uint leaf_count) {
    return (LeafSummary){pack3(box.low), priority, pack3(box.high), leaf_count};
}

INLINE LeafSummary joined(LeafSummary a, LeafSummary b) {
    return summary_of(merged(BOUNDS_OF(a), BOUNDS_OF(b)), a.priority + b.priority, a.leaf_count + b.leaf_count);
}

LIST_KERNEL void summarise_runs(LEAF_PARAMETERS, const uint run_count, __global LeafSummary* run_summaries) {
    FOR_EACH_ELEMENT(i, run_count) {
        const LeafRun run = runs[i];
        Bounds box = empty_bounds();
        float priority = 0;
        for (uint leaf = run.first; leaf < run.first + run.count; ++leaf) {
            box = merged(box, box_of_child(leaf, pairs, instances, full_nodes));
            if (run.may_split) priority += priority_of(pairs + (leaf & CHILD_INDEX));
        }
        run_summaries[i] = summary_of(box, priority, run.may_split ? run.count : 0);
    }
}

/// A whole work-group sums one tree at a time. The order of the additions is fixed, and so is their rounding.
LIST_KERNEL void summarise_trees(const uint tree_count, __global const uint* first_runs,
                                 __global const LeafSummary* run_summaries, __global LeafSummary* trees) {
    __local LeafSummary sums[LIST_GROUP_ITEMS];
    for (uint tree = get_group_id(0); tree < tree_count; tree += get_num_groups(0)) {
        LeafSummary sum = summary_of(empty_bounds(), 0, 0);
        for (uint run = first_runs[tree] + LANE; run < first_runs[tree + 1]; run += LIST_GROUP_ITEMS) {
            sum = joined(sum, run_summaries[run]);
        }
        sums[LANE] = sum;
        synchronise();
#pragma unroll
        for (uint width = LIST_GROUP_ITEMS / 2; width > 0; width /= 2) {
            if (LANE < width) sums[LANE] = joined(sums[LANE], sums[LANE + width]);
            synchronise();
        }
        if (LANE == 0) trees[tree] = sums[0];
    }
}

/// Each run has LEAVES_PER_RUN slots, of which those without a leaf get no pieces.
LIST_KERNEL void count_pieces(__global const LeafRun* runs, __global const TrianglePair* pairs,
                              __global const LeafSummary* trees, const uint slot_count, __global uint* pieces,
                              __global uint* totals) {
    __local uint scratch[LIST_GROUP_ITEMS];
    uint total = 0;
    FOR_EACH_ELEMENT(slot, slot_count) {
        const LeafRun run = runs[slot / LEAVES_PER_RUN];
        const LeafSummary tree = trees[run.tree];
        uint count = slot % LEAVES_PER_RUN < run.count;
        if (count > 0 && run.may_split && tree.priority > 0) {
            const float share = priority_of(pairs + (run.first & CHILD_INDEX) + slot % LEAVES_PER_RUN) / tree.priority;
            count += (uint)fmin(share * SPLIT_BUDGET * tree.leaf_count, MAX_PIECES - 1.0f);
        }
        pieces[slot] = count;
        total += count;
    }
    store_total(total, totals, scratch);
}

/// Turns each slot's number of pieces into the index of its first. The entry after the last slot gets their total.
LIST_KERNEL void number_pieces(const uint slot_count, __global uint* pieces, __global const uint* totals) {
    __local uint scratch[LIST_GROUP_ITEMS];
    uint sum = sum_of_earlier_totals(totals, scratch);
    FOR_EACH_TILE(tile, slot_count) {
        const uint slot = tile + LANE;
        const uint first = scan(slot < slot_count ? pieces[slot] : 0, &sum, scratch);
        if (slot < slot_count) pieces[slot] = first;
    }
    if (is_last_item()) pieces[slot_count] = sum;
}

/// The cubic cells of the Morton curve over a tree's bounds.
typedef struct {
    float3 origin;
    float cell_size;
} Grid;

INLINE uint3 cell_of(Grid grid, float3 point) {
    return convert_uint3(clamp((point - grid.origin) / grid.cell_size, 0.0f, GRID_CELLS - 1.0f));
}

/// Moves each of the 16 low bits to three times its position.
INLINE ulong spread_bits(ulong x) {
    x = (x | x << 16) & 0x0000FF0000FFul;
    x = (x | x << 8) & 0x00F00F00F00Ful;
    x = (x | x << 4) & 0x0C30C30C30C3ul;
    return (x | x << 2) & 0x249249249249ul;
}

/// Returns the box of one of a leaf's pieces. The pieces form a binary tree of cuts, and this follows one path down it.
INLINE Bounds box_of_piece(__global const TrianglePair* pair, Bounds box, Grid grid, uint piece, uint count) {
    while (count > 1) {
        const float3 size = box.high - box.low;
        const int axis = size.x >= max3(size) ? 0 : size.y >= size.z ? 1 : 2;
        const float low = component(box.low.xyzz, axis), high = component(box.high.xyzz, axis);
        const float origin = component(grid.origin.xyzz, axis);
        // A plane near the box's side would cut off too little, and one that an earlier cut has made nothing at all.
        const uint first = cell_of(grid, mix(low, high, 0.1f) - origin + grid.origin).x;
        const uint last = cell_of(grid, mix(low, high, 0.9f) - origin + grid.origin).x;
        const uint level = 31 - clz(first ^ last);
        const float plane = first == last ? 0.5f * (low + high) : origin + (last >> level << level) * grid.cell_size;
        const Halves x = clip_pair(pair, axis, plane, 0, box.low.x, box.high.x);
        const Halves y = clip_pair(pair, axis, plane, 1, box.low.y, box.high.y);
        const Halves z = clip_pair(pair, axis, plane, 2, box.low.z, box.high.z);
        const Bounds left_box = {(float3)(x.left.low, y.left.low, z.left.low),
                                 (float3)(x.left.high, y.left.high, z.left.high)};
        const Bounds right_box = {(float3)(x.right.low, y.right.low, z.right.low),
                                  (float3)(x.right.high, y.right.high, z.right.high)};
        if (is_empty(left_box) || is_empty(right_box)) break;

        const float left = max3(left_box.high - left_box.low), right = max3(right_box.high - right_box.low);
        const uint left_count = (uint)clamp(count * left / fmax(left + right, 1e-30f) + 0.5f, 1.0f, count - 1.0f);
        const bool is_left = piece < left_count;
        box = is_left ? left_box : right_box;
        piece -= is_left ? 0 : left_count;
        count = is_left ? left_count : count - left_count;
    }
    return box;
}

/// A key is the reference's tree, followed by its Morton code less the `dropped_bits` for which there is no room.
LIST_KERNEL void make_references(LEAF_PARAMETERS, __global const LeafSummary* trees, const uint slot_count,
                                 __global const uint* pieces, const uint count, const uint dropped_bits,
                                 __global Cluster* references, __global ulong* keys, __global uint* order) {
    FOR_EACH_ELEMENT(i, count) {
        const uint slot = last_not_above(pieces, slot_count, i);
        const LeafRun run = runs[slot / LEAVES_PER_RUN];
        const uint leaf = run.first + slot % LEAVES_PER_RUN;
        const Bounds tree = BOUNDS_OF(trees[run.tree]), whole = box_of_child(leaf, pairs, instances, full_nodes);
        const Grid grid = {tree.low, fmax(max3(tree.high - tree.low) / GRID_CELLS, 1e-30f)};
        const Bounds part =
            box_of_piece(pairs + (leaf & CHILD_INDEX), whole, grid, i - pieces[slot], pieces[slot + 1] - pieces[slot]);
        const Bounds box = padded(part, whole);
        references[i] = (Cluster){pack3(box.low), leaf, pack3(box.high), run.tree};

        const uint3 cell = cell_of(grid, 0.5f * (part.low + part.high));
        const ulong code = spread_bits(cell.x) << 2 | spread_bits(cell.z) << 1 | spread_bits(cell.y);
        keys[i] = (ulong)run.tree << (MORTON_BITS - dropped_bits) | code >> dropped_bits;
        order[i] = i;
    }
}
