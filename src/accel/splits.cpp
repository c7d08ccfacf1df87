#include "accel/splits.hpp"

#include <array>

#include "core/parallel.hpp"
#include "shared/clipping.h"

namespace rayscope {
namespace {

constexpr int max_bins = 32;
constexpr size_t references_per_task = 8192;

/// A reference enters at the first bin that it touches and exits at the last. For an object split, those are one bin.
struct Bin {
    Box box;
    uint32_t entries = 0;
    uint32_t exits = 0;
};

/// All bins of the X axis, then those of Y, then those of Z.
using Bins = std::vector<Bin>;

int bin_count_for(size_t references) {
    return static_cast<int>(std::min<size_t>(max_bins, 4 + references / 2));
}

/// Calls `add` for each reference and axis, with the bins of that axis. Many references are binned in parallel.
template <class Add>
Bins fill_bins(const References& references, const Binning& binning, Add add) {
    const auto fill = [&](size_t begin, size_t end) {
        Bins bins(3 * binning.count);
        for (int axis = 0; axis < 3; ++axis) {
            if (binning.bins_per_unit[axis] == 0) continue;
            for (size_t i = begin; i < end; ++i) add(&bins[axis * binning.count], references[i], axis);
        }
        return bins;
    };
    if (references.size() <= references_per_task) return fill(0, references.size());

    std::vector<Bins> parts(divide_up(references.size(), references_per_task));
    parallel_chunks(references.size(), references_per_task,
                    [&](size_t begin, size_t end) { parts[begin / references_per_task] = fill(begin, end); });
    Bins bins(3 * binning.count);
    for (const Bins& part : parts) {
        for (size_t i = 0; i < bins.size(); ++i) {
            bins[i] = {merged(bins[i].box, part[i].box), bins[i].entries + part[i].entries,
                       bins[i].exits + part[i].exits};
        }
    }
    return bins;
}

/// Tries every plane between two bins. One sweep from the right finds the cost of each possible right child, and one
/// from the left adds the cost of the left child.
Split cheapest_split(const Bins& all_bins, const Binning& binning) {
    Split best{binning};
    std::array<float, max_bins> right_costs;
    for (int axis = 0; axis < 3; ++axis) {
        const Bin* bins = &all_bins[axis * binning.count];
        Bin right, left;
        for (int i = binning.count - 1; i > 0; --i) {
            right.box.grow(bins[i].box);
            right.exits += bins[i].exits;
            right_costs[i] = right.exits > 0 ? right.box.half_area() * static_cast<float>(right.exits) : infinity;
        }
        for (int i = 1; i < binning.count; ++i) {
            left.box.grow(bins[i - 1].box);
            left.entries += bins[i - 1].entries;
            const float cost = left.box.half_area() * static_cast<float>(left.entries) + right_costs[i];
            if (left.entries > 0 && cost < best.cost) best = {binning, cost, axis, i, left.box, {}, left.entries};
        }
    }
    for (int i = best.first_right; i < binning.count; ++i) {
        best.right.grow(all_bins[best.axis * binning.count + i].box);
        best.right_count += all_bins[best.axis * binning.count + i].exits;
    }
    return best;
}

/// Clips the part of `pair` that is inside `box` by a plane, and returns the boxes on the left and on the right. Either
/// may be empty.
SHARED_INLINE std::pair<Box, Box> clip(const gpu::TrianglePair& pair, const Box& box, int axis, float plane) {
    const gpu::Halves x = gpu::clip_pair(&pair, axis, plane, 0, box.min.x, box.max.x);
    const gpu::Halves y = gpu::clip_pair(&pair, axis, plane, 1, box.min.y, box.max.y);
    const gpu::Halves z = gpu::clip_pair(&pair, axis, plane, 2, box.min.z, box.max.z);
    return {{{x.left.low, y.left.low, z.left.low}, {x.left.high, y.left.high, z.left.high}},
            {{x.right.low, y.right.low, z.right.low}, {x.right.high, y.right.high, z.right.high}}};
}

Box centroid_bounds(const References& references) {
    Box centers;
    for (const Reference& reference : references) centers.grow(reference.box.center());
    return centers;
}

Partition reserve_partition(const Split& split) {
    Partition partition;
    partition.first.reserve(split.left_count);
    partition.second.reserve(split.right_count);
    return partition;
}

}  // namespace

Box bounds_of(const References& references) {
    Box bounds;
    for (const Reference& reference : references) bounds.grow(reference.box);
    return bounds;
}

Binning::Binning(const Box& box, int bin_count) : origin(box.min), count(bin_count) {
    for (int axis = 0; axis < 3; ++axis) {
        if (box.size()[axis] > 1e-30f) bins_per_unit[axis] = static_cast<float>(bin_count) / box.size()[axis];
    }
}

Split best_object_split(const References& references) {
    const Binning binning(centroid_bounds(references), bin_count_for(references.size()));
    const auto add = [&](Bin* bins, const Reference& reference, int axis) {
        Bin& bin = bins[binning.bin_of(0.5f * (reference.box.min[axis] + reference.box.max[axis]), axis)];
        bin.box.grow(reference.box);
        ++bin.entries;
        ++bin.exits;
    };
    return cheapest_split(fill_bins(references, binning, add), binning);
}

Partition apply_object_split(const References& references, const Split& split) {
    Partition partition = reserve_partition(split);
    for (const Reference& reference : references) {
        (split.is_left(reference) ? partition.first : partition.second).push_back(reference);
    }
    return partition;
}

float clips_for_search(const References& references, const Box& bounds) {
    glm::dvec3 sizes(0);
    for (const Reference& reference : references) sizes += reference.box.size();
    const Binning binning(bounds, bin_count_for(references.size()));
    return glm::dot(vec3(sizes), binning.bins_per_unit);
}

Split best_spatial_split(const References& references, const Box& bounds, std::span<const gpu::TrianglePair> pairs) {
    const Binning binning(bounds, bin_count_for(references.size()));
    const auto add = [&](Bin* bins, const Reference& reference, int axis) {
        const int first = binning.bin_of(reference.box.min[axis], axis);
        const int last = binning.bin_of(reference.box.max[axis], axis);
        Box rest = reference.box;
        for (int bin = first; bin < last && !rest.empty(); ++bin) {
            const auto [left, right] =
                clip(pairs[reference.child & CHILD_INDEX], rest, axis, binning.start_of(bin + 1, axis));
            bins[bin].box.grow(left);
            rest = right;
        }
        bins[last].box.grow(rest);
        ++bins[first].entries;
        ++bins[last].exits;
    };
    return cheapest_split(fill_bins(references, binning, add), binning);
}

Partition apply_spatial_split(const References& references, Split split, std::span<const gpu::TrianglePair> pairs) {
    Partition partition = reserve_partition(split);
    const float plane = split.binning.start_of(split.first_right, split.axis);
    const auto cost = [](const Box& box, size_t count) { return box.half_area() * static_cast<float>(count); };
    for (const Reference& reference : references) {
        if (reference.box.max[split.axis] <= plane) {
            partition.first.push_back(reference);
        } else if (reference.box.min[split.axis] >= plane) {
            partition.second.push_back(reference);
        } else {
            // Stich et al. call this unsplitting: keeping the reference whole on one side may cost less than clipping
            // it.
            const float left = cost(split.left, split.left_count), right = cost(split.right, split.right_count);
            const float all_left = cost(merged(split.left, reference.box), split.left_count) +
                                   cost(split.right, std::max<size_t>(split.right_count, 1) - 1);
            const float all_right = cost(split.left, std::max<size_t>(split.left_count, 1) - 1) +
                                    cost(merged(split.right, reference.box), split.right_count);
            if (left + right <= std::min(all_left, all_right)) {
                const auto [low, high] = clip(pairs[reference.child & CHILD_INDEX], reference.box, split.axis, plane);
                if (!low.empty()) partition.first.push_back({low, reference.child});
                if (!high.empty()) partition.second.push_back({high, reference.child});
            } else if (all_left < all_right) {
                partition.first.push_back(reference);
                split.left.grow(reference.box);
                split.right_count -= split.right_count > 0;
            } else {
                partition.second.push_back(reference);
                split.right.grow(reference.box);
                split.left_count -= split.left_count > 0;
            }
        }
    }
    return partition;
}

Partition split_at_median(References references) {
    const vec3 size = centroid_bounds(references).size();
    const int axis = size.x == max_component(size) ? 0 : size.y == max_component(size) ? 1 : 2;
    const auto middle = references.begin() + std::ssize(references) / 2;
    std::ranges::nth_element(references, middle, {}, [&](const Reference& r) { return r.box.center()[axis]; });
    return {References(references.begin(), middle), References(middle, references.end())};
}

}  // namespace rayscope
