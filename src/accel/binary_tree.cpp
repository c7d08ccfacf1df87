#include "accel/build_steps.hpp"
#include "accel/pairing.hpp"
#include "core/parallel.hpp"

// The top-down build of a split BVH (Stich, Friedrich and Dietrich 2009, "Spatial splits in bounding volume
// hierarchies"). Each node takes the best object split of its references. If the two children of that split would
// overlap, it also looks for a spatial split, and takes that if it costs less.
//
// Spatial splits add references, so each subtree is given a capacity: the most references that it may end up with. A
// node shares its capacity between its children in proportion to their numbers of references. That bounds the memory.
// It also fixes the range of nodes that each subtree may use, so threads need no shared counter and always build the
// same tree.
//
// The search for a spatial split clips each reference at every bin that it crosses, which is slow where all of them are
// long, as in hair. So each subtree also has an allowance of clips, and searches only while it lasts.
namespace rayscope {
namespace {

/// A spatial split is tried only if the object split's children overlap by this fraction of the root's area.
constexpr float min_overlap = 1e-6f;
constexpr size_t min_references_per_task = 512;
constexpr float clips_per_reference = 88;

/// If all references are small compared with their node, a spatial split gains little and is slow to search for.
bool has_long_reference(const References& references, const Box& bounds) {
    const float length = max_component(bounds.size()) / 5;
    return std::ranges::any_of(
        references, [&](const Reference& reference) { return max_component(reference.box.size()) > length; });
}

/// Larger children get more for each reference, because more rays visit them.
float share_of_first(const Partition& partition) {
    const auto weight = [](const References& side) {
        return side.size() * (std::sqrt(static_cast<double>(bounds_of(side).half_area())) + 1e-30);
    };
    const double first = weight(partition.first);
    return first / (first + weight(partition.second));
}

struct TopDownBuilder {
    std::span<const gpu::TrianglePair> pairs;
    int sah_depth;
    float root_half_area;
    BinaryTree nodes;

    /// The reference's box, widened so that rounding cannot make a ray miss it.
    Box leaf_box(const Reference& leaf) const {
        const Box whole = pairs.empty() ? leaf.box : box_of(pairs[leaf.child & CHILD_INDEX]);
        const vec3 magnitude = glm::max(glm::abs(leaf.box.min), glm::abs(leaf.box.max));
        vec3 margin;
        for (int i = 0; i < 3; ++i) margin[i] = gpu::leaf_margin(max_component(whole.size()), magnitude[i]);
        return {leaf.box.min - margin, leaf.box.max + margin};
    }

    /// `budget` is the number of references that a spatial split may add. A search for one is charged to `clips_left`.
    Partition divide(References references, size_t budget, int depth, float& clips_left) const {
        if (depth >= sah_depth) return split_at_median(std::move(references));
        const Split object_split = best_object_split(references);
        const Box overlap = intersection(object_split.left, object_split.right);
        const Box bounds = merged(object_split.left, object_split.right);
        const bool may_gain = budget > 0 && clips_left > 0 && !overlap.empty() &&
                              overlap.half_area() > min_overlap * root_half_area &&
                              has_long_reference(references, bounds);
        if (may_gain) clips_left -= clips_for_search(references, bounds);
        if (may_gain && clips_left >= 0) {
            const Split spatial_split = best_spatial_split(references, bounds, pairs);
            if (spatial_split.cost < object_split.cost) {
                Partition partition = apply_spatial_split(references, spatial_split, pairs);
                const size_t left = partition.first.size(), right = partition.second.size();
                if (left > 0 && right > 0 && left + right <= references.size() + budget) return partition;
            }
        }
        if (object_split.cost == infinity) return split_at_median(std::move(references));
        return apply_object_split(references, object_split);
    }

    /// Builds a subtree in the 2 * capacity - 1 nodes that start at `index`.
    void build(uint32_t index, References references, size_t capacity, int depth, float clips_left) {
        if (references.size() == 1) {
            nodes[index] = {leaf_box(references[0]), NONE, references[0].child};
            return;
        }
        const size_t budget = capacity - references.size();
        Partition partition = divide(std::move(references), budget, depth, clips_left);
        const size_t count = partition.first.size() + partition.second.size();
        const size_t left_capacity = capacity * partition.first.size() / count;
        const uint32_t left = index + 1, right = index + static_cast<uint32_t>(2 * left_capacity);
        const float left_clips = clips_left > 0 ? clips_left * share_of_first(partition) : 0;
        const auto build_left = [&] { build(left, std::move(partition.first), left_capacity, depth + 1, left_clips); };
        const auto build_right = [&] {
            build(right, std::move(partition.second), capacity - left_capacity, depth + 1, clips_left - left_clips);
        };
        if (count >= min_references_per_task) {
            parallel_invoke(build_left, build_right);
        } else {
            build_left();
            build_right();
        }
        nodes[index] = {merged(nodes[left].box, nodes[right].box), left, right};
    }
};

}  // namespace

BuildContext make_build_context(const References& references, std::span<const gpu::TrianglePair> pairs,
                                bool may_split) {
    // A small scene may double its references. A large one may add a million, or an eighth if that is more.
    const auto count = static_cast<double>(references.size());
    return {pairs, bounds_of(references).half_area(),
            may_split ? std::max(0.125, std::min(count + 64, 1e6) / count) : 0};
}

BinaryTree build_binary_tree(References references, const BuildContext& context, int sah_depth) {
    const size_t capacity = references.size() + static_cast<size_t>(context.split_budget * references.size());
    TopDownBuilder builder{context.pairs, sah_depth, context.root_half_area, BinaryTree(2 * capacity - 1)};
    const float clips = clips_per_reference * references.size();
    builder.build(0, std::move(references), capacity, 0, clips);
    return std::move(builder.nodes);
}

}  // namespace rayscope
