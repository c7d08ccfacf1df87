#include "render/scene_updater.hpp"

namespace rayscope {

SceneUpdater::SceneUpdater(const Scene& source, DeviceScene& scene, FrameState& frame)
    : scene_(scene),
      frame_(frame),
      poser_(source, scene, frame),
      refitter_(scene, frame),
      built_materials_(source.materials),
      built_grids_(grids_of(source)) {}

bool SceneUpdater::can_follow(const Scene& source) const {
    const auto is_built = [&](const auto& feature) {
        return scene_.kernels->features().at(feature.first) >= feature.second;
    };
    // Emitters have the first triangles of the arrays, and the BVH marks the leaves that are not opaque.
    const auto suits = [](const Material& built, const Material& now) {
        return built.emits() >= now.emits() && built.is_opaque() <= now.is_opaque();
    };
    return std::ranges::all_of(features_of(source, false), is_built) && scene_.layout.texels.suits(source) &&
           grids_of(source) == built_grids_ && std::ranges::equal(built_materials_, source.materials, suits);
}

template <class Element>
void SceneUpdater::send(SceneArray<Element>& array) {
    frame_.staging.write_growing(scene_upload_stage, array.description, array.device, array.bytes());
}

/// A map is too large to keep pinned copies of, so it gets new buffers.
void SceneUpdater::send_environment(const Scene& source) {
    SceneArrays& arrays = scene_.arrays;
    scene_.layout.environment = pack_environment(source.environment, arrays);
    arrays.environment_map.upload(frame_.context);
    arrays.environment_map.release_host();
    arrays.environment_cells.upload(frame_.context);
    arrays.environment_cells.release_host();
}

void SceneUpdater::send_lights(const Scene& source) {
    SceneArrays& arrays = scene_.arrays;
    pack_lights(source, scene_.layout.geometry, scene_.layout.environment, arrays);
    send(arrays.light_nodes);
    send(arrays.light_ranks);
    send(arrays.light_clusters);
    send(arrays.point_lights);
    send(arrays.distant_lights);
}

void SceneUpdater::follow(const Scene& source, const SceneChanges& changes) {
    const bool moves = changes.pose || !changes.instances.empty();
    if (poser_.add_movers(source, changes.instances)) refitter_.forget_plan();
    if (moves && poser_.moves_anything()) {
        poser_.follow(source);
        scene_.trees->count_pose();
    }
    const bool changes_values = changes.materials || (changes.pose && has_animated_values(source));
    if (changes_values || (moves && has_placed_media(source))) {
        pack_materials(source, scene_.layout.texels, scene_.arrays);
        send(scene_.arrays.materials);
        send(scene_.arrays.media);
        send(scene_.arrays.volumes);
        send(scene_.arrays.textures);
    }
    if (changes.environment_map) send_environment(source);
    const auto is_mounted = [](const Light& light) { return light.mount.has_value(); };
    if (changes_values || changes.lights || changes.environment_map || (moves && poser_.moves_emitters()) ||
        (changes.pose && std::ranges::any_of(source.lights, is_mounted))) {
        send_lights(source);
    }
}

}  // namespace rayscope
