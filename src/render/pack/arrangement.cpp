#include "render/pack/arrangement.hpp"

namespace rayscope {
namespace {

std::vector<bool> meshes_to_copy(const Scene& scene, uint64_t budget) {
    std::vector<uint64_t> uses(scene.meshes.size());
    for (const Instance& instance : scene.instances) ++uses[instance.mesh];
    std::vector<std::pair<uint64_t, size_t>> by_cost;
    for (size_t mesh = 0; mesh < uses.size(); ++mesh) {
        if (uses[mesh] > 0) by_cost.emplace_back((uses[mesh] - 1) * triangle_count(scene, scene.meshes[mesh]), mesh);
    }
    std::ranges::sort(by_cost);

    std::vector<bool> copied(uses.size());
    for (const auto& [cost, mesh] : by_cost) {
        if (cost > budget) break;
        budget -= cost;
        copied[mesh] = true;
    }
    return copied;
}

}  // namespace

Arrangement arrange(const Scene& scene, uint64_t copied_triangles) {
    const std::vector<bool> copied = meshes_to_copy(scene, copied_triangles);
    const auto emits = [&](const Piece& piece) { return scene.materials[piece.part.material].emits(); };
    std::vector<uint32_t> group_of(scene.meshes.size());
    Arrangement result;
    uint32_t first = 0;
    for (const auto& [mesh, transform] : scene.instances) {
        const bool starts_group = !copied[mesh] && group_of[mesh] == 0;
        if (starts_group) group_of[mesh] = result.group_count++;
        if (!copied[mesh]) result.placements.push_back({group_of[mesh], transform, first});
        uint32_t within = 0;
        for (const Part& part : scene.meshes[mesh].parts) {
            if (const Piece copy{part, transform, 0, first + within}; copied[mesh] || emits(copy)) {
                result.pieces.push_back(copy);
            } else if (starts_group) {
                result.pieces.push_back({part, mat4(1), group_of[mesh], within});
            }
            within += scene.geometries[part.geometry].triangles.size();
        }
        first += within;
    }
    std::ranges::stable_partition(result.pieces, emits);
    return result;
}

}  // namespace rayscope
