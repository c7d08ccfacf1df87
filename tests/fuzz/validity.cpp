#include "fuzz/validity.hpp"

#include <stdexcept>

#include "import/vertices.hpp"
#include "scene/material_fields.hpp"

namespace rayscope::fuzz {
namespace {

bool is_in_range(vec3 point) {
    constexpr float rounding = 1.001f;
    return is_finite(point) && max_component(glm::abs(point)) <= rounding * max_coordinate;
}

void check_geometry(const Geometry& geometry) {
    require(!geometry.triangles.empty(), "a geometry has triangles");
    for (const uvec3& corners : geometry.triangles) {
        require(std::max({corners.x, corners.y, corners.z}) < geometry.positions.size(), "corners are in range");
    }
    require(std::ranges::all_of(geometry.positions, is_in_range), "positions are in range");
    import::for_each_attribute(geometry, [&](const auto& values) {
        require(values.empty() || values.size() == geometry.positions.size(), "attributes are of one length");
        for (const auto& value : values) require(std::isfinite(glm::length(value)), "attributes are finite");
    });
}

void check_material(const Scene& scene, const Material& material) {
    for (const auto& [name, member, min, max] : material_numbers) {
        require(material.*member >= min && material.*member <= max, "a material's numbers are in range");
    }
    for (const auto& [name, member, min, max] : material_colors) {
        require(glm::clamp(material.*member, min, max) == material.*member, "a material's colours are in range");
    }
    for (const auto& texture : material.textures) {
        if (!texture) continue;
        require(texture->image < scene.images.size(), "a texture has an image");
        require(texture->uv_set >= 0 && texture->uv_set < 2 && texture->channel >= 0 && texture->channel < 4,
                "a texture's UV set and channel exist");
    }
}

void check_instance(const Scene& scene, const Instance& instance) {
    require(instance.mesh < scene.meshes.size(), "an instance has a mesh");
    require(std::isnormal(glm::determinant(glm::dmat4(instance.transform))), "a transform is invertible");
    for (const Part& part : scene.meshes[instance.mesh].parts) {
        require(part.geometry < scene.geometries.size() && part.material < scene.materials.size(),
                "a part has a geometry and a material");
        require(!scene.materials[part.material].needs_tangents() || !scene.geometries[part.geometry].tangents.empty(),
                "tangents are there where they are needed");
    }
}

void check_lighting(const Scene& scene) {
    for (const Light& light : scene.lights) {
        require(is_in_range(light.position) && is_finite(light.intensity), "a light is finite");
        require(std::abs(glm::length(light.direction) - 1) < 1e-4f, "a light's direction is of unit length");
        require(light.inner_angle >= 0 && light.inner_angle <= light.outer_angle, "a spot's angles are in order");
    }
    if (const auto* map = std::get_if<FloatImage>(&scene.environment.source)) {
        for (const vec3 pixel : map->pixels) {
            require(is_finite(pixel) && max_component(-pixel) <= 0, "an environment holds radiance");
        }
    }
}

}  // namespace

void require(bool holds, const char* promise) {
    if (!holds) throw std::logic_error(std::string("broken promise: ") + promise);
}

void check_valid(const Scene& scene) {
    std::ranges::for_each(scene.geometries, check_geometry);
    for (const Material& material : scene.materials) check_material(scene, material);
    for (const Instance& instance : scene.instances) check_instance(scene, instance);
    const Box bounds = bounds_of(scene);
    require(scene.instances.empty() || (is_in_range(bounds.min) && is_in_range(bounds.max)), "the bounds are in range");
    check_lighting(scene);
    for (const Camera& camera : scene.cameras) {
        const auto [right, up, forward] = axes_of(camera);
        require(is_in_range(camera.position) && is_finite(right + up + forward), "a camera has a place and axes");
    }
}

}  // namespace rayscope::fuzz
