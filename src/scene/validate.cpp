#include <atomic>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "scene/scene.hpp"
#include "scene/transforms.hpp"

namespace rayscope {
namespace {

/// Transforming a point that is just within max_coordinate may round it to just beyond.
constexpr float coordinate_limit = 1.001f * max_coordinate;

/// Whether no component is NaN, infinite or beyond the limit for coordinates.
template <class Vector>
bool is_in_range(Vector value) {
    return glm::all(glm::lessThanEqual(glm::abs(value), Vector(coordinate_limit)));
}

bool is_radiance(vec3 value) {
    return is_finite(value) && max_component(-value) <= 0;
}

template <class... Args>
void require(bool holds, fmt::format_string<Args...> cause, Args&&... args) {
    if (!holds) throw Error(cause, std::forward<Args>(args)...);
}

void require_index(size_t index, size_t count, std::string_view kind) {
    require(index < count, "{} {} is out of range: there are {}", kind, index, count);
}

/// Requires that an array which may be left out has one value for each of `count` items.
void require_length(size_t length, size_t count, std::string_view values, std::string_view items) {
    require(length == 0 || length == count, "it has {} {} for {} {}", length, values, count, items);
}

/// The index of the first item that is not valid. A long list is searched on all cores.
template <class Item, class Predicate>
std::optional<size_t> find_invalid(const std::vector<Item>& items, Predicate is_valid,
                                   size_t items_per_task = 1 << 16) {
    std::atomic<size_t> first = items.size();
    parallel_chunks(items.size(), items_per_task, [&](size_t begin, size_t end) {
        size_t index = begin;
        while (index < end && is_valid(items[index])) ++index;
        if (index == end) return;
        for (size_t known = first; index < known && !first.compare_exchange_weak(known, index);) continue;
    });
    return first < items.size() ? std::optional<size_t>(first) : std::nullopt;
}

/// Calls `check` for the items in parallel. The error of the first that fails gets that item's kind, index and name.
template <class Item, class Check>
void check_each(const std::vector<Item>& items, std::string_view kind, Check check) {
    const auto failure_of = [&](const Item& item) -> std::optional<std::string> {
        try {
            check(item);
            return std::nullopt;
        } catch (const Error& error) {
            return error.what();
        }
    };
    constexpr size_t max_tasks = 1024;
    const auto index = find_invalid(
        items, [&](const Item& item) { return !failure_of(item); }, 1 + items.size() / max_tasks);
    if (!index) return;
    const Item& item = items[*index];
    std::string name;
    if constexpr (requires { item.name; }) name = item.name.empty() ? "" : fmt::format(" (\"{}\")", item.name);
    throw Error("{} {}{}: {}", kind, *index, name, *failure_of(item));
}

template <class Vector>
void check_attribute(const std::vector<Vector>& values, size_t vertices, std::string_view name) {
    require_length(values.size(), vertices, fmt::format("{}s", name), "positions");
    if (const auto vertex = find_invalid(values, [](Vector value) { return is_in_range(value); })) {
        throw Error("the {} of vertex {} is not finite or is beyond {:g}", name, *vertex, max_coordinate);
    }
}

void check_geometry(const Geometry& geometry) {
    require(!geometry.triangles.empty(), "it has no triangles");
    const size_t vertices = geometry.positions.size();
    const auto highest = [](uvec3 corners) { return std::max({corners.x, corners.y, corners.z}); };
    if (const auto index =
            find_invalid(geometry.triangles, [&](uvec3 corners) { return highest(corners) < vertices; })) {
        throw Error("triangle {}: vertex {} is out of range: there are {}", *index, highest(geometry.triangles[*index]),
                    vertices);
    }
    check_attribute(geometry.positions, vertices, "position");
    check_attribute(geometry.normals, vertices, "normal");
    check_attribute(geometry.tangents, vertices, "tangent");
    check_attribute(geometry.uvs[0], vertices, "UV");
    check_attribute(geometry.uvs[1], vertices, "second UV");
    check_attribute(geometry.colors, vertices, "colour");
}

template <class Pixel>
void check_image(const Image<Pixel>& image) {
    require(std::min(image.width, image.height) >= 1 && std::max(image.width, image.height) <= max_image_side,
            "it is {}x{}, and each side must be from 1 to {}", image.width, image.height, max_image_side);
    require(image.pixels.size() == static_cast<size_t>(image.width) * image.height, "it is {}x{}, but has {} pixels",
            image.width, image.height, image.pixels.size());
}

void check_image(const FloatImage& image) {
    check_image<vec4>(image);
    const auto is_valid = [](vec4 pixel) { return is_radiance(pixel) && is_radiance(vec3(pixel.a)); };
    if (const auto index = find_invalid(image.pixels, is_valid)) {
        throw Error("pixel ({}, {}) is negative or not finite", *index % image.width, *index / image.width);
    }
}

void check_texture_image(const TextureImage& image) {
    std::visit([](const auto& pixels) { check_image(pixels); }, image.pixels());
}

void check_material(const Scene& scene, const Material& material) {
    const auto require_within = [](float value, const auto& field) {
        require(value >= field.min && value <= field.max, "{} is {:g}, and must be from {:g} to {:g}", field.name,
                value, field.min, field.max);
    };
    for (const auto& field : material_numbers) require_within(material.*field.member, field);
    for (const auto& field : material_colors) {
        for (int i = 0; i < 3; ++i) require_within((material.*field.member)[i], field);
    }
    require(std::isfinite(material.anisotropy_rotation), "anisotropy_rotation is not finite");
    if (material.blend_with) require_index(*material.blend_with, scene.materials.size(), "material");
    for (const auto& texture : material.textures) {
        if (!texture) continue;
        require_index(texture->image, scene.images.size(), "image");
        require(texture->uv_set == 0 || texture->uv_set == 1, "a texture's UV set must be 0 or 1");
        require(texture->channel >= 0 && texture->channel < 4, "a texture's channel must be from 0 to 3");
        for (int i = 0; i < 3; ++i) require(is_in_range(texture->transform[i]), "a texture's transform is not finite");
    }
}

void check_mesh(const Scene& scene, const Mesh& mesh) {
    for (const auto [geometry, material] : mesh.parts) {
        require_index(geometry, scene.geometries.size(), "geometry");
        require_index(material, scene.materials.size(), "material");
        require(!material_needing_tangents(scene, material) || !scene.geometries[geometry].tangents.empty(),
                "geometry {} has no tangents, which material {} needs for its normal map or anisotropy", geometry,
                material);
    }
}

/// For each mesh, the largest absolute value of each coordinate in the current pose.
std::vector<vec3> current_extents(const Scene& scene) {
    std::vector<vec3> of_geometries(scene.geometries.size()), of_meshes;
    parallel_for(of_geometries.size(), [&](size_t i) {
        vec3 extent(0);
        for (const vec3& position : scene.geometries[i].positions) extent = glm::max(extent, glm::abs(position));
        of_geometries[i] = extent;
    });
    for (const Mesh& mesh : scene.meshes) {
        vec3& extent = of_meshes.emplace_back(0);
        for (const Part& part : mesh.parts) extent = glm::max(extent, of_geometries[part.geometry]);
    }
    return of_meshes;
}

void check_instances(const Scene& scene) {
    const std::vector<vec3> extents = current_extents(scene);
    check_each(scene.instances, "instance", [&](const Instance& instance) {
        const mat4& transform = instance.transform;
        require_index(instance.mesh, scene.meshes.size(), "mesh");
        for (int i = 0; i < 4; ++i) require(is_finite(transform[i]), "its transform is not finite");
        require(glm::transpose(transform)[3] == vec4(0, 0, 0, 1), "its transform's last row must be 0, 0, 0, 1");
        require(rank_of(mat3(transform)) == Rank::full, "its transform is singular, or too nearly so to invert");
        require(is_in_range(transformed_extent(transform, extents[instance.mesh])), "it reaches beyond {:g}",
                max_coordinate);
    });
    // Instances that were added in code after loading have no labels.
    if (scene.labels.size() > scene.instances.size()) {
        require_length(scene.labels.size(), scene.instances.size(), "labels", "instances");
    }
    check_each(scene.labels, "label", [&](const InstanceLabel& label) {
        if (label.node_name != InstanceLabel::unnamed) require_index(label.node_name, scene.node_names.size(), "name");
    });
}

void check_mount(const Scene& scene, const std::optional<Mount>& mount) {
    if (mount) require_index(mount->node, scene.animation.transforms.size(), "node");
}

void check_light(const Scene& scene, const Light& light) {
    require(is_in_range(light.position), "its position is not finite or is beyond {:g}", max_coordinate);
    require(is_radiance(light.intensity), "its intensity is negative or not finite");
    require(std::abs(glm::length(light.direction) - 1) < 1e-4f, "its direction must have length 1");
    require(light.inner_angle >= 0 && light.inner_angle <= light.outer_angle && std::isfinite(light.outer_angle),
            "its inner angle must be from 0 to its outer angle");
    require(light.range >= 0, "its range is negative or not a number");
    require(light.angular_radius >= 0 && std::isfinite(light.angular_radius),
            "its angular radius is negative or not finite");
    check_mount(scene, light.mount);
}

void check_environment(const Environment& environment) try {
    require(is_radiance(vec3(environment.intensity)), "its intensity is negative or not finite");
    require(std::isfinite(environment.rotation), "its rotation is not finite");
    if (const auto* radiance = std::get_if<vec3>(&environment.source)) {
        require(is_radiance(*radiance), "its radiance is negative or not finite");
    } else if (const auto* sky = std::get_if<Sky>(&environment.source)) {
        require(is_finite({sky->sun_elevation, sky->sun_azimuth, 0}), "the sun's angles are not finite");
        require(sky->haze >= 0 && std::isfinite(sky->haze), "its haze is negative or not finite");
    } else if (const auto* map = std::get_if<FloatImage>(&environment.source)) {
        check_image(*map);
    }
    require(is_radiance(environment.backdrop.color), "its backdrop is negative or not finite");
} catch (const Error& error) {
    throw Error("the environment: {}", error.what());
}

void check_fog(const Fog& fog) {
    const auto is_coefficient = [](vec3 value) {
        return is_radiance(value) && max_component(value) <= max_coefficient;
    };
    require(
        is_coefficient(fog.scattering) && is_coefficient(fog.absorption) && std::abs(fog.asymmetry) <= max_asymmetry,
        "a number of the fog is out of range");
    require(!fog.box || (is_finite(fog.box->min) && is_finite(fog.box->max)), "the fog's box is not finite");
}

void check_camera(const Scene& scene, const Camera& camera) {
    require(is_in_range(camera.position), "its position is not finite or is beyond {:g}", max_coordinate);
    const auto [right, up, forward] = axes_of(camera);
    require(is_finite(forward), "its target is not finite or is at its position");
    require(is_finite(right + up), "its up vector is zero or not finite");
    require(camera.fov > 0 && camera.fov < 180, "its field of view must be between 0 and 180 degrees");
    require(
        is_finite({camera.orthographic_height, camera.aperture, camera.focus_distance}) && std::isfinite(camera.aspect),
        "its height, aperture, focus distance or aspect ratio is not finite");
    require(camera.near_distance >= 0 && camera.near_distance < infinity,
            "its near distance is negative or not finite");
    require(is_in_range(camera.shift) && camera.pixel_aspect > 0 && std::isfinite(camera.pixel_aspect),
            "its shift or the shape of its pixels is out of range");
    check_mount(scene, camera.mount);
}

void check_cameras(const Scene& scene) {
    check_each(scene.cameras, "camera", [&](const Camera& camera) { check_camera(scene, camera); });
    check_each(scene.path, "camera path key", [&](const CameraKey& key) {
        require(std::isfinite(key.time) && (&key == scene.path.data() || key.time > (&key - 1)->time),
                "its time must be finite, and later than that of the key before it");
        check_camera(scene, key.camera);
    });
}

/// Each value of the curve must have `width` numbers. Without a width, they must only be alike.
void check_curve(const Curve& curve, std::optional<size_t> width) {
    if (!curve) return;
    require(!curve.times->empty() && std::ranges::is_sorted(*curve.times), "a curve needs times that never decrease");
    const size_t values = curve.times->size() * curve.values_per_key(),
                 numbers = curve.values ? curve.values->size() : 0;
    require(curve.values && numbers == values * width.value_or(numbers / values),
            "a curve has {} numbers for {} values", numbers, values);
}

void check_deformation(const Scene& scene, const Deformation& deformation) {
    require_index(deformation.geometry, scene.geometries.size(), "geometry");
    require(deformation.rig != nullptr, "it has no rig");
    require(deformation.limit >= 0, "its limit is negative or not a number");
    if (deformation.skin) require_index(*deformation.skin, scene.animation.skins.size(), "skin");
    check_curve(deformation.morph_curve, std::nullopt);

    const Rig& rig = *deformation.rig;
    const size_t vertices = scene.geometries[deformation.geometry].positions.size();
    require(rig.positions.size() == vertices, "its rig has {} positions for {} vertices", rig.positions.size(),
            vertices);
    require_length(rig.normals.size(), vertices, "normals", "vertices");
    require_length(rig.tangents.size(), vertices, "tangents", "vertices");
    for (const MorphTarget& target : rig.targets) {
        for (const auto* offsets : {&target.positions, &target.normals, &target.tangents}) {
            require_length(offsets->size(), vertices, "morph target offsets", "vertices");
        }
    }
    const size_t joint_count = deformation.skin ? scene.animation.skins[*deformation.skin].nodes.size() : 0;
    for (const auto& [joints, weights] : rig.influences) {
        require(joints.size() == vertices && weights.size() == vertices, "each vertex needs joints and weights");
        for (size_t vertex = 0; vertex < vertices; ++vertex) {
            for (int i = 0; i < 4; ++i) {
                if (weights[vertex][i] != 0) require_index(joints[vertex][i], joint_count, "joint");
            }
        }
    }
}

/// Only indices and lengths matter here, because posing replaces any number that is out of range.
void check_animation(const Scene& scene) {
    const Animation& animation = scene.animation;
    require(animation.duration >= 0 && std::isfinite(animation.duration),
            "the animation's duration is negative or not finite");
    const auto require_node = [&](uint32_t node) { require_index(node, animation.transforms.size(), "node"); };
    check_each(animation.nodes, "animated node", [&](const AnimatedNode& node) {
        require_node(node.node);
        check_curve(node.translation, 3);
        check_curve(node.rotation, 4);
        check_curve(node.scale, 3);
        check_curve(node.visibility, 1);
    });
    check_each(animation.links, "node link", [&](const NodeLink& link) {
        require_node(link.node);
        require_node(link.parent);
    });
    check_each(animation.instances, "moving instance", [&](const MovingInstance& moving) {
        require_index(moving.instance, scene.instances.size(), "instance");
        require_node(moving.node);
    });
    check_each(animation.skins, "skin", [&](const Skin& skin) {
        std::ranges::for_each(skin.nodes, require_node);
        require(skin.inverse_binds.size() >= skin.nodes.size(), "each joint needs an inverse bind matrix");
    });
    check_each(animation.deformations, "deformation",
               [&](const Deformation& deformation) { check_deformation(scene, deformation); });
    const auto increases = [](const auto& items, auto index) {
        return std::ranges::adjacent_find(items, std::greater_equal(), index) == items.end();
    };
    require(increases(animation.instances, &MovingInstance::instance) &&
                increases(animation.deformations, &Deformation::geometry),
            "the animation must list its instances and its geometries once each, in the scene's order");
}

}  // namespace

void validate(const Scene& scene) try {
    // Each step follows only the indices that the steps before it have checked.
    check_each(scene.geometries, "geometry", check_geometry);
    check_each(scene.images, "image", check_texture_image);
    check_each(scene.materials, "material", [&](const Material& material) { check_material(scene, material); });
    check_each(scene.meshes, "mesh", [&](const Mesh& mesh) { check_mesh(scene, mesh); });
    require(is_usable(scene.world_offset / 2.0), "the world offset is not finite, or is too large");
    check_instances(scene);
    check_each(scene.lights, "light", [&](const Light& light) { check_light(scene, light); });
    check_environment(scene.environment);
    check_fog(scene.fog);
    check_cameras(scene);
    check_animation(scene);
} catch (const Error& error) {
    throw Error("the scene is not valid: {}", error.what());
}

}  // namespace rayscope
