#include "render/pack/arrangement.hpp"

namespace rayscope {
namespace {

std::vector<bool> meshes_to_copy(const Scene& scene, uint64_t budget, const Movers& movers) {
    std::vector<uint64_t> uses(scene.meshes.size());
    for (const Instance& instance : scene.instances) ++uses[instance.mesh];
    for (const uint32_t instance : movers.instances) uses[scene.instances[instance].mesh] = 0;
    const auto deforms = [&](const Part& part) { return std::ranges::binary_search(movers.geometries, part.geometry); };
    std::vector<std::pair<uint64_t, size_t>> by_cost;
    for (size_t mesh = 0; mesh < uses.size(); ++mesh) {
        if (uses[mesh] == 0 || std::ranges::any_of(scene.meshes[mesh].parts, deforms)) continue;
        by_cost.emplace_back((uses[mesh] - 1) * triangle_count(scene, scene.meshes[mesh]), mesh);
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

Arrangement arrange(const Scene& scene, uint64_t copied_triangles, const Movers& movers) {
    const std::vector<bool> copied = meshes_to_copy(scene, copied_triangles, movers);
    const auto emits = [&](const Piece& piece) { return scene.materials[piece.part.material].emits(); };
    std::vector<uint32_t> group_of(scene.meshes.size());
    Arrangement result;
    uint32_t first = 0;
    for (uint32_t instance = 0; instance < scene.instances.size(); ++instance) {
        const auto& [mesh, transform] = scene.instances[instance];
        const bool starts_group = !copied[mesh] && group_of[mesh] == 0;
        if (starts_group) group_of[mesh] = result.group_count++;
        if (!copied[mesh]) result.placements.push_back({group_of[mesh], transform, first});
        if (!copied[mesh]) result.placed.push_back(instance);
        uint32_t within = 0;
        for (const Part& part : scene.meshes[mesh].parts) {
            if (const Piece copy{part, transform, 0, first + within, instance}; copied[mesh] || emits(copy)) {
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
