#include "import/gltf/meshes.hpp"

#include <fmt/ranges.h>

#include "core/parallel.hpp"
#include "import/gltf/accessors.hpp"
#include "import/gltf/materials.hpp"
#include "import/gltf/properties.hpp"
#include "import/limits.hpp"

namespace rayscope::import::gltf {

uint32_t MeshTable::add(const tinygltf::Node& node) {
    const tinygltf::Mesh& source = element(document_.model.meshes, node.mesh, "meshes");
    const Pose& pose = pose_for({node.skin, node.weights.empty() ? source.weights : node.weights});
    const auto [entry, is_new] = meshes_.try_emplace({node.mesh, &pose}, scene_.meshes.size());
    if (!is_new) return entry->second;

    Mesh mesh{.name = source.name};
    for (int i = 0; i < std::ssize(source.primitives); ++i) {
        const tinygltf::Primitive& primitive = source.primitives[i];
        if (!has_triangles(primitive)) {
            warn(scene_, "points and lines are left out");
        } else if (!primitive.attributes.contains("POSITION")) {
            warn(scene_, "primitives without POSITION are left out");
        } else {
            mesh.parts.push_back({add_geometry(node.mesh, i, pose), add_material(primitive.material)});
        }
    }
    scene_.meshes.push_back(std::move(mesh));
    return entry->second;
}

void MeshTable::decode() {
    scene_.geometries.resize(pending_.size());
    const auto decode_geometry = [&](size_t i) {
        const auto& [mesh, primitive, pose] = pending_[i];
        try {
            scene_.geometries[i] = read_primitive(document_, document_.model.meshes[mesh].primitives[primitive], *pose);
        } catch (const Error& error) {
            throw Error("meshes[{}].primitives[{}]: {}", mesh, primitive, error.what());
        }
    };
    parallel_for(pending_.size(), decode_geometry);
    images_.decode_into(scene_, scene_.materials);
}

const Pose& MeshTable::pose_for(const PoseKey& key) {
    const auto [entry, is_new] = poses_.try_emplace(key, Pose{.morph_weights = key.second});
    if (!is_new || key.first < 0) return entry->second;

    const tinygltf::Skin& skin = element(document_.model.skins, key.first, "skins");
    const std::vector<mat4> inverse_binds = skin.inverseBindMatrices < 0
                                                ? std::vector(skin.joints.size(), mat4(1))
                                                : read_accessor<mat4>(document_, skin.inverseBindMatrices);
    if (inverse_binds.size() < skin.joints.size()) {
        throw Error("skins[{}] has fewer inverse bind matrices than joints", key.first);
    }
    for (size_t i = 0; i < skin.joints.size(); ++i) {
        entry->second.joints.push_back(element(world_transforms_, skin.joints[i], "nodes") * inverse_binds[i]);
    }
    return entry->second;
}

uint32_t MeshTable::add_geometry(int mesh, int primitive, const Pose& pose) {
    // Meshes that differ only in their materials share their accessors, and so their geometry.
    const tinygltf::Primitive& source = document_.model.meshes[mesh].primitives[primitive];
    const std::string key =
        fmt::format("{} {} {} {} {} {}", source.attributes, source.targets, source.indices, source.mode,
                    extension(source, "KHR_draco_mesh_compression").integer("bufferView"), fmt::ptr(&pose));
    const auto [entry, is_new] = geometries_.try_emplace(key, pending_.size());
    if (is_new) {
        const int corners = source.indices >= 0 ? source.indices : source.attributes.at("POSITION");
        corner_count_ += std::min<uint64_t>(element(document_.model.accessors, corners, "accessors").count, 1ULL << 60);
        check_limit(corner_count_ / 3, max_triangles, "triangles");
        pending_.push_back({mesh, primitive, &pose});
    }
    return entry->second;
}

uint32_t MeshTable::add_material(int index) {
    const auto [entry, is_new] = materials_.try_emplace(index, scene_.materials.size());
    if (is_new) scene_.materials.push_back(read_material(document_, index, images_, scene_));
    return entry->second;
}

}  // namespace rayscope::import::gltf
