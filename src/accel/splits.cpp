#include "accel/splits.hpp"

#include <array>

#include "accel/pairing.hpp"
#include "core/parallel.hpp"

namespace rayscope {
namespace {

constexpr int most_slices = 32;
constexpr size_t references_a_task = 8192;

struct Bin {
    Box box;
    uint32_t starts = 0;  ///< references that begin here
    uint32_t ends = 0;
};

/// By axis, then by slice.
using Bins = std::vector<Bin>;

int slices_for(size_t references) {
    return static_cast<int>(std::min<size_t>(most_slices, 4 + references / 2));
}

template <class Add>
Bins fill_bins(const References& references, const Slicing& slicing, Add add) {
    const auto fill = [&](size_t begin, size_t end) {
        Bins bins(3 * slicing.count);
        for (int axis = 0; axis < 3; ++axis) {
            if (slicing.density[axis] == 0) continue;
            for (size_t i = begin; i < end; ++i) add(&bins[axis * slicing.count], references[i], axis);
        }
        return bins;
    };
    if (references.size() <= references_a_task) return fill(0, references.size());

    std::vector<Bins> parts(divide_up(references.size(), references_a_task));
    parallel_chunks(references.size(), references_a_task,
                    [&](size_t begin, size_t end) { parts[begin / references_a_task] = fill(begin, end); });
    Bins bins(3 * slicing.count);
    for (const Bins& part : parts) {
        for (size_t i = 0; i < bins.size(); ++i) {
            bins[i] = {merged(bins[i].box, part[i].box), bins[i].starts + part[i].starts, bins[i].ends + part[i].ends};
        }
    }
    return bins;
}

Split sweep(const Bins& all_bins, const Slicing& slicing) {
    Split best{slicing};
    std::array<float, most_slices> right_costs;
    for (int axis = 0; axis < 3; ++axis) {
        const Bin* bins = &all_bins[axis * slicing.count];
        Bin right, left;
        for (int i = slicing.count - 1; i > 0; --i) {
            right.box.grow(bins[i].box);
            right.ends += bins[i].ends;
            right_costs[i] = right.ends > 0 ? right.box.half_area() * static_cast<float>(right.ends) : infinity;
        }
        for (int i = 1; i < slicing.count; ++i) {
            left.box.grow(bins[i - 1].box);
            left.starts += bins[i - 1].starts;
            const float cost = left.box.half_area() * static_cast<float>(left.starts) + right_costs[i];
            if (left.starts > 0 && cost < best.cost) best = {slicing, cost, axis, i, left.box, {}, left.starts};
        }
    }
    for (int i = best.first_right; i < slicing.count; ++i) {
        best.right.grow(all_bins[best.axis * slicing.count + i].box);
        best.right_count += all_bins[best.axis * slicing.count + i].ends;
    }
    return best;
}

/// The boxes of what `pair` has inside `box` on either side of a plane. Either may be empty.
std::pair<Box, Box> cut(const gpu::TrianglePair& pair, const Box& box, int axis, float plane) {
    Box left, right;
    const vec4 along = pair.axis[axis];
    for (int corner = 0; corner < 4; ++corner) {
        if (along[corner] <= plane) left.grow(corner_of(pair, corner));
        if (along[corner] >= plane) right.grow(corner_of(pair, corner));
    }
    constexpr std::pair<int, int> edges[] = {{0, 1}, {0, 2}, {1, 2}, {1, 3}, {2, 3}};
    for (const auto& [a, b] : edges) {
        if ((along[a] < plane) == (along[b] < plane)) continue;
        const vec3 from = corner_of(pair, a);
        vec3 crossing = from + (plane - along[a]) / (along[b] - along[a]) * (corner_of(pair, b) - from);
        crossing[axis] = plane;
        left.grow(crossing);
        right.grow(crossing);
    }
    // Clamped and not intersected, since rounding could make a sliver vanish.
    const auto within = [&](const Box& part) {
        return part.empty() ? part
                            : Box{glm::clamp(part.min, box.min, box.max), glm::clamp(part.max, box.min, box.max)};
    };
    return {within(left), within(right)};
}

Box centers_of(const References& references) {
    Box centers;
    for (const Reference& reference : references) centers.grow(reference.box.center());
    return centers;
}

Halves reserve_halves(const Split& split) {
    Halves halves;
    halves.first.reserve(split.left_count);
    halves.second.reserve(split.right_count);
    return halves;
}

}  // namespace

Box bounds_of(const References& references) {
    Box bounds;
    for (const Reference& reference : references) bounds.grow(reference.box);
    return bounds;
}

Slicing::Slicing(const Box& box, int slices) : origin(box.min), count(slices) {
    for (int axis = 0; axis < 3; ++axis) {
        if (box.size()[axis] > 1e-30f) density[axis] = static_cast<float>(slices) / box.size()[axis];
    }
}

Split best_object_split(const References& references) {
    const Slicing slicing(centers_of(references), slices_for(references.size()));
    const auto add = [&](Bin* bins, const Reference& reference, int axis) {
        Bin& bin = bins[slicing.slice_of(0.5f * (reference.box.min[axis] + reference.box.max[axis]), axis)];
        bin.box.grow(reference.box);
        ++bin.starts;
        ++bin.ends;
    };
    return sweep(fill_bins(references, slicing, add), slicing);
}

Halves apply_object_split(const References& references, const Split& split) {
    Halves halves = reserve_halves(split);
    for (const Reference& reference : references) {
        (split.is_left(reference) ? halves.first : halves.second).push_back(reference);
    }
    return halves;
}

Split best_spatial_split(const References& references, const Box& bounds, std::span<const gpu::TrianglePair> pairs) {
    const Slicing slicing(bounds, slices_for(references.size()));
    const auto add = [&](Bin* bins, const Reference& reference, int axis) {
        const int first = slicing.slice_of(reference.box.min[axis], axis);
        const int last = slicing.slice_of(reference.box.max[axis], axis);
        Box rest = reference.box;
        for (int slice = first; slice < last && !rest.empty(); ++slice) {
            const auto [left, right] =
                cut(pairs[reference.child & CHILD_INDEX], rest, axis, slicing.start_of(slice + 1, axis));
            bins[slice].box.grow(left);
            rest = right;
        }
        bins[last].box.grow(rest);
        ++bins[first].starts;
        ++bins[last].ends;
    };
    return sweep(fill_bins(references, slicing, add), slicing);
}

Halves apply_spatial_split(const References& references, Split split, std::span<const gpu::TrianglePair> pairs) {
    Halves halves = reserve_halves(split);
    const float plane = split.slicing.start_of(split.first_right, split.axis);
    const auto cost = [](const Box& box, size_t count) { return box.half_area() * static_cast<float>(count); };
    for (const Reference& reference : references) {
        if (reference.box.max[split.axis] <= plane) {
            halves.first.push_back(reference);
        } else if (reference.box.min[split.axis] >= plane) {
            halves.second.push_back(reference);
        } else {
            // Keeping a reference whole on one side can cost less than cutting it.
            const float left = cost(split.left, split.left_count), right = cost(split.right, split.right_count);
            const float all_left = cost(merged(split.left, reference.box), split.left_count) +
                                   cost(split.right, std::max<size_t>(split.right_count, 1) - 1);
            const float all_right = cost(split.left, std::max<size_t>(split.left_count, 1) - 1) +
                                    cost(merged(split.right, reference.box), split.right_count);
            if (left + right <= std::min(all_left, all_right)) {
                const auto [low, high] = cut(pairs[reference.child & CHILD_INDEX], reference.box, split.axis, plane);
                if (!low.empty()) halves.first.push_back({low, reference.child});
                if (!high.empty()) halves.second.push_back({high, reference.child});
            } else if (all_left < all_right) {
                halves.first.push_back(reference);
                split.left.grow(reference.box);
                split.right_count -= split.right_count > 0;
            } else {
                halves.second.push_back(reference);
                split.right.grow(reference.box);
                split.left_count -= split.left_count > 0;
            }
        }
    }
    return halves;
}

Halves split_at_median(References references) {
    const vec3 size = centers_of(references).size();
    const int axis = size.x == max_component(size) ? 0 : size.y == max_component(size) ? 1 : 2;
    const auto middle = references.begin() + std::ssize(references) / 2;
    std::ranges::nth_element(references, middle, {}, [&](const Reference& r) { return r.box.center()[axis]; });
    return {References(references.begin(), middle), References(middle, references.end())};
}

}  // namespace rayscope
