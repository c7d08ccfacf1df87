#include "render/scene_updater.hpp"

#include <utility>

namespace rayscope {

SceneUpdater::SceneUpdater(const Context& context, const Scene& source, DeviceScene& scene, Queue& queue,
                           Staging& staging, const Movers& movers)
    : context_(context),
      scene_(scene),
      staging_(staging),
      refitter_(context, scene, queue, staging, movers),
      built_materials_(source.materials) {}

bool SceneUpdater::can_follow(const Scene& source) const {
    const auto is_built = [&](const auto& feature) {
        return scene_.kernels->features().at(feature.first) >= feature.second;
    };
    const auto suits = [](const Material& built, const Material& now) {
        return built.emits() >= now.emits() &&
               (built.alpha_mode == AlphaMode::opaque) == (now.alpha_mode == AlphaMode::opaque);
    };
    return std::ranges::all_of(features_of(source, false), is_built) &&
           std::ranges::equal(built_materials_, source.materials, suits);
}

template <class Item>
void SceneUpdater::replace(SceneBuffer which, const std::vector<Item>& items) {
    Memory& buffer = scene_.buffer(which);
    const auto bytes = std::as_bytes(std::span(items));
    if (bytes.size() > buffer.bytes) buffer = context_.create_buffer(name_of(which), bytes.size());
    staging_.write(upload_stage, buffer, 0, bytes);
}

void SceneUpdater::send_lights(const Scene& source) {
    const PackedLights lights = pack_lights(source, scene_.packing.geometry, scene_.packing.map);
    scene_.lighting = lights.lighting;
    replace(SceneBuffer::light_nodes, lights.tree.nodes);
    replace(SceneBuffer::light_ranks, lights.tree.ranks);
    replace(SceneBuffer::point_lights, lights.point_lights);
    replace(SceneBuffer::distant_lights, lights.distant_lights);
}

void SceneUpdater::follow(const Scene& source, const SceneChanges& changes) {
    Packing& packing = scene_.packing;
    const bool moves = changes.pose || !changes.instances.empty();
    refitter_.add_movers(changes.instances);
    if (moves) refitter_.follow(source);
    if (changes.materials) {
        repack_materials(source, packing.surfaces);
        replace(SceneBuffer::materials, packing.surfaces.materials);
    }
    if (changes.environment_map) {
        // A map is too large to keep pinned copies of.
        const auto renew = [&](SceneBuffer which, auto& items) {
            scene_.buffer(which) = context_.create_buffer_from(name_of(which), std::exchange(items, {}));
        };
        packing.map = pack_map(source.environment);
        renew(SceneBuffer::environment_map, packing.map.pixels);
        renew(SceneBuffer::environment_cells, packing.map.intervals);
    }
    const auto is_mounted = [](const Light& light) { return light.mount.has_value(); };
    if (changes.materials || changes.lights || changes.environment_map || (moves && refitter_.moves_emitters()) ||
        (changes.pose && std::ranges::any_of(source.lights, is_mounted))) {
        send_lights(source);
    }
}

uint32_t SceneUpdater::instance_of(const gpu::Pick& pick) const {
    const Packing& packing = scene_.packing;
    if (pick.instance != 0) return packing.arrangement.placed[pick.instance - 1];
    const auto& starts = packing.geometry.starts;
    const auto after = std::ranges::upper_bound(starts, pick.slot / 2, {}, &PieceStart::pair);
    return packing.arrangement.pieces[after - starts.begin() - 1].instance;
}

}  // namespace rayscope
