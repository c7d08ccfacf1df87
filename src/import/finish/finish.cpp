#include "import/finish/finish.hpp"

#include <map>

#include "core/parallel.hpp"
#include "import/limits.hpp"
#include "import/transforms.hpp"
#include "import/warnings.hpp"
#include "scene/animation.hpp"

namespace rayscope::import {
namespace {

void finish_lights(Scene& scene) {
    check_limit(scene.lights.size(), max_lights, "lights");
    for (Light& light : scene.lights) {
        light.direction = unit_or_zero(light.direction);
        const bool may_turn_later = light.mount && light.direction == vec3(0);
        if (light.type == LightType::point || may_turn_later) light.direction = Light().direction;
        light.intensity = glm::max(light.intensity, vec3(0));
        light.outer_angle = std::clamp(light.outer_angle, 0.0f, pi / 2);
        light.inner_angle = std::clamp(light.inner_angle, 0.0f, light.outer_angle);
    }
    const size_t dropped = std::erase_if(scene.lights, [](const Light& light) {
        return !is_usable(light.position) || !is_finite(light.intensity) || light.direction == vec3(0);
    });
    if (dropped > 0) warn(scene, "lights with no usable place, direction or intensity are left out: {}", dropped);
}

void finish_cameras(Scene& scene) {
    const size_t dropped = std::erase_if(scene.cameras, [](const Camera& camera) {
        return !is_usable(camera.position) || !is_finite(camera.target) || camera.target == camera.position ||
               unit_or_zero(camera.up) == vec3(0) || !(camera.fov > 0 && camera.fov < 180) ||
               !is_finite({camera.orthographic_height, camera.aspect, 0});
    });
    if (dropped > 0) warn(scene, "cameras with no usable place, direction or field of view are left out: {}", dropped);
}

int tangent_uv_set(const Material& material) {
    for (const TextureSlot slot : {TextureSlot::normal, TextureSlot::clearcoat_normal, TextureSlot::anisotropy}) {
        if (const auto& texture = material.texture(slot)) return texture->uv_set;
    }
    return 0;
}

void add_missing_tangents(Scene& scene) {
    std::map<uint32_t, int> uv_sets;
    for (const Mesh& mesh : scene.meshes) {
        for (const Part& part : mesh.parts) {
            const Material& material = scene.materials[part.material];
            if (material.needs_tangents() && scene.geometries[part.geometry].tangents.empty()) {
                uv_sets.try_emplace(part.geometry, tangent_uv_set(material));
            }
        }
    }
    const std::vector<std::pair<uint32_t, int>> tasks(uv_sets.begin(), uv_sets.end());
    parallel_for(tasks.size(), [&](size_t i) {
        const auto [index, uv_set] = tasks[i];
        Animation& animation = scene.animation;
        if (const auto moving = animation.find_deformation(index)) {
            Deformation& deformation = animation.deformations[*moving];
            generate_tangents(scene.geometries[index], uv_set, deformation, animation.pose_of(deformation));
        } else {
            generate_tangents(scene.geometries[index], uv_set);
        }
    });
}

}  // namespace

void mend(Scene& scene) {
    finish_materials(scene);
    finish_geometries(scene);
    finish_instances(scene);
    finish_lights(scene);
    finish_cameras(scene);
    fasten_mounts(scene);
}

void finish(Scene& scene) {
    mend(scene);
    drop_unused(scene);
    add_missing_tangents(scene);
}

}  // namespace rayscope::import
