#include "viewer/state.hpp"

#include "viewer/controls/camera_moves.hpp"

namespace rayscope::viewer {

void State::use_camera(const SceneSummary& scene, size_t index) {
    camera_index = index % scene.cameras.size();
    camera = levelled(scene.cameras[camera_index]);
    flying_speed = viewer::flying_speed(scene.bounds, camera);
}

void State::start_scene(const SceneSummary& scene) {
    constexpr int default_sample_limit = 4096;
    use_camera(scene, 0);
    trace = scene.settings.trace;
    display = scene.settings.display;
    sample_limit = scene.settings.samples.value_or(default_sample_limit);
}

}  // namespace rayscope::viewer
