#include "import/gltf/meshes.hpp"
#include "import/gltf/nodes.hpp"
#include "import/gltf/properties.hpp"
#include "import/limits.hpp"
#include "import/model.hpp"
#include "import/transforms.hpp"

namespace rayscope::import {
namespace {

using namespace gltf;

/// Cameras and lights point along their node's -Z.
vec3 forward_of(const mat4& transform) {
    return unit_or_zero(-vec3(transform[2]));
}

Camera read_camera(const tinygltf::Camera& source, const tinygltf::Node& node, const mat4& transform) {
    Camera camera{.name = source.name.empty() ? node.name : source.name, .position = transform[3]};
    // Far enough that rounding the target does not turn the camera.
    camera.target = camera.position + std::max(1.0f, glm::length(camera.position)) * forward_of(transform);
    camera.up = unit_or_zero(vec3(transform[1]));
    if (source.type == "orthographic") {
        camera.orthographic_height = static_cast<float>(2 * std::abs(source.orthographic.ymag));
        camera.aspect = static_cast<float>(std::abs(source.orthographic.xmag / source.orthographic.ymag));
    } else {
        camera.fov = static_cast<float>(glm::degrees(source.perspective.yfov));
        camera.aspect = static_cast<float>(std::max(source.perspective.aspectRatio, 0.0));
    }
    return camera;
}

Light read_light(const tinygltf::Light& source, const mat4& transform) {
    const auto type = find_name(light_type_names, source.type);
    if (!type) throw Error("a light's type is \"{}\", and must be {}", source.type, list_names(light_type_names));
    return {
        .type = static_cast<LightType>(*type),
        .intensity = static_cast<float>(source.intensity) * to_vector(source.color, vec3(1), "a light's color"),
        .position = transform[3],
        .direction = forward_of(transform),
        .inner_angle = static_cast<float>(source.spot.innerConeAngle),
        .outer_angle = static_cast<float>(source.spot.outerConeAngle),
        .range = source.range > 0 ? static_cast<float>(source.range) : infinity,
    };
}

}  // namespace

Scene read_gltf(const Source& source, const LoadOptions& options) {
    const Document document(source);
    const tinygltf::Model& model = document.model;
    Scene scene;
    for (const std::string& name : document.ignored_extensions) warn(scene, "the extension {} is left out", name);
    if (document.animated) warn(scene, "animations are left out");

    const std::vector<mat4> transforms = world_transforms(model);
    MeshTable meshes(document, transforms, scene);
    for (const int index : nodes_of_scene(model, options.gltf_scene)) {
        const tinygltf::Node& node = model.nodes[index];
        if (node.mesh >= 0) {
            const uint32_t mesh = meshes.add(node);
            const mat4 placement = node.skin >= 0 ? mat4(1) : transforms[index];
            const std::vector<mat4> copies = instance_transforms(document, node);
            check_limit(scene.instances.size() + copies.size(), max_instances, "instances");
            for (const mat4& copy : copies) scene.instances.push_back({mesh, placement * copy});
        }
        if (node.camera >= 0) {
            scene.cameras.push_back(
                read_camera(element(model.cameras, node.camera, "cameras"), node, transforms[index]));
        }
        if (const Properties lamp = extension(node, "KHR_lights_punctual")) {
            scene.lights.push_back(
                read_light(element(model.lights, lamp.integer("light"), "lights"), transforms[index]));
        }
    }
    meshes.decode();
    return scene;
}

}  // namespace rayscope::import
