#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/math.hpp"
#include "shared/bvh.h"

/// Ways to divide a node, by the surface area heuristic over bins (Wald 2007), and with spatial splits (Stich,
/// Friedrich and Dietrich 2009).
namespace rayscope {

/// A leaf, or the part of one that lies in `box`.
struct Reference {
    Box box;
    uint32_t child = 0;  ///< as a node holds it
};

using References = std::vector<Reference>;
using Halves = std::pair<References, References>;

Box bounds_of(const References& references);

/// Equal slices of a box along each axis.
struct Slicing {
    Slicing(const Box& box, int slices);

    int slice_of(float position, int axis) const {
        return std::clamp(static_cast<int>((position - origin[axis]) * density[axis]), 0, count - 1);
    }
    float start_of(int slice, int axis) const { return origin[axis] + static_cast<float>(slice) / density[axis]; }

    vec3 origin;
    vec3 density{0};  ///< 0 along an axis that is too thin to slice
    int count;
};

struct Split {
    Slicing slicing;
    float cost = infinity;  ///< infinite if there is no split
    int axis = 0;
    int first_right = 0;  ///< slice
    Box left, right;
    size_t left_count = 0, right_count = 0;

    /// For an object split.
    bool is_left(const Reference& reference) const {
        return slicing.slice_of(reference.box.center()[axis], axis) < first_right;
    }
};

Split best_object_split(const References& references);
Halves apply_object_split(const References& references, const Split& split);

/// The references must be to `pairs`.
Split best_spatial_split(const References& references, const Box& bounds, std::span<const gpu::TrianglePair> pairs);
Halves apply_spatial_split(const References& references, Split split, std::span<const gpu::TrianglePair> pairs);

/// Works where nothing else does, and halves the count.
Halves split_at_median(References references);

}  // namespace rayscope
