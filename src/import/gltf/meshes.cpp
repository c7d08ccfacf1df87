#include "import/gltf/meshes.hpp"

#include <fmt/ranges.h>

#include "core/parallel.hpp"
#include "import/gltf/accessors.hpp"
#include "import/gltf/document.hpp"
#include "import/limits.hpp"
#include "import/reader.hpp"

namespace rayscope::import::gltf {

uint32_t MeshTable::add(int index) {
    const tinygltf::Node& node = document_.model.nodes[index];
    const tinygltf::Mesh& source = element(document_.model.meshes, node.mesh, "meshes");
    const Pose& pose = pose_for(index);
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
            mesh.parts.push_back({add_geometry(node.mesh, i, pose), add_material(material_of(primitive))});
        }
    }
    scene_.meshes.push_back(std::move(mesh));
    return entry->second;
}

void MeshTable::decode_geometries() {
    scene_.geometries.resize(pending_.size());
    std::vector<std::optional<Deformation>> deformations(pending_.size());
    parallel_for(pending_.size(), [&](size_t i) {
        try {
            deformations[i] = decode_geometry(i);
        } catch (const Error& error) {
            throw Error("meshes[{}].primitives[{}]: {}", pending_[i].mesh, pending_[i].primitive, error.what());
        }
    });
    for (auto& deformation : deformations) {
        if (deformation) scene_.animation.deformations.push_back(std::move(*deformation));
    }
}

std::optional<Deformation> MeshTable::decode_geometry(uint32_t index) {
    const auto& [mesh, primitive, pose] = pending_[index];
    Deformation deformation = pose->deformation;
    const bool morphs(deformation.morph_curve);
    auto [geometry, rig] = read_primitive(document_, document_.model.meshes[mesh].primitives[primitive],
                                          scene_.animation.pose_of(deformation), morphs);
    scene_.geometries[index] = std::move(geometry);
    const bool moves = rig && ((morphs && !rig->targets.empty()) || (pose->skin_moves && !rig->influences.empty()));
    if (!moves) return std::nullopt;
    deformation.geometry = index;
    deformation.rig = std::make_shared<Rig>(std::move(*rig));
    return deformation;
}

const MeshTable::Pose& MeshTable::pose_for(int index) {
    const tinygltf::Node& node = document_.model.nodes[index];
    const std::vector<double>& weights =
        node.weights.empty() ? document_.model.meshes[node.mesh].weights : node.weights;
    const Curve curve = clip_.nodes.contains(index) ? clip_.nodes.at(index).weights : Curve();
    const auto [entry, is_new] = poses_.try_emplace({node.skin, weights, curve ? index : -1});
    Pose& pose = entry->second;
    if (!is_new) return pose;

    pose.deformation = {.morph_weights = {weights.begin(), weights.end()}, .morph_curve = curve};
    if (node.skin >= 0) {
        const uint32_t skin = pose.deformation.skin.emplace(add_skin(node.skin));
        pose.skin_moves =
            std::ranges::any_of(scene_.animation.skins[skin].nodes, [&](uint32_t joint) { return moving_[joint]; });
    }
    return pose;
}

uint32_t MeshTable::add_skin(int index) {
    const auto [entry, is_new] = skins_.try_emplace(index, scene_.animation.skins.size());
    if (!is_new) return entry->second;

    const tinygltf::Skin& source = element(document_.model.skins, index, "skins");
    for (const int joint : source.joints) element(document_.model.nodes, joint, "nodes");
    Skin skin{{source.joints.begin(), source.joints.end()},
              source.inverseBindMatrices < 0 ? std::vector(source.joints.size(), mat4(1))
                                             : read_accessor<mat4>(document_, source.inverseBindMatrices)};
    if (skin.inverse_binds.size() < skin.nodes.size()) {
        throw Error("skins[{}] has fewer inverse bind matrices than joints", index);
    }
    skin.inverse_binds = {skin.inverse_binds.begin(), skin.inverse_binds.begin() + std::ssize(skin.nodes)};
    scene_.animation.skins.push_back(std::move(skin));
    return entry->second;
}

uint32_t MeshTable::add_geometry(int mesh, int primitive, const Pose& pose) {
    // Meshes that differ only in their materials use the same accessors, so they can share one geometry.
    const tinygltf::Primitive& source = document_.model.meshes[mesh].primitives[primitive];
    const std::string key =
        fmt::format("{} {} {} {} {} {}", source.attributes, source.targets, source.indices, source.mode,
                    extension(source, "KHR_draco_mesh_compression").integer("bufferView"), fmt::ptr(&pose));
    const auto [entry, is_new] = geometries_.try_emplace(key, pending_.size());
    if (is_new) {
        const auto count_of = [&](int accessor) {
            constexpr uint64_t past_all_limits = 1ULL << 60;
            return std::min(element(document_.model.accessors, accessor, "accessors").count, past_all_limits);
        };
        const uint64_t vertices = count_of(source.attributes.at("POSITION"));
        const uint64_t corners = source.indices >= 0 ? count_of(source.indices) : vertices;
        if (source.mode == TINYGLTF_MODE_TRIANGLES ? corners % 3 != 0 : corners < 3) {
            warn(scene_, "faces with fewer than 3 corners are left out");
        }
        corner_count_ += corners;
        check_limit(corner_count_ / 3, max_triangles, "triangles");
        check_limit(vertex_count_ += vertices, max_vertices, "vertices");
        check_limit(displacement_count_ += vertices * source.targets.size(), max_morphed_vertices, "morphed vertices");
        pending_.push_back({mesh, primitive, &pose});
    }
    return entry->second;
}

int MeshTable::material_of(const tinygltf::Primitive& primitive) const {
    if (!variant_) return primitive.material;
    for (const Properties& mapping : extension(primitive, "KHR_materials_variants").objects("mappings")) {
        if (std::ranges::count(mapping.integers("variants"), *variant_) > 0)
            return mapping.integer("material", primitive.material);
    }
    return primitive.material;
}

uint32_t MeshTable::add_material(int index) {
    const auto [entry, is_new] = materials_.try_emplace(index, scene_.materials.size());
    if (is_new) scene_.materials.push_back(read_material(document_, index, clip_, images_, scene_));
    return entry->second;
}

}  // namespace rayscope::import::gltf
