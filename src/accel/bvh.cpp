#include "accel/bvh.hpp"

#include "accel/forest.hpp"
#include "accel/pairing.hpp"
#include "core/parallel.hpp"
#include "shared/compression.h"

namespace rayscope {
namespace {

References references_to(std::span<const uint32_t> leaves, std::span<const gpu::TrianglePair> pairs) {
    References references(leaves.size());
    parallel_chunks(leaves.size(), 1 << 16, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) references[i] = {box_of(pairs[leaves[i] & CHILD_INDEX]), leaves[i]};
    });
    return references;
}

/// In the tree over the instances, group 0 needs no transform, so it hangs there as a plain subtree.
constexpr uint32_t world_child = CHILD_INSTANCE;

References references_to(std::span<const Placement> placements, std::span<const Forest> groups) {
    References references;
    if (!groups[0].bounds().empty()) references.push_back({groups[0].bounds(), world_child});
    for (uint32_t i = 0; i < placements.size(); ++i) {
        const Box box = transform_box(placements[i].transform, groups[placements[i].group].bounds());
        if (!box.empty()) references.push_back({box, CHILD_INSTANCE | (i + 1)});
    }
    return references;
}

}  // namespace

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

Bvh build_bvh(const BvhInput& input) {
    const uint32_t filler = CHILD_PAIR | static_cast<uint32_t>(input.pairs.size() - 1);
    std::vector<Forest> groups(input.groups.size());
    parallel_for(groups.size(), [&](size_t i) {
        groups[i] = build_forest(references_to(input.groups[i], input.pairs), input.pairs, filler);
    });
    Forest top;
    if (!input.placements.empty()) top = build_forest(references_to(input.placements, groups), {}, filler);

    std::vector<uint32_t> roots{static_cast<uint32_t>(top.node_count())};
    for (const Forest& group : groups) roots.push_back(roots.back() + group.node_count());
    Bvh bvh;
    bvh.full_nodes.resize(roots.back());
    top.move_into(bvh.full_nodes, 0);
    for (gpu::FullNode& node : std::span(bvh.full_nodes).first(roots[0])) {
        for (int i = 0; i < 4; ++i) node.children[i] = node.children[i] == world_child ? roots[0] : node.children[i];
    }
    parallel_for(groups.size(), [&](size_t i) { groups[i].move_into(bvh.full_nodes, roots[i]); });

    bvh.instances.push_back(make_instance({}, roots[0]));
    for (const Placement& placement : input.placements) {
        bvh.instances.push_back(make_instance(placement, roots[placement.group]));
    }
    bvh.compressed_nodes.resize(bvh.full_nodes.size());
    parallel_chunks(bvh.full_nodes.size(), 4096, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) bvh.compressed_nodes[i] = gpu::compress(&bvh.full_nodes[i]);
    });
    return bvh;
}

}  // namespace rayscope
