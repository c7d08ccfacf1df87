#include "accel/forest.hpp"

#include <utility>

#include "accel/reinsertion.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"

namespace rayscope {
namespace {

/// A kind of child that the kernels never see.
constexpr uint32_t cluster_child = 0xE0000000u;

/// A tree that is too deep for the kernel's stack is built again, with less of it left to the heuristic.
WideTree build_tree(const References& references, const TreeContext& context, uint32_t filler, int stack_size) {
    if (references.empty()) return {{empty_node(filler)}};
    constexpr int free_depth = 48;
    for (const int heuristic_depth : {free_depth, 24, 12, 0}) {
        BinaryTree binary = build_binary_tree(references, context, heuristic_depth);
        if (heuristic_depth == free_depth) reinsert_subtrees(binary);
        WideTree tree = collapse(binary, filler);
        if (tree.stack_size <= stack_size) return tree;
    }
    throw Error("the BVH over {} leaves is too deep", references.size());
}

/// In place, by planes that a sample of the references suggests.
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

}  // namespace

size_t Forest::node_count() const {
    size_t count = 0;
    for (const WideTree& tree : trees) count += tree.nodes.size();
    return count;
}

void Forest::move_into(std::span<gpu::FullNode> nodes, size_t first) {
    std::vector<uint32_t> roots{static_cast<uint32_t>(first)};
    for (const WideTree& tree : trees) roots.push_back(roots.back() + tree.nodes.size());
    parallel_for(trees.size(), [&](size_t index) {
        uint32_t place = roots[index];
        for (gpu::FullNode node : std::exchange(trees[index].nodes, {})) {
            for (int i = 0; i < 4; ++i) {
                uint32_t& child = node.children[i];
                child = child >= cluster_child ? roots[child & CHILD_INDEX]
                        : child < CHILD_PAIR   ? child + roots[index]
                                               : child;
            }
            nodes[place++] = node;
        }
    });
}

Forest build_forest(References references, std::span<const gpu::TrianglePair> pairs, uint32_t filler) {
    constexpr size_t cluster_above = 1'000'000;
    const TreeContext context = context_of(references, pairs);
    Forest forest{std::vector<WideTree>(1)};
    if (references.size() <= cluster_above) {
        forest.trees[0] = build_tree(references, context, filler, TREE_STACK_SIZE);
        return forest;
    }

    const auto clusters = divide_into_clusters(references, cluster_above / 16);
    constexpr int cluster_stack_size = TREE_STACK_SIZE * 5 / 8;
    forest.trees.resize(1 + clusters.size());
    References roots(clusters.size());
    parallel_for(clusters.size(), [&](size_t i) {
        forest.trees[1 + i] = build_tree({clusters[i].begin(), clusters[i].end()}, context, filler, cluster_stack_size);
        roots[i] = {forest.trees[1 + i].bounds, cluster_child | static_cast<uint32_t>(1 + i)};
    });
    forest.trees[0] = build_tree(roots, context_of(roots, {}), filler, TREE_STACK_SIZE - cluster_stack_size);
    return forest;
}

}  // namespace rayscope
