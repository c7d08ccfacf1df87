#include "import/gltf/document.hpp"
#include "import/gltf/meshes.hpp"
#include "import/gltf/nodes.hpp"
#include "import/gltf/pointers.hpp"
#include "import/limits.hpp"
#include "import/reader.hpp"
#include "import/recentring.hpp"
#include "import/transforms.hpp"
#include "scene/animation.hpp"

namespace rayscope::import {
namespace {

using namespace gltf;

Camera read_camera(const tinygltf::Camera& source, const tinygltf::Node& node, const mat4& transform) {
    Camera camera{.name = source.name.empty() ? node.name : source.name, .position = transform[3]};
    // The target must be far enough away that rounding it does not change the camera's direction.
    camera.target = camera.position + std::max(1.0f, glm::length(camera.position)) * forward_of(transform);
    camera.up = unit_or_zero(vec3(transform[1]));
    const double near = source.type == "orthographic" ? source.orthographic.znear : source.perspective.znear;
    camera.near_distance = static_cast<float>(std::clamp<double>(near, 0, max_coordinate));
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
    const auto type = from_name<LightType>(source.type);
    if (!type) throw Error("a light's type is \"{}\", and must be {}", source.type, list_names(names_of(LightType{})));
    return {
        .type = *type,
        .intensity = static_cast<float>(source.intensity) * to_vector(source.color, vec3(1), "a light's color"),
        .position = transform[3],
        .direction = forward_of(transform),
        .inner_angle = static_cast<float>(source.spot.innerConeAngle),
        .outer_angle = static_cast<float>(source.spot.outerConeAngle),
        .range = source.range > 0 ? static_cast<float>(source.range) : infinity,
    };
}

/// Lists the file's material variants in the scene, and returns the index of the chosen one.
std::optional<int> read_variants(const tinygltf::Model& model, const std::optional<std::string>& choice, Scene& scene) {
    struct Variant {
        std::string name;
    };
    std::vector<Variant> variants;
    for (const Properties& variant : extension(model, "KHR_materials_variants").objects("variants")) {
        variants.push_back({scene.variants.emplace_back(variant.text("name"))});
    }
    if (!choice) return std::nullopt;
    // A name comes before an index here, because a product's variants may well be called "1", "2" and so on.
    const auto named = std::ranges::find(variants, *choice, &Variant::name);
    if (named != variants.end()) return named - variants.begin();
    return index_of_choice(variants, *choice, "variant");
}

bool shows_motion(const Scene& scene) {
    const auto is_mounted = [](const auto& item) { return item.mount || item.animator; };
    return has_animated_values(scene) || !scene.animation.instances.empty() || !scene.animation.deformations.empty() ||
           std::ranges::any_of(scene.lights, is_mounted) || std::ranges::any_of(scene.cameras, is_mounted);
}

/// Makes a scene from the nodes. Without a world offset it composes their transforms in floats.
class SceneBuilder {
public:
    SceneBuilder(const Document& document, const LoadOptions& options, std::optional<glm::dvec3> world_offset)
        : document_(document), model_(document.model), world_offset_(world_offset), scene_{.files = document.files} {
        for (const std::string& warning : document.warnings) add_warning(scene_, warning);
        clip_ = read_clip(document, options.animation, scene_);
        scene_.animation.duration = clip_.duration;
        moving_ = read_nodes(model_, clip_, world_offset, scene_.animation);
        read_nodes(model_, clip_, glm::dvec3(0), exact_nodes_);
        meshes_.emplace(document, clip_, moving_, read_variants(model_, options.variant, scene_), scene_);
        add_nodes(nodes_of_scene(model_, options.gltf_scene));
        meshes_->decode_geometries();
    }

    std::optional<glm::dvec3> needed_world_offset() const { return find_world_offset(scene_, exact_instances_); }

    Scene finish() {
        if (world_offset_) recentre_instances(scene_, exact_instances_, *world_offset_);
        meshes_->decode_images();
        if (!shows_motion(scene_)) scene_.animation = {};
        return std::move(scene_);
    }

private:
    void add_nodes(const std::vector<int>& nodes) {
        const std::vector<bool> visible = visible_nodes(model_, clip_);
        uint64_t instances = 0;
        for (const int index : nodes) instances += visible[index] ? instance_count(model_, model_.nodes[index]) : 0;
        check_limit(instances, max_instances, "instances");
        exact_instances_.reserve(instances);
        for (const uint32_t index : nodes) {
            const tinygltf::Node& node = model_.nodes[index];
            const mat4 transform = scene_.animation.transforms[index];
            const std::optional<Mount> mount = moving_[index] ? std::optional(Mount{index}) : std::nullopt;
            if (node.mesh >= 0 && visible[index]) add_instances(index, meshes_->add(index));
            if (node.camera >= 0) {
                scene_.cameras.push_back(read_camera(element(model_.cameras, node.camera, "cameras"), node, transform));
                scene_.cameras.back().mount = mount;
                animate_by(clip_.pointers_below(fmt::format("/cameras/{}/", node.camera)), scene_.cameras.back());
            }
            if (const Properties lamp = extension(node, "KHR_lights_punctual"); lamp && visible[index]) {
                const int light = lamp.integer("light");
                scene_.lights.push_back(read_light(element(model_.lights, light, "lights"), transform));
                scene_.lights.back().mount = mount;
                animate_by(clip_.pointers_below(fmt::format("/extensions/KHR_lights_punctual/lights/{}/", light)),
                           model_.lights[light], scene_.lights.back());
            }
        }
    }

    void add_instances(uint32_t index, uint32_t mesh) {
        const tinygltf::Node& node = model_.nodes[index];
        const bool skinned = node.skin >= 0;
        const InstanceLabel label{.node_name = add_node_name(scene_, node.name)};
        // The joints have already subtracted the world offset from skinned vertices.
        const glm::dmat4 from_skinned = translation_by(world_offset_.value_or(glm::dvec3(0)));
        for (const NodeTransform& local : instance_transforms(document_, node)) {
            const glm::dmat4 copy = local.matrix(scene_.animation.precision), exact = local.matrix(Precision::doubles);
            if (moving_[index] && !skinned) {
                scene_.animation.instances.push_back(
                    {.instance = static_cast<uint32_t>(scene_.instances.size()),
                     .node = index,
                     .instance_to_node = copy == glm::dmat4(1) ? std::nullopt : std::optional(copy)});
            }
            scene_.instances.push_back(
                {mesh, skinned ? mat4(copy) : mat4(scene_.animation.transforms[index]) * mat4(copy)});
            scene_.labels.push_back(label);
            exact_instances_.push_back(skinned ? exact * from_skinned : exact_nodes_.transforms[index] * exact);
        }
    }

    const Document& document_;
    const tinygltf::Model& model_;
    std::optional<glm::dvec3> world_offset_;
    Scene scene_;
    Clip clip_;
    std::vector<bool> moving_;
    std::optional<MeshTable> meshes_;
    Animation exact_nodes_;  ///< in doubles, and in the file's coordinates
    std::vector<glm::dmat4> exact_instances_;
};

}  // namespace

Scene read_gltf(const Source& source, const LoadOptions& options) {
    const Document document(source);
    // Only the skinned and placed geometry shows whether the scene is far away, and skinning needs the offset. So a far
    // scene is built twice, except for its images.
    std::optional<SceneBuilder> builder(std::in_place, document, options, std::nullopt);
    if (const auto offset = builder->needed_world_offset()) builder.emplace(document, options, offset);
    return builder->finish();
}

}  // namespace rayscope::import
