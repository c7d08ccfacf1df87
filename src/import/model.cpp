#include "import/model.hpp"

#include "core/files.hpp"

namespace rayscope::import {
namespace {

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

Scene load_model(const std::filesystem::path& path, const LoadOptions& options) {
    const Source source{path, read_file(path)};
    Scene scene = read_named(path, [&] { return read_gltf(source, options); });
    place_targets(scene);
    return scene;
}

}  // namespace rayscope::import
