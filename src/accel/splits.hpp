#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/math.hpp"
#include "shared/bvh.h"

/// The ways to divide a node's references between two children.
///
/// The SAH cost of a split is the sum, over both children, of the child's surface area times its number of references.
/// To find a cheap split quickly, the references are sorted into a few bins along each axis, and only the planes
/// between bins are tried (Wald 2007, "On fast construction of SAH-based bounding volume hierarchies").
///
/// An object split sends each reference, whole, to the side on which its centre lies. If triangles are long, the
/// children's boxes then overlap, and a ray has to visit both. A spatial split (Stich, Friedrich and Dietrich 2009)
/// instead clips each reference that crosses the plane, and gives each child the box of the part on its own side. The
/// children then do not overlap, at the price of a second reference to the same triangles.
namespace rayscope {

/// A primitive (a triangle pair, an instance or a cluster), or the part of one that lies in `box`.
struct Reference {
    Box box;
    uint32_t child = 0;  ///< the primitive's kind and index, encoded as a node's child
};

using References = std::vector<Reference>;

/// The references of the left and the right child.
using Partition = std::pair<References, References>;

Box bounds_of(const References& references);

/// Divides a box into `count` equal bins along each axis.
struct Binning {
    Binning(const Box& box, int bin_count);

    int bin_of(float position, int axis) const {
        return std::clamp(static_cast<int>((position - origin[axis]) * bins_per_unit[axis]), 0, count - 1);
    }
    float start_of(int bin, int axis) const { return origin[axis] + static_cast<float>(bin) / bins_per_unit[axis]; }

    vec3 origin;
    vec3 bins_per_unit{0};  ///< 0 along an axis on which the box is too thin to divide
    int count;
};

struct Split {
    Binning binning;
    float cost = infinity;  ///< infinite if no split was found
    int axis = 0;
    int first_right = 0;  ///< the first bin of the right child
    Box left, right;
    size_t left_count = 0, right_count = 0;

    /// Whether an object split sends the reference to the left child.
    bool is_left(const Reference& reference) const {
        return binning.bin_of(reference.box.center()[axis], axis) < first_right;
    }
};

Split best_object_split(const References& references);
Partition apply_object_split(const References& references, const Split& split);

/// About how often best_spatial_split would clip a reference.
float clips_for_search(const References& references, const Box& bounds);

/// Only references to `pairs` can be clipped. `bounds` is the box around all of the references.
Split best_spatial_split(const References& references, const Box& bounds, std::span<const gpu::TrianglePair> pairs);
Partition apply_spatial_split(const References& references, Split split, std::span<const gpu::TrianglePair> pairs);

/// Gives each child half of the references. Unlike the other splits, this works even if all their centres coincide.
Partition split_at_median(References references);

}  // namespace rayscope
