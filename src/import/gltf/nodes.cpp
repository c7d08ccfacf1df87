#include "import/gltf/nodes.hpp"

#include "import/gltf/accessors.hpp"
#include "import/gltf/document.hpp"
#include "import/limits.hpp"

namespace rayscope::import::gltf {
namespace {

std::string describe(const tinygltf::Model& model, size_t node) {
    const std::string& name = model.nodes[node].name;
    return name.empty() ? fmt::format("nodes[{}]", node) : fmt::format("nodes[{}] \"{}\"", node, name);
}

NodeTransform trs_of(const tinygltf::Node& node) {
    const NodeTransform defaults;
    return {to_vector(node.translation, defaults.translation, "translation"),
            to_vector(node.rotation, defaults.rotation, "rotation"), to_vector(node.scale, defaults.scale, "scale")};
}

glm::dmat4 local_transform(const tinygltf::Model& model, int index, Precision precision) {
    const tinygltf::Node& node = model.nodes[index];
    try {
        if (node.matrix.empty()) return trs_of(node).matrix(precision);
        if (node.matrix.size() != 16) throw Error("matrix has {} numbers, and needs 16", node.matrix.size());
    } catch (const Error& error) {
        throw Error("{}: {}", describe(model, index), error.what());
    }
    glm::dmat4 matrix;
    for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = node.matrix[i];
    return matrix;
}

/// Returns each node's parent, or -1 for a root.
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

/// Lists each node once, even though some exporters list children among a scene's roots.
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

Properties instancing_of(const tinygltf::Node& node) {
    return extension(node, "EXT_mesh_gpu_instancing").object("attributes");
}

bool is_visible(const tinygltf::Node& node) {
    return extension(node, "KHR_node_visibility").flag("visible", true);
}

/// Returns the node's curves if the clip animates its transform or its visibility, and otherwise null.
const NodeCurves* transform_curves(const Clip& clip, int node) {
    const auto found = clip.nodes.find(node);
    if (found == clip.nodes.end()) return nullptr;
    const NodeCurves& curves = found->second;
    return curves.translation || curves.rotation || curves.scale || curves.visibility ? &curves : nullptr;
}

}  // namespace

std::vector<bool> read_nodes(const tinygltf::Model& model, const Clip& clip, std::optional<glm::dvec3> world_offset,
                             Animation& animation) {
    const std::vector<int> parents = parents_of(model);
    animation.transforms.resize(parents.size());
    const Precision precision = animation.precision = world_offset ? Precision::doubles : Precision::floats;
    const int parent_of_roots = world_offset ? static_cast<int>(parents.size()) : -1;
    if (world_offset) animation.transforms.push_back(translation_by(-*world_offset));
    std::vector<bool> reached(parents.size()), moving(animation.transforms.size());
    for (const uint32_t node : depth_first(model, roots_of(parents))) {
        const int parent = parents[node] < 0 ? parent_of_roots : parents[node];
        const NodeCurves* curves = transform_curves(clip, node);
        glm::dmat4 local = local_transform(model, node, precision);
        if (curves && curves->visibility && !is_visible(model.nodes[node])) local *= glm::dmat4(glm::dmat3(0));
        animation.transforms[node] = parent < 0 ? local : product(animation.transforms[parent], local, precision);
        if (curves) {
            animation.nodes.push_back({node, trs_of(model.nodes[node]), curves->translation, curves->rotation,
                                       curves->scale, curves->visibility});
        }
        moving[node] = curves || (parent >= 0 && moving[parent]);
        if (moving[node] && parent >= 0) {
            animation.links.push_back(
                {node, static_cast<uint32_t>(parent), curves ? std::nullopt : std::optional(local)});
        }
        reached[node] = true;
    }
    if (const auto unreached = std::find(reached.begin(), reached.end(), false); unreached != reached.end()) {
        size_t node = unreached - reached.begin();
        for (size_t step = 0; step < parents.size(); ++step) node = parents[node];
        throw Error("{} is its own ancestor: the nodes form a cycle", describe(model, node));
    }
    return moving;
}

std::vector<int> nodes_of_scene(const tinygltf::Model& model, const std::optional<std::string>& choice) {
    if (choice) return depth_first(model, model.scenes[index_of_choice(model.scenes, *choice, "scene")].nodes);
    if (model.scenes.empty()) return depth_first(model, roots_of(parents_of(model)));
    return depth_first(model, element(model.scenes, std::max(model.defaultScene, 0), "scenes").nodes);
}

std::vector<bool> visible_nodes(const tinygltf::Model& model, const Clip& clip) {
    const std::vector<int> parents = parents_of(model);
    std::vector<bool> visible(parents.size());
    for (const int node : depth_first(model, roots_of(parents))) {
        const NodeCurves* curves = transform_curves(clip, node);
        visible[node] = (is_visible(model.nodes[node]) || (curves && curves->visibility)) &&
                        (parents[node] < 0 || visible[parents[node]]);
    }
    return visible;
}

size_t instance_count(const tinygltf::Model& model, const tinygltf::Node& node) {
    if (node.mesh < 0) return 0;
    const Properties attributes = instancing_of(node);
    const std::vector<std::string> names = attributes.keys();
    const size_t count = names.empty() ? 1 : element(model.accessors, attributes.integer(names[0]), "accessors").count;
    check_limit(count, max_instances, "instances");
    return count;
}

std::vector<NodeTransform> instance_transforms(const Document& document, const tinygltf::Node& node) {
    const Properties attributes = instancing_of(node);
    const size_t count = instance_count(document.model, node);
    const auto read = [&]<class Element>(const std::string& name, Element absent) {
        const int accessor = attributes.integer(name);
        auto values = accessor < 0 ? std::vector(count, absent) : read_accessor<Element>(document, accessor);
        if (values.size() != count) throw Error("the attributes of EXT_mesh_gpu_instancing differ in length");
        return values;
    };
    const auto translations = read("TRANSLATION", vec3(0)), scales = read("SCALE", vec3(1));
    const auto rotations = read("ROTATION", vec4(NodeTransform().rotation));
    std::vector<NodeTransform> transforms(count);
    for (size_t i = 0; i < count; ++i) transforms[i] = {translations[i], rotations[i], scales[i]};
    return transforms;
}

}  // namespace rayscope::import::gltf
