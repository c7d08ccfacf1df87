#include "import/postprocess.hpp"

#include <atomic>
#include <bit>
#include <map>
#include <set>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "import/limits.hpp"
#include "import/mesh_processing.hpp"
#include "import/reader.hpp"
#include "import/transforms.hpp"
#include "scene/animation.hpp"
#include "scene/material.hpp"

namespace rayscope::import {
namespace {

void clamp_number(float& value, float default_value, float min, float max) {
    value = std::isnan(value) ? default_value : std::clamp(value, min, max);
}

void repair_material(Material& material) {
    const Material defaults;
    for (const auto& [name, member, min, max] : material_numbers) {
        clamp_number(material.*member, defaults.*member, min, max);
    }
    for (const auto& [name, member, min, max] : material_colors) {
        for (int i = 0; i < 3; ++i) clamp_number((material.*member)[i], (defaults.*member)[i], min, max);
    }
    if (material.ior > 0) material.ior = std::max(material.ior, material.min_ior());
    if (!std::isfinite(material.anisotropy_rotation)) material.anisotropy_rotation = 0;
    if (material.alpha_mode == AlphaMode::opaque) {
        material.opacity = 1;
        material.texture(TextureSlot::opacity).reset();
    }
    for (auto& texture : material.textures) {
        if (!texture) continue;
        const glm::mat2x3 rows = glm::transpose(texture->transform);
        if (!is_usable(rows[0]) || !is_usable(rows[1])) texture->transform = Texture().transform;
    }
}

void check_indices(const Geometry& geometry) {
    for (const uvec3& triangle : geometry.triangles) {
        if (const uint32_t last = std::max({triangle.x, triangle.y, triangle.z}); last >= geometry.positions.size()) {
            throw Error("vertex index {} is out of range: the mesh has {} vertices", last, geometry.positions.size());
        }
    }
}

size_t drop_unusable_triangles(Geometry& geometry) {
    std::vector<vec3>& positions = geometry.positions;
    if (std::ranges::all_of(positions, [](vec3 point) { return is_usable(point); })) return 0;
    const size_t dropped = std::erase_if(geometry.triangles, [&](uvec3 corners) {
        return !is_usable(positions[corners.x]) || !is_usable(positions[corners.y]) || !is_usable(positions[corners.z]);
    });
    const vec3 replacement = geometry.triangles.empty() ? vec3(0) : positions[geometry.triangles[0].x];
    std::ranges::replace_if(positions, std::not_fn(is_usable), replacement);
    return dropped;
}

void repair_attributes(Geometry& geometry) {
    for (vec3& normal : geometry.normals) normal = unit_or_zero(normal);
    for (vec4& tangent : geometry.tangents) tangent = vec4(unit_or_zero(vec3(tangent)), tangent.w < 0 ? -1 : 1);
    for (auto& uvs : geometry.uvs) {
        std::ranges::replace_if(
            uvs, [](vec2 uv) { return !is_usable(vec3(uv, 0)); }, vec2(0));
    }
    for (vec4& color : geometry.colors) {
        for (int i = 0; i < 4; ++i) color[i] = std::isnan(color[i]) ? 1 : std::clamp(color[i], 0.0f, 1.0f);
    }
}

/// Refuses indices that are out of range, drops triangles with unusable corners, and repairs the other attributes.
void repair_geometries(Scene& scene) {
    uint64_t triangles = 0;
    for (const Geometry& geometry : scene.geometries) triangles += geometry.triangles.size();
    check_limit(triangles, max_triangles, "triangles");

    std::atomic<size_t> dropped = 0;
    parallel_for(scene.geometries.size(), [&](size_t i) {
        Geometry& geometry = scene.geometries[i];
        check_indices(geometry);
        dropped += drop_unusable_triangles(geometry);
        repair_attributes(geometry);
    });
    if (dropped > 0) {
        warn(scene, "triangles with a corner that is not finite or is beyond {:g} are left out: {}", max_coordinate,
             dropped.load());
    }
}

/// Replaces instances whose transform flattens them into a plane. Such a transform has no inverse, so rays cannot be
/// taken into the mesh's space. The instance gets a copy of the mesh that is already flattened, and only translates it.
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

    /// Makes the flattened copies. Call it after all calls to `replace`, when the copies are known to be within the
    /// limit.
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

/// Computes extent_of for every mesh, but visits each geometry only once, however many meshes share it.
std::vector<vec3> mesh_extents(const Scene& scene) {
    std::vector<vec3> of_geometries(scene.geometries.size()), of_meshes;
    for (uint32_t i = 0; i < of_geometries.size(); ++i) of_geometries[i] = extent_of(scene, i);
    for (const Mesh& mesh : scene.meshes) {
        vec3& extent = of_meshes.emplace_back(0);
        for (const Part& part : mesh.parts) extent = glm::max(extent, of_geometries[part.geometry]);
    }
    return of_meshes;
}

/// Sets the limit to which posing clamps the coordinates of each deforming geometry. The limit is far beyond the
/// geometry's size, but low enough that none of its instances can reach past max_coordinate.
void limit_deformations(Scene& scene) {
    std::vector<Deformation>& deformations = scene.animation.deformations;
    if (deformations.empty()) return;
    std::vector<float> mesh_limits(scene.meshes.size(), max_coordinate);
    for (const auto& [mesh, transform] : scene.instances) {
        const float stretch = max_component(transformed_extent(mat3(transform), vec3(1)));
        const float limit = (max_coordinate - max_component(glm::abs(transform[3]))) / (2 * stretch);
        if (limit > 0) mesh_limits[mesh] = std::min(mesh_limits[mesh], limit);
    }
    constexpr float max_growth = 1e4f, min_size = 100;
    for (Deformation& deformation : deformations) {
        deformation.limit = 0;  // so that extent_of measures only the positions
        deformation.limit = max_growth * std::max(max_component(extent_of(scene, deformation.geometry)), min_size);
    }
    for (size_t mesh = 0; mesh < mesh_limits.size(); ++mesh) {
        for (const Part& part : scene.meshes[mesh].parts) {
            const auto moving = scene.animation.find_deformation(part.geometry);
            if (moving) deformations[*moving].limit = std::min(deformations[*moving].limit, mesh_limits[mesh]);
        }
    }
}

bool deforms(const Scene& scene, const Mesh& mesh) {
    return std::ranges::any_of(mesh.parts,
                               [&](Part part) { return scene.animation.find_deformation(part.geometry).has_value(); });
}

/// Keeps only the instances that have triangles, and makes their transforms affine, invertible and within range.
void repair_instances(Scene& scene) {
    check_limit(scene.instances.size(), max_instances, "instances");
    for (Mesh& mesh : scene.meshes) {
        std::erase_if(mesh.parts, [&](const Part& part) { return scene.geometries[part.geometry].triangles.empty(); });
    }
    limit_deformations(scene);
    const std::vector<vec3> extents = mesh_extents(scene);
    FlattenedMeshes flattened(scene);
    std::vector<MovingInstance> still_moving;
    uint32_t kept = 0, out_of_range = 0;
    for (uint32_t i = 0; i < scene.instances.size(); ++i) {
        Instance instance = scene.instances[i];
        if (scene.meshes[instance.mesh].parts.empty()) continue;
        instance.transform = compose(instance.transform[3], mat3(instance.transform), vec3(1));
        const vec3 extent = extents[instance.mesh];
        if (const auto index = scene.animation.find_instance(i)) {
            // An animated instance is kept even if it starts collapsed or out of range, because it may become visible
            // later.
            instance.transform = usable_transform(instance.transform, extent);
            MovingInstance& moving = still_moving.emplace_back(scene.animation.instances[*index]);
            moving.instance = kept;
            moving.extent = extent;
        } else if (!stays_in_range(instance.transform, extent)) {
            ++out_of_range;
            continue;
        } else if (const Rank rank = rank_of(mat3(instance.transform)); rank == Rank::degenerate) {
            continue;
        } else if (rank == Rank::flat) {
            instance = deforms(scene, scene.meshes[instance.mesh])
                           ? Instance{instance.mesh, usable_transform(instance.transform, extent)}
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

constexpr uint32_t dropped_index = UINT32_MAX;

/// Keeps the items whose indices `for_each_reference` visits, in their order, and renumbers those indices. Returns each
/// item's new index.
template <class Item, class Visitor>
std::vector<uint32_t> keep_referenced(std::vector<Item>& items, Visitor for_each_reference) {
    std::vector<bool> used(items.size());
    for_each_reference([&](uint32_t& index) { used[index] = true; });
    std::vector<Item> kept;
    std::vector<uint32_t> new_indices(items.size());
    for (size_t i = 0; i < items.size(); ++i) {
        new_indices[i] = used[i] ? kept.size() : dropped_index;
        if (used[i]) kept.push_back(std::move(items[i]));
    }
    items = std::move(kept);
    for_each_reference([&](uint32_t& index) { index = new_indices[index]; });
    return new_indices;
}

/// Keeps only the meshes, geometries, materials and images that some instance uses.
void drop_unused(Scene& scene) {
    keep_referenced(scene.meshes, [&](auto visit) {
        for (Instance& instance : scene.instances) visit(instance.mesh);
    });
    const auto in_parts = [&](uint32_t Part::*index) {
        return [&scene, index](auto visit) {
            for (Mesh& mesh : scene.meshes) {
                for (Part& part : mesh.parts) visit(part.*index);
            }
        };
    };
    const std::vector<uint32_t> geometries = keep_referenced(scene.geometries, in_parts(&Part::geometry));
    std::vector<Deformation>& deformations = scene.animation.deformations;
    for (Deformation& deformation : deformations) deformation.geometry = geometries[deformation.geometry];
    std::erase_if(deformations, [](const Deformation& deformation) { return deformation.geometry == dropped_index; });
    std::set<uint32_t> blended;
    in_parts (&Part::material)([&](uint32_t index) {
        while (scene.materials[index].blend_with && blended.insert(index = *scene.materials[index].blend_with).second)
            continue;
    });
    const std::vector<uint32_t> materials = keep_referenced(scene.materials, [&](auto visit) {
        in_parts (&Part::material)(visit);
        for (uint32_t index : blended) visit(index);
    });
    for (Material& material : scene.materials) {
        if (material.blend_with) material.blend_with = materials[*material.blend_with];
    }
    keep_referenced(scene.images, [&](auto visit) {
        for (Material& material : scene.materials) {
            for (auto& texture : material.textures) {
                if (texture) visit(texture->image);
            }
        }
    });
}

void repair_lights(Scene& scene) {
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
    if (dropped > 0) warn(scene, "lights with no usable position, direction or intensity are left out: {}", dropped);
}

void repair_cameras(Scene& scene) {
    const size_t dropped = std::erase_if(scene.cameras, [](const Camera& camera) {
        return !is_usable(camera.position) || !is_finite(camera.target) || camera.target == camera.position ||
               unit_or_zero(camera.up) == vec3(0) || !(camera.fov > 0 && camera.fov < 180) ||
               !is_finite({camera.orthographic_height, camera.aspect, 0});
    });
    if (dropped > 0)
        warn(scene, "cameras with no usable position, direction or field of view are left out: {}", dropped);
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
            const Material* material = material_needing_tangents(scene, part.material);
            if (material && scene.geometries[part.geometry].tangents.empty()) {
                uv_sets.try_emplace(part.geometry, tangent_uv_set(*material));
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

void repair_materials(Scene& scene) {
    std::ranges::for_each(scene.materials, repair_material);
}

void repair(Scene& scene) {
    repair_materials(scene);
    repair_geometries(scene);
    repair_instances(scene);
    repair_lights(scene);
    repair_cameras(scene);
    attach_mounts(scene);
}

void postprocess(Scene& scene) {
    repair(scene);
    drop_unused(scene);
    add_missing_tangents(scene);
}

}  // namespace rayscope::import
