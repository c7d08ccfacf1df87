#include "viewer/state.hpp"

#include "viewer/controls/camera_moves.hpp"

namespace rayscope::viewer {

Region WindowPart::pixels_in(ivec2 size) const {
    const ivec2 first = glm::clamp(ivec2(low * vec2(size)), ivec2(0), size - 1);
    return {first, glm::clamp(ivec2(glm::ceil(high * vec2(size))), first + 1, size) - first};
}

void State::use_camera(const SceneSummary& scene, size_t index) {
    camera_index = index % scene.cameras.size();
    camera = levelled(scene.cameras[camera_index]);
    flying_speed = viewer::flying_speed(scene.bounds, camera);
}

void State::start_scene(const SceneSummary& scene) {
    constexpr int default_sample_limit = 4096;
    use_camera(scene, 0);
    region.reset();
    trace = scene.settings.trace;
    display = scene.settings.display;
    sample_limit = scene.settings.samples.value_or(default_sample_limit);
}

}  // namespace rayscope::viewer
