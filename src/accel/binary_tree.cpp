#include "accel/binary_tree.hpp"

#include "accel/pairing.hpp"
#include "core/parallel.hpp"

namespace rayscope {
namespace {

/// Spatial splits are tried where an object split's halves overlap by this share of the root's area.
constexpr float least_overlap = 1e-6f;
constexpr size_t references_worth_a_task = 512;

/// Among references that are all small for their node, cutting gains nothing, and the search for it is slow.
bool has_long_one(const References& references, const Box& bounds) {
    const float length = max_component(bounds.size()) / 5;
    return std::ranges::any_of(references,
                               [&](const Reference& one) { return max_component(one.box.size()) > length; });
}

struct Builder {
    std::span<const gpu::TrianglePair> pairs;
    int heuristic_depth;
    float root_area;
    BinaryTree nodes;

    Box padded(const Reference& leaf) const {
        const Box whole = pairs.empty() ? leaf.box : box_of(pairs[leaf.child & CHILD_INDEX]);
        const vec3 reach = glm::max(glm::abs(leaf.box.min), glm::abs(leaf.box.max));
        vec3 margin;
        for (int i = 0; i < 3; ++i) margin[i] = gpu::leaf_margin(max_component(whole.size()), reach[i]);
        return {leaf.box.min - margin, leaf.box.max + margin};
    }

    Halves divide(References references, size_t spare, int depth) const {
        if (depth >= heuristic_depth) return split_at_median(std::move(references));
        const Split by_object = best_object_split(references);
        const Box overlap = intersection(by_object.left, by_object.right);
        const Box bounds = merged(by_object.left, by_object.right);
        if (spare > 0 && !overlap.empty() && overlap.half_area() > least_overlap * root_area &&
            has_long_one(references, bounds)) {
            const Split by_space = best_spatial_split(references, bounds, pairs);
            if (by_space.cost < by_object.cost) {
                Halves halves = apply_spatial_split(references, by_space, pairs);
                const size_t left = halves.first.size(), right = halves.second.size();
                if (left > 0 && right > 0 && left + right <= references.size() + spare) return halves;
            }
        }
        if (by_object.cost == infinity) return split_at_median(std::move(references));
        return apply_object_split(references, by_object);
    }

    /// The subtree owns the 2 * capacity - 1 nodes from `index`, so that threads need not agree on places.
    void build(uint32_t index, References references, size_t capacity, int depth) {
        if (references.size() == 1) {
            nodes[index] = {padded(references[0]), NONE, references[0].child};
            return;
        }
        const size_t spare = capacity - references.size();
        Halves halves = divide(std::move(references), spare, depth);
        const size_t count = halves.first.size() + halves.second.size();
        const size_t left_capacity = capacity * halves.first.size() / count;
        const uint32_t left = index + 1, right = index + static_cast<uint32_t>(2 * left_capacity);
        const auto build_left = [&] { build(left, std::move(halves.first), left_capacity, depth + 1); };
        const auto build_right = [&] { build(right, std::move(halves.second), capacity - left_capacity, depth + 1); };
        if (count >= references_worth_a_task) {
            parallel_invoke(build_left, build_right);
        } else {
            build_left();
            build_right();
        }
        nodes[index] = {merged(nodes[left].box, nodes[right].box), left, right};
    }
};

}  // namespace

TreeContext context_of(const References& references, std::span<const gpu::TrianglePair> pairs) {
    // Large scenes get a smaller share, to bound their memory.
    const auto count = static_cast<double>(references.size());
    return {pairs, bounds_of(references).half_area(),
            pairs.empty() ? 0 : std::max(0.125, std::min(count + 64, 1e6) / count)};
}

BinaryTree build_binary_tree(References references, const TreeContext& context, int heuristic_depth) {
    const size_t capacity = references.size() + static_cast<size_t>(context.spare_share * references.size());
    Builder builder{context.pairs, heuristic_depth, context.area, BinaryTree(2 * capacity - 1)};
    builder.build(0, std::move(references), capacity, 0);
    return std::move(builder.nodes);
}

}  // namespace rayscope
