#include "import/gltf/nodes.hpp"

#include <glm/gtc/quaternion.hpp>

#include "import/gltf/accessors.hpp"
#include "import/gltf/properties.hpp"
#include "import/limits.hpp"
#include "import/transforms.hpp"

namespace rayscope::import::gltf {
namespace {

const vec4 no_rotation(0, 0, 0, 1);

mat4 from_trs(vec3 translation, vec4 rotation, vec3 scale) {
    const glm::quat quaternion(rotation.w, rotation.x, rotation.y, rotation.z);
    return compose(translation, glm::mat3_cast(glm::normalize(quaternion)), scale);
}

std::string describe(const tinygltf::Model& model, size_t node) {
    const std::string& name = model.nodes[node].name;
    return name.empty() ? fmt::format("nodes[{}]", node) : fmt::format("nodes[{}] \"{}\"", node, name);
}

mat4 local_transform(const tinygltf::Model& model, int index) {
    const tinygltf::Node& node = model.nodes[index];
    try {
        if (node.matrix.empty()) {
            return from_trs(to_vector(node.translation, vec3(0), "translation"),
                            to_vector(node.rotation, no_rotation, "rotation"), to_vector(node.scale, vec3(1), "scale"));
        }
        if (node.matrix.size() != 16) throw Error("matrix has {} numbers, and needs 16", node.matrix.size());
    } catch (const Error& error) {
        throw Error("{}: {}", describe(model, index), error.what());
    }
    mat4 matrix;
    for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = static_cast<float>(node.matrix[i]);
    return matrix;
}

/// -1 for a root.
std::vector<int> parents_of(const tinygltf::Model& model) {
    std::vector<int> parents(model.nodes.size(), -1);
    for (int node = 0; node < std::ssize(model.nodes); ++node) {
        for (const int child : model.nodes[node].children) {
            element(model.nodes, child, "nodes");
            if (parents[child] >= 0) {
                throw Error("{} has two parents or is in a cycle, and nodes must form trees", describe(model, child));
            }
            parents[child] = node;
        }
    }
    return parents;
}

std::vector<int> roots_of(const std::vector<int>& parents) {
    std::vector<int> roots;
    for (int node = 0; node < std::ssize(parents); ++node) {
        if (parents[node] < 0) roots.push_back(node);
    }
    return roots;
}

/// Each node once, although some exporters list children among a scene's roots.
std::vector<int> depth_first(const tinygltf::Model& model, const std::vector<int>& roots) {
    std::vector<int> order, stack(roots.rbegin(), roots.rend());
    std::vector<bool> seen(model.nodes.size());
    while (!stack.empty()) {
        const int node = stack.back();
        stack.pop_back();
        const std::vector<int>& children = element(model.nodes, node, "nodes").children;
        if (seen[node]) continue;
        seen[node] = true;
        order.push_back(node);
        stack.insert(stack.end(), children.rbegin(), children.rend());
    }
    return order;
}

const tinygltf::Scene& find_scene(const tinygltf::Model& model, const std::string& choice) {
    std::string known;
    for (size_t i = 0; i < model.scenes.size(); ++i) {
        if (choice == std::to_string(i)) return model.scenes[i];
        known += fmt::format("{}{} \"{}\"", i > 0 ? ", " : "", i, model.scenes[i].name);
    }
    const auto named = std::ranges::find(model.scenes, choice, &tinygltf::Scene::name);
    if (named != model.scenes.end()) return *named;
    throw Error("there is no scene \"{}\"; the file has {}", choice, known.empty() ? "none" : known);
}

}  // namespace

std::vector<mat4> world_transforms(const tinygltf::Model& model) {
    const std::vector<int> parents = parents_of(model);
    std::vector<mat4> transforms(parents.size());
    std::vector<bool> reached(parents.size());
    for (const int node : depth_first(model, roots_of(parents))) {
        transforms[node] = local_transform(model, node);
        if (parents[node] >= 0) transforms[node] = transforms[parents[node]] * transforms[node];
        reached[node] = true;
    }
    if (const auto stray = std::find(reached.begin(), reached.end(), false); stray != reached.end()) {
        size_t node = stray - reached.begin();
        for (size_t step = 0; step < parents.size(); ++step) node = parents[node];
        throw Error("{} is its own ancestor: the nodes form a cycle", describe(model, node));
    }
    return transforms;
}

std::vector<int> nodes_of_scene(const tinygltf::Model& model, const std::optional<std::string>& choice) {
    if (choice) return depth_first(model, find_scene(model, *choice).nodes);
    if (model.scenes.empty()) return depth_first(model, roots_of(parents_of(model)));
    return depth_first(model, element(model.scenes, std::max(model.defaultScene, 0), "scenes").nodes);
}

std::vector<mat4> instance_transforms(const Document& document, const tinygltf::Node& node) {
    const Properties attributes = extension(node, "EXT_mesh_gpu_instancing").object("attributes");
    const std::vector<std::string> names = attributes.keys();
    if (names.empty()) return {mat4(1)};
    const size_t count = element(document.model.accessors, attributes.integer(names[0]), "accessors").count;
    check_limit(count, max_instances, "instances");

    const auto read = [&]<class Element>(const std::string& name, Element absent) {
        const int accessor = attributes.integer(name);
        auto values = accessor < 0 ? std::vector(count, absent) : read_accessor<Element>(document, accessor);
        if (values.size() != count) throw Error("the attributes of EXT_mesh_gpu_instancing differ in length");
        return values;
    };
    const auto translations = read("TRANSLATION", vec3(0)), scales = read("SCALE", vec3(1));
    const auto rotations = read("ROTATION", no_rotation);
    std::vector<mat4> transforms(count);
    for (size_t i = 0; i < count; ++i) transforms[i] = from_trs(translations[i], rotations[i], scales[i]);
    return transforms;
}

}  // namespace rayscope::import::gltf
