#include "accel/bvh.hpp"

#include "accel/pairing.hpp"
#include "accel/reinsertion.hpp"
#include "accel/wide_tree.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"

namespace rayscope {
namespace {

/// A tree that is too deep for the kernel's stack is built again, with less of it left to the heuristic.
WideTree build_tree(const References& references, std::span<const gpu::TrianglePair> pairs, uint32_t filler) {
    if (references.empty()) return {{empty_node(filler)}};
    constexpr int free_depth = 48;
    for (const int heuristic_depth : {free_depth, 24, 12, 0}) {
        BinaryTree binary = build_binary_tree(references, pairs, heuristic_depth);
        if (heuristic_depth == free_depth && !getenv("NO_REINSERT")) reinsert_subtrees(binary);
        WideTree tree = collapse(binary, filler);
        if (tree.stack_size <= TREE_STACK_SIZE) return tree;
    }
    throw Error("the BVH over {} leaves is too deep", references.size());
}

gpu::Instance make_instance(const Placement& placement, uint32_t root) {
    const mat4 to_world = glm::transpose(placement.transform);
    const mat4 to_object(glm::inverse(glm::dmat4(to_world)));
    return {.to_object = {to_object[0], to_object[1], to_object[2]},
            .to_world = {to_world[0], to_world[1], to_world[2]},
            .root = root,
            .first_triangle = placement.first_triangle,
            .handedness = glm::determinant(glm::dmat3(placement.transform)) < 0 ? -1.0f : 1.0f};
}

/// Returns the root's index.
uint32_t append(std::vector<gpu::FullNode>& nodes, WideTree& tree) {
    const auto offset = static_cast<uint32_t>(nodes.size());
    if (nodes.empty()) {
        nodes = std::move(tree.nodes);
        return 0;
    }
    for (gpu::FullNode node : std::exchange(tree.nodes, {})) {
        for (int i = 0; i < 4; ++i) node.children[i] += node.children[i] < CHILD_PAIR ? offset : 0;
        nodes.push_back(node);
    }
    return offset;
}

/// The tree over the instances. Group 0 needs no transform, so it hangs in it as a plain subtree.
void append_top_tree(const BvhInput& input, std::vector<WideTree>& trees, uint32_t filler, Bvh& bvh) {
    constexpr uint32_t world = CHILD_INSTANCE;
    References references;
    if (!trees[0].bounds.empty()) references.push_back({trees[0].bounds, world});
    for (uint32_t i = 0; i < input.placements.size(); ++i) {
        const Placement& placement = input.placements[i];
        const Box box = transform_box(placement.transform, trees[placement.group].bounds);
        if (!box.empty()) references.push_back({box, CHILD_INSTANCE | (i + 1)});
    }
    bvh.full_nodes = build_tree(references, {}, filler).nodes;
    const auto world_root = static_cast<uint32_t>(bvh.full_nodes.size());
    for (gpu::FullNode& node : bvh.full_nodes) {
        for (int i = 0; i < 4; ++i) node.children[i] = node.children[i] == world ? world_root : node.children[i];
    }
}

}  // namespace

Bvh build_bvh(const BvhInput& input) {
    const uint32_t filler = CHILD_PAIR | static_cast<uint32_t>(input.pairs.size() - 1);
    std::vector<WideTree> trees(input.groups.size());
    parallel_for(trees.size(), [&](size_t group) {
        References references;
        references.reserve(input.groups[group].size());
        for (const uint32_t leaf : input.groups[group]) {
            references.push_back({box_of(input.pairs[leaf & CHILD_INDEX]), leaf});
        }
        trees[group] = build_tree(references, input.pairs, filler);
    });

    Bvh bvh;
    if (!input.placements.empty()) append_top_tree(input, trees, filler, bvh);
    std::vector<uint32_t> roots;
    roots.reserve(trees.size());
    for (WideTree& tree : trees) roots.push_back(append(bvh.full_nodes, tree));

    bvh.instances.push_back(make_instance({}, roots[0]));
    for (const Placement& placement : input.placements) {
        bvh.instances.push_back(make_instance(placement, roots[placement.group]));
    }
    bvh.compressed_nodes.resize(bvh.full_nodes.size());
    parallel_chunks(bvh.full_nodes.size(), 4096, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) bvh.compressed_nodes[i] = compress(bvh.full_nodes[i]);
    });
    return bvh;
}

}  // namespace rayscope
