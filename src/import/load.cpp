#include "import/load.hpp"

#include "core/files.hpp"
#include "import/model.hpp"

namespace rayscope {
namespace {

bool has_own_light(const Scene& scene) {
    const auto emits = [&](const Part& part) { return scene.materials[part.material].emits(); };
    return !scene.lights.empty() || std::ranges::any_of(scene.instances, [&](const Instance& instance) {
        return std::ranges::any_of(scene.meshes[instance.mesh].parts, emits);
    });
}

/// A model's camera has a direction but no target, and the viewer orbits about the target.
void place_targets(Scene& scene) {
    if (scene.cameras.empty()) return;
    const Box bounds = bounds_of(scene);
    if (bounds.empty()) return;
    for (Camera& camera : scene.cameras) {
        const vec3 forward = axes_of(camera).forward;
        const float nearest = std::max(0.1f * glm::length(bounds.size()), 1e-3f * glm::length(camera.position));
        const float depth = std::max(glm::dot(bounds.center() - camera.position, forward), nearest);
        if (depth > 0) camera.target = camera.position + depth * forward;
    }
}

}  // namespace

Scene load_scene(const std::filesystem::path& path, const LoadOptions& options) {
    Scene scene = import::load_model(path, options);
    place_targets(scene);
    scene.settings.display.auto_exposure = true;
    if (scene.cameras.empty() || !has_own_light(scene)) scene.environment.source = Sky();
    return scene;
}

}  // namespace rayscope
