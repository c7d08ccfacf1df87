#include <bit>
#include <map>

#include "import/finish/finish.hpp"
#include "import/limits.hpp"
#include "import/transforms.hpp"
#include "import/warnings.hpp"

namespace rayscope::import {
namespace {

/// Rays cannot be taken into the space of a flattened mesh, so it is stored as it ends up.
class FlattenedMeshes {
public:
    explicit FlattenedMeshes(Scene& scene) : scene_(scene) {}

    Instance replace(const Instance& instance) {
        const mat3 linear(instance.transform);
        const auto [entry, is_new] =
            meshes_.try_emplace({instance.mesh, std::bit_cast<std::array<float, 9>>(linear)}, scene_.meshes.size());
        if (is_new) {
            triangles_ += triangle_count(scene_, scene_.meshes[instance.mesh]);
            check_limit(triangles_, max_triangles, "flattened triangles");
            scene_.meshes.push_back(scene_.meshes[instance.mesh]);
        }
        return {entry->second, compose(instance.transform[3], mat3(1), vec3(1))};
    }

    /// Once all are known to fit.
    void make_geometries() {
        for (const auto& [key, mesh] : meshes_) flatten(scene_.meshes[mesh], std::bit_cast<mat3>(key.second));
    }

private:
    void flatten(Mesh& mesh, const mat3& linear) {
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
    }

    Scene& scene_;
    std::map<std::pair<uint32_t, std::array<float, 9>>, uint32_t> meshes_;
    uint64_t triangles_ = 0;
};

/// reach_of for each mesh, visiting a geometry once however many share it.
std::vector<vec3> mesh_reaches(const Scene& scene) {
    std::vector<vec3> of_geometries(scene.geometries.size()), of_meshes;
    for (uint32_t i = 0; i < of_geometries.size(); ++i) of_geometries[i] = reach_of(scene, i);
    for (const Mesh& mesh : scene.meshes) {
        vec3& reach = of_meshes.emplace_back(0);
        for (const Part& part : mesh.parts) reach = glm::max(reach, of_geometries[part.geometry]);
    }
    return of_meshes;
}

/// Gives each geometry that moves far more room than it takes, as long as its instances stay in range.
void limit_deformations(Scene& scene) {
    std::vector<Deformation>& deformations = scene.animation.deformations;
    if (deformations.empty()) return;
    std::vector<float> rooms(scene.meshes.size(), max_coordinate);
    for (const auto& [mesh, transform] : scene.instances) {
        const float stretch = max_component(transformed_reach(mat3(transform), vec3(1)));
        const float room = (max_coordinate - max_component(glm::abs(transform[3]))) / (2 * stretch);
        if (room > 0) rooms[mesh] = std::min(rooms[mesh], room);
    }
    constexpr float most_growth = 1e4f, least_size = 100;
    for (Deformation& deformation : deformations) {
        deformation.limit = 0;  // so that reach_of measures the positions alone
        deformation.limit = most_growth * std::max(max_component(reach_of(scene, deformation.geometry)), least_size);
    }
    for (size_t mesh = 0; mesh < rooms.size(); ++mesh) {
        for (const Part& part : scene.meshes[mesh].parts) {
            const auto moving = scene.animation.find_deformation(part.geometry);
            if (moving) deformations[*moving].limit = std::min(deformations[*moving].limit, rooms[mesh]);
        }
    }
}

bool deforms(const Scene& scene, const Mesh& mesh) {
    return std::ranges::any_of(mesh.parts,
                               [&](Part part) { return scene.animation.find_deformation(part.geometry).has_value(); });
}

}  // namespace

void finish_instances(Scene& scene) {
    check_limit(scene.instances.size(), max_instances, "instances");
    for (Mesh& mesh : scene.meshes) {
        std::erase_if(mesh.parts, [&](const Part& part) { return scene.geometries[part.geometry].triangles.empty(); });
    }
    limit_deformations(scene);
    const std::vector<vec3> reaches = mesh_reaches(scene);
    FlattenedMeshes flattened(scene);
    std::vector<MovingInstance> still_moving;
    uint32_t kept = 0, out_of_range = 0;
    for (uint32_t i = 0; i < scene.instances.size(); ++i) {
        Instance instance = scene.instances[i];
        if (scene.meshes[instance.mesh].parts.empty()) continue;
        instance.transform = compose(instance.transform[3], mat3(instance.transform), vec3(1));
        const vec3 reach = reaches[instance.mesh];
        if (const auto index = scene.animation.find_instance(i)) {
            // However it starts, it may be seen later.
            instance.transform = usable_transform(instance.transform, reach);
            MovingInstance& moving = still_moving.emplace_back(scene.animation.instances[*index]);
            moving.instance = kept;
            moving.reach = reach;
        } else if (!stays_in_range(instance.transform, reach)) {
            ++out_of_range;
            continue;
        } else if (const Outcome outcome = outcome_of(mat3(instance.transform)); outcome == Outcome::nothing) {
            continue;
        } else if (outcome == Outcome::flat) {
            instance = deforms(scene, scene.meshes[instance.mesh])
                           ? Instance{instance.mesh, usable_transform(instance.transform, reach)}
                           : flattened.replace(instance);
        }
        if (!scene.labels.empty()) scene.labels[kept] = scene.labels[i];
        scene.instances[kept++] = instance;
    }
    flattened.make_geometries();
    scene.instances.resize(kept);
    if (!scene.labels.empty()) scene.labels.resize(kept);
    scene.animation.instances = std::move(still_moving);
    if (out_of_range > 0) {
        warn(scene, "instances whose transform is not finite or reaches beyond {:g} are left out: {}", max_coordinate,
             out_of_range);
    }
}

}  // namespace rayscope::import
