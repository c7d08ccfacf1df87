#include <bit>
#include <map>

#include "import/finish/finish.hpp"
#include "import/limits.hpp"
#include "import/source.hpp"
#include "import/transforms.hpp"

namespace rayscope::import {
namespace {

/// What a linear map makes of a solid.
enum class Outcome { solid, flat, nothing };

double norm(const glm::dmat3& m) {
    return std::sqrt(glm::dot(m[0], m[0]) + glm::dot(m[1], m[1]) + glm::dot(m[2], m[2]));
}

/// The norm, the cofactors' norm and the determinant are near the products of the first one, two and three singular
/// values.
Outcome outcome_of(const glm::dmat3& linear) {
    const double length = norm(linear), area = norm(cofactors(linear));
    if (length < 1.0 / max_coordinate || area <= 1e-12 * length * length) return Outcome::nothing;
    constexpr double flattest_invertible_in_float = 1e-6;
    return std::abs(glm::determinant(linear)) <= flattest_invertible_in_float * area * length ? Outcome::flat
                                                                                              : Outcome::solid;
}

/// Rays cannot be taken into the space of a flattened mesh, so it is stored as it ends up.
class FlattenedMeshes {
public:
    explicit FlattenedMeshes(Scene& scene) : scene_(scene) {}

    Instance replace(const Instance& instance) {
        const mat3 linear(instance.transform);
        const auto [entry, is_new] =
            meshes_.try_emplace({instance.mesh, std::bit_cast<std::array<float, 9>>(linear)}, scene_.meshes.size());
        if (is_new) add_mesh(scene_.meshes[instance.mesh], linear);
        return {entry->second, compose(instance.transform[3], mat3(1), vec3(1))};
    }

private:
    void add_mesh(Mesh mesh, const mat3& linear) {
        check_limit(triangles_ += triangle_count(scene_, mesh), max_triangles, "flattened triangles");
        const bool mirrors = glm::determinant(glm::dmat3(linear)) < 0;
        for (Part& part : mesh.parts) {
            Geometry geometry = scene_.geometries[part.geometry];
            for (vec3& position : geometry.positions) position = linear * position;
            for (uvec3& corners : geometry.triangles)
                corners = mirrors ? uvec3(corners.x, corners.z, corners.y) : corners;
            geometry.normals.clear();
            geometry.tangents.clear();
            part.geometry = scene_.geometries.size();
            scene_.geometries.push_back(std::move(geometry));
        }
        scene_.meshes.push_back(std::move(mesh));
    }

    Scene& scene_;
    std::map<std::pair<uint32_t, std::array<float, 9>>, uint32_t> meshes_;
    uint64_t triangles_ = 0;
};

/// Of each mesh, the largest distance from its origin along each axis.
std::vector<vec3> mesh_reaches(const Scene& scene) {
    std::vector<vec3> of_geometries, of_meshes;
    for (const Geometry& geometry : scene.geometries) {
        vec3& reach = of_geometries.emplace_back(0);
        for (const vec3& position : geometry.positions) reach = glm::max(reach, glm::abs(position));
    }
    for (const Mesh& mesh : scene.meshes) {
        vec3& reach = of_meshes.emplace_back(0);
        for (const Part& part : mesh.parts) reach = glm::max(reach, of_geometries[part.geometry]);
    }
    return of_meshes;
}

bool stays_in_range(const mat4& transform, vec3 reach) {
    const mat3 magnitudes(glm::abs(transform[0]), glm::abs(transform[1]), glm::abs(transform[2]));
    return is_usable(magnitudes * reach + glm::abs(vec3(transform[3]))) && is_usable(magnitudes * vec3(1));
}

}  // namespace

void finish_instances(Scene& scene) {
    check_limit(scene.instances.size(), max_instances, "instances");
    const std::vector<vec3> reaches = mesh_reaches(scene);
    FlattenedMeshes flattened(scene);
    size_t kept = 0, out_of_range = 0;
    for (Instance instance : scene.instances) {
        for (int column = 0; column < 4; ++column) instance.transform[column].w = column == 3 ? 1 : 0;
        if (!stays_in_range(instance.transform, reaches[instance.mesh])) {
            ++out_of_range;
        } else if (const Outcome outcome = outcome_of(mat3(instance.transform)); outcome != Outcome::nothing) {
            scene.instances[kept++] = outcome == Outcome::flat ? flattened.replace(instance) : instance;
        }
    }
    scene.instances.resize(kept);
    if (out_of_range > 0) {
        warn(scene, "instances whose transform is not finite or reaches beyond {:g} are left out: {}", max_coordinate,
             out_of_range);
    }
}

}  // namespace rayscope::import
