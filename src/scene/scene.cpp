#include "scene/scene.hpp"

#include "core/log.hpp"

namespace rayscope {

void warn_if_dark(const Scene& scene) {
    const auto* color = std::get_if<vec3>(&scene.environment.source);
    const auto shines = [](const Material& material) {
        return material.emits() || material.unlit || max_component(material.volume_emission) > 0;
    };
    if (color && *color == vec3(0) && std::ranges::all_of(scene.lights, &Light::is_hidden) &&
        std::ranges::none_of(scene.materials, shines))
        log::warning("nothing lights the scene: give it a light or an environment, such as --env sky");
}

bool is_staging(const Scene& scene, const Instance& instance) {
    return std::ranges::all_of(scene.meshes[instance.mesh].parts, [&](const Part& part) {
        return scene.materials[part.material].shadow_catcher || scene.materials[part.material].is_area_light;
    });
}

const Material* material_needing_tangents(const Scene& scene, uint32_t material) {
    const Material* next = &scene.materials[material];
    for (int depth = 0; depth < max_blend_depth && !next->needs_tangents() && next->blend_with; ++depth)
        next = &scene.materials[*next->blend_with];
    return next->needs_tangents() ? next : nullptr;
}

uint64_t triangle_count(const Scene& scene, const Mesh& mesh) {
    uint64_t count = 0;
    for (const Part& part : mesh.parts) count += scene.geometries[part.geometry].triangles.size();
    return count;
}

uint64_t triangle_count(const Scene& scene) {
    uint64_t count = 0;
    for (const Instance& instance : scene.instances) count += triangle_count(scene, scene.meshes[instance.mesh]);
    return count;
}

std::string name_of_instance(const Scene& scene, size_t index) {
    if (index < scene.labels.size()) {
        const auto& [origin, node_name] = scene.labels[index];
        if (node_name != InstanceLabel::unnamed) return scene.node_names[node_name];
        const bool object_is_named =
            origin.object < scene.object_names.size() && !scene.object_names[origin.object].empty();
        if (object_is_named) return scene.object_names[origin.object];
    }
    const std::string& mesh_name = scene.meshes[scene.instances[index].mesh].name;
    return mesh_name.empty() ? "instance " + std::to_string(index) : mesh_name;
}

std::vector<std::string> instance_names(const Scene& scene) {
    std::vector<std::string> names(scene.instances.size());
    for (size_t i = 0; i < names.size(); ++i) names[i] = name_of_instance(scene, i);
    return names;
}

std::vector<std::string> material_names(const Scene& scene) {
    std::vector<std::string> names(scene.materials.size());
    std::ranges::transform(scene.materials, names.begin(), &Material::name);
    return names;
}

vec3 extent_of(const Scene& scene, uint32_t geometry) {
    const auto moving = scene.animation.find_deformation(geometry);
    vec3 extent(moving ? scene.animation.deformations[*moving].limit : 0);
    for (const vec3& position : scene.geometries[geometry].positions) extent = glm::max(extent, glm::abs(position));
    return extent;
}

vec3 extent_of(const Scene& scene, const Mesh& mesh) {
    vec3 extent(0);
    for (const Part& part : mesh.parts) extent = glm::max(extent, extent_of(scene, part.geometry));
    return extent;
}

}  // namespace rayscope
