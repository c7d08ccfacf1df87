#include "scene/scene.hpp"

namespace rayscope {
namespace {

Box mesh_bounds(const Scene& scene, const Mesh& mesh, const mat4& transform) {
    Box bounds;
    for (const Part& part : mesh.parts) {
        const Geometry& geometry = scene.geometries[part.geometry];
        for (const uvec3& triangle : geometry.triangles) {
            for (int i = 0; i < 3; ++i) bounds.grow(transform_point(transform, geometry.positions[triangle[i]]));
        }
    }
    return bounds;
}

}  // namespace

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

Box bounds_of(const Scene& scene) {
    constexpr uint64_t most_triangles_visited = 4'000'000;
    std::vector<uint64_t> uses(scene.meshes.size());
    for (const Instance& instance : scene.instances) ++uses[instance.mesh];

    Box bounds;
    std::vector<std::optional<Box>> boxes(scene.meshes.size());
    for (const auto& [index, transform] : scene.instances) {
        const Mesh& mesh = scene.meshes[index];
        if ((uses[index] - 1) * triangle_count(scene, mesh) <= most_triangles_visited) {
            bounds.grow(mesh_bounds(scene, mesh, transform));
        } else {
            if (!boxes[index]) boxes[index] = mesh_bounds(scene, mesh, mat4(1));
            bounds.grow(transform_box(transform, *boxes[index]));
        }
    }
    return bounds;
}

}  // namespace rayscope
