#include "accel/bvh.hpp"

#include <utility>

#include "accel/build_steps.hpp"
#include "accel/pairing.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "shared/compression.h"

namespace rayscope {
namespace {

/// While a tree is in pieces, this kind of child refers to a cluster. The kernels never see it.
constexpr uint32_t cluster_child = 0xE0000000u;

/// Group 0 is in world space and needs no transform, so the top-level tree holds its root as an ordinary node. This
/// child stands for that root while the tree is in pieces.
constexpr uint32_t world_child = CHILD_INSTANCE;

/// One BVH whose pieces are still apart in memory. In each piece, node indices count from that piece's own root.
struct ClusteredTree {
    /// The first holds the root. If there are more, they are the clusters, and the first one's leaves refer to them.
    std::vector<WideTree> trees;

    const Box& bounds() const { return trees[0].bounds; }

    size_t node_count() const {
        size_t count = 0;
        for (const WideTree& tree : trees) count += tree.nodes.size();
        return count;
    }

    /// Copies the pieces into `nodes`, links them to each other, and frees them. The root goes to the index `root`, and
    /// the other nodes start at `first`.
    void move_into(std::span<gpu::FullNode> nodes, uint32_t root, uint32_t first);
};

/// The SAH can make a tree that is too deep for the kernels' stack. Such a tree is built again with median splits in
/// more of its lower levels, until it fits. Median splits alone give the least possible depth.
WideTree build_tree(const References& references, const BuildContext& context, uint32_t filler, int stack_size) {
    if (references.empty()) return {{empty_node(filler)}};
    constexpr int full_depth = 48;
    for (const int sah_depth : {full_depth, 24, 12, 0}) {
        BinaryTree binary = build_binary_tree(references, context, sah_depth);
        if (sah_depth == full_depth) optimize_by_reinsertion(binary);
        WideTree tree = collapse(binary, filler);
        if (tree.stack_size <= stack_size) return tree;
    }
    throw Error("the BVH over {} leaves is too deep", references.size());
}

/// Reorders the references into spatial clusters of at most `cluster_size`. To be quick, each splitting plane is chosen
/// from a sample of the references.
std::vector<std::span<Reference>> divide_into_clusters(std::span<Reference> all, size_t cluster_size) {
    if (all.size() <= cluster_size) return {all};
    References sample;
    for (size_t i = 0; i < all.size(); i += all.size() / 4096 + 1) sample.push_back(all[i]);
    const Split split = best_object_split(sample);
    size_t left = all.size() / 2;
    if (split.cost < infinity) {
        left = std::partition(all.begin(), all.end(),
                              [&](const Reference& reference) { return split.is_left(reference); }) -
               all.begin();
    }
    std::vector<std::span<Reference>> first, second;
    parallel_invoke([&] { first = divide_into_clusters(all.first(left), cluster_size); },
                    [&] { second = divide_into_clusters(all.subspan(left), cluster_size); });
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

void ClusteredTree::move_into(std::span<gpu::FullNode> nodes, uint32_t root, uint32_t first) {
    std::vector<uint32_t> roots{first - 1};
    for (const WideTree& tree : trees) roots.push_back(roots.back() + tree.nodes.size());
    parallel_for(trees.size(), [&](size_t index) {
        uint32_t next = roots[index];
        for (gpu::FullNode node : std::exchange(trees[index].nodes, {})) {
            for (int i = 0; i < 4; ++i) {
                uint32_t& child = node.children[i];
                child = child >= cluster_child ? roots[child & CHILD_INDEX]
                        : child < CHILD_PAIR   ? child + roots[index]
                                               : child;
                if (child == world_child) child = root_of_group(0, true);
            }
            nodes[next == roots[0] ? root : next] = node;
            ++next;
        }
    });
}

/// Builds one BVH. Over a million references are first divided into clusters, whose trees fit in the processor's caches
/// and are built in parallel. A small tree over the clusters then joins them.
ClusteredTree build_clustered_tree(References references, std::span<const gpu::TrianglePair> pairs, bool may_split,
                                   uint32_t filler) {
    constexpr size_t cluster_above = 1'000'000;
    const BuildContext context = make_build_context(references, pairs, may_split);
    ClusteredTree result{std::vector<WideTree>(1)};
    if (references.size() <= cluster_above) {
        result.trees[0] = build_tree(references, context, filler, TREE_STACK_SIZE);
        return result;
    }

    const auto clusters = divide_into_clusters(references, cluster_above / 16);
    constexpr int cluster_stack_size = TREE_STACK_SIZE * 5 / 8;
    result.trees.resize(1 + clusters.size());
    References roots(clusters.size());
    parallel_for(clusters.size(), [&](size_t i) {
        result.trees[1 + i] = build_tree({clusters[i].begin(), clusters[i].end()}, context, filler, cluster_stack_size);
        roots[i] = {result.trees[1 + i].bounds, cluster_child | static_cast<uint32_t>(1 + i)};
    });
    result.trees[0] =
        build_tree(roots, make_build_context(roots, {}, false), filler, TREE_STACK_SIZE - cluster_stack_size);
    return result;
}

References references_to(const LeafGroup& group, std::span<const gpu::TrianglePair> pairs) {
    References references;
    size_t total = 0;
    for (const LeafRange& range : group) total += range.count;
    references.reserve(total);
    for (const LeafRange& range : group) {
        for (uint32_t i = 0; i < range.count; ++i) references.push_back({{}, range.first + i});
    }
    parallel_chunks(references.size(), 1 << 16, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) references[i].box = box_of(pairs[references[i].child & CHILD_INDEX]);
    });
    return references;
}

/// An instance of an empty group counts as a point.
References references_to(std::span<const gpu::Instance> instances, std::span<const Box> groups) {
    References references;
    if (!groups[0].empty()) references.push_back({groups[0], world_child});
    for (uint32_t i = 1; i < instances.size(); ++i) {
        const vec4* rows = instances[i].to_world;
        const mat4 transform = glm::transpose(mat4(rows[0], rows[1], rows[2], {0, 0, 0, 1}));
        const Box& inner = groups[instances[i].root - root_of_group(0, true)];
        references.push_back(
            {transform_box(transform, inner.empty() ? Box{vec3(0), vec3(0)} : inner), CHILD_INSTANCE | i});
    }
    return references;
}

gpu::Instance make_instance(const Placement& placement, uint32_t root) {
    const mat4 to_world = glm::transpose(placement.transform);
    const glm::dmat3 linear(placement.transform), rows = glm::transpose(glm::inverse(linear));
    const auto row = [&](int i) { return vec4(rows[i], -glm::dot(rows[i], glm::dvec3(placement.transform[3]))); };
    return {.to_object = {row(0), row(1), row(2)},
            .to_world = {to_world[0], to_world[1], to_world[2]},
            .root = root,
            .first_triangle = placement.first_triangle,
            .handedness = glm::determinant(linear) < 0 ? -1.0f : 1.0f};
}

}  // namespace

LargeVector<gpu::Instance> make_instances(std::span<const Placement> placements) {
    LargeVector<gpu::Instance> instances(placements.size() + 1);
    instances[0] = make_instance({}, root_of_group(0, !placements.empty()));
    parallel_chunks(placements.size(), 1 << 12, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            instances[i + 1] = make_instance(placements[i], root_of_group(placements[i].group, true));
        }
    });
    return instances;
}

Bvh build_bvh(const BvhInput& input) {
    // Each group gets a bottom-level tree. If there are instances, a top-level tree is built over them.
    const uint32_t filler = CHILD_PAIR | static_cast<uint32_t>(input.pairs.size() - 1);
    std::vector<ClusteredTree> trees(input.groups.size());
    parallel_for(trees.size(), [&](size_t i) {
        const bool may_split = !std::ranges::all_of(input.groups[i], &LeafRange::moves);
        trees[i] = build_clustered_tree(references_to(input.groups[i], input.pairs), input.pairs, may_split, filler);
    });
    if (input.instances.size() > 1) {
        std::vector<Box> bounds(trees.size());
        std::ranges::transform(trees, bounds.begin(), &ClusteredTree::bounds);
        trees.insert(trees.begin(), build_clustered_tree(references_to(input.instances, bounds), {}, false, filler));
    }

    // The trees are now in the order of their roots.
    std::vector<uint32_t> firsts{static_cast<uint32_t>(trees.size())};
    for (const ClusteredTree& tree : trees) firsts.push_back(firsts.back() + tree.node_count() - 1);
    Bvh bvh;
    bvh.full_nodes.resize(firsts.back());
    parallel_for(trees.size(), [&](size_t i) { trees[i].move_into(bvh.full_nodes, i, firsts[i]); });

    bvh.compressed_nodes.resize(bvh.full_nodes.size());
    parallel_chunks(bvh.full_nodes.size(), 4096, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) bvh.compressed_nodes[i] = gpu::compress(&bvh.full_nodes[i]);
    });
    return bvh;
}

std::vector<gpu::FullNode> build_top_level(std::span<const gpu::Instance> instances, std::span<const Box> group_bounds,
                                           uint32_t filler) {
    const References references = references_to(instances, group_bounds);
    return build_tree(references, make_build_context(references, {}, false), filler, TREE_STACK_SIZE).nodes;
}

void renumber_nodes(std::span<gpu::FullNode> nodes, uint32_t offset) {
    for (gpu::FullNode& node : nodes) {
        for (int i = 0; i < 4; ++i) node.children[i] += node.children[i] < CHILD_PAIR ? offset : 0;
    }
}

Box bounds_of(const gpu::FullNode& node) {
    Box bounds;
    for (int axis = 0; axis < 3; ++axis) {
        bounds.min[axis] = gpu::least_of(node.planes[2 * axis]);
        bounds.max[axis] = gpu::most_of(node.planes[2 * axis + 1]);
    }
    return bounds;
}

}  // namespace rayscope
