#include "import/gltf/primitives.hpp"

#include <numeric>

#include "import/gltf/accessors.hpp"
#include "import/gltf/compression.hpp"
#include "import/transforms.hpp"

namespace rayscope::import::gltf {
namespace {

/// A primitive's vertex data, whether or not Draco compressed it.
class Attributes {
public:
    Attributes(const Document& document, const tinygltf::Primitive& primitive)
        : document_(document), primitive_(primitive) {
        if (const Properties packing = extension(primitive, "KHR_draco_mesh_compression")) {
            draco_ = decompress_draco(document, primitive, packing);
        }
        vertex_count_ = draco_
                            ? draco_->vertex_count
                            : element(document.model.accessors, primitive.attributes.at("POSITION"), "accessors").count;
    }

    /// Empty if the primitive has no such attribute.
    template <class Element>
    std::vector<Element> read(const std::string& name) const {
        std::optional<std::string_view> unpacked;
        if (draco_ && draco_->attributes.contains(name)) unpacked = draco_->attributes.at(name);
        return read_from<Element>(primitive_.attributes, name, unpacked);
    }

    std::vector<vec3> read_displacements(size_t target, const std::string& name) const {
        return read_from<vec3>(primitive_.targets[target], name, std::nullopt);
    }

    std::vector<uint32_t> read_indices() const {
        if (draco_) return draco_->indices;
        if (primitive_.indices >= 0) return read_accessor<uint32_t>(document_, primitive_.indices);
        std::vector<uint32_t> indices(vertex_count_);
        std::iota(indices.begin(), indices.end(), 0);
        return indices;
    }

    /// Draco turns a strip into a list.
    int mode() const { return draco_ ? TINYGLTF_MODE_TRIANGLES : primitive_.mode; }

private:
    template <class Element>
    std::vector<Element> read_from(const std::map<std::string, int>& accessors, const std::string& name,
                                   std::optional<std::string_view> unpacked) const {
        if (!accessors.contains(name)) return {};
        std::vector<Element> elements = read_accessor<Element>(document_, accessors.at(name), unpacked);
        if (elements.size() != vertex_count_) {
            throw Error("{} has {} elements, and POSITION has {}", name, elements.size(), vertex_count_);
        }
        return elements;
    }

    const Document& document_;
    const tinygltf::Primitive& primitive_;
    std::optional<DracoMesh> draco_;
    size_t vertex_count_;
};

std::vector<uvec3> assemble(const std::vector<uint32_t>& indices, int mode, size_t vertex_count) {
    for (const uint32_t index : indices) {
        if (index >= vertex_count) throw Error("index {} is out of range: there are {} vertices", index, vertex_count);
    }
    std::vector<uvec3> triangles;
    const size_t step = mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1;
    triangles.reserve(indices.size() / step);
    for (size_t i = 0; i + 2 < indices.size(); i += step) {
        if (mode == TINYGLTF_MODE_TRIANGLE_FAN) {
            triangles.emplace_back(indices[i + 1], indices[i + 2], indices[0]);
        } else {
            const size_t swap = mode == TINYGLTF_MODE_TRIANGLE_STRIP ? i % 2 : 0;
            triangles.emplace_back(indices[i], indices[i + 1 + swap], indices[i + 2 - swap]);
        }
    }
    return triangles;
}

void apply_morph_target(const Attributes& attributes, size_t target, float weight, Geometry& geometry) {
    const auto displace = [&](auto& values, const std::string& name) {
        if (values.empty()) return;
        const std::vector<vec3> steps = attributes.read_displacements(target, name);
        for (size_t i = 0; i < steps.size(); ++i) {
            for (int axis = 0; axis < 3; ++axis) values[i][axis] += weight * steps[i][axis];
        }
    };
    displace(geometry.positions, "POSITION");
    displace(geometry.normals, "NORMAL");
    displace(geometry.tangents, "TANGENT");
}

/// For each vertex, the weighted sum of its joints' matrices.
std::vector<mat4> blend_joints(const Attributes& attributes, const std::vector<mat4>& joints, size_t vertex_count) {
    std::vector<mat4> sums(vertex_count, mat4(0));
    for (int set = 0;; ++set) {
        const auto indices = attributes.read<vec4>(fmt::format("JOINTS_{}", set));
        const auto weights = attributes.read<vec4>(fmt::format("WEIGHTS_{}", set));
        if (indices.empty() || weights.empty()) break;
        for (size_t vertex = 0; vertex < vertex_count; ++vertex) {
            for (int i = 0; i < 4; ++i) {
                const float joint = indices[vertex][i];
                if (weights[vertex][i] == 0) continue;
                if (!(joint >= 0 && joint < joints.size())) {
                    throw Error("joint {} is out of range: the skin has {} of them", joint, joints.size());
                }
                sums[vertex] += weights[vertex][i] * joints[static_cast<size_t>(joint)];
            }
        }
    }
    // The corner holds the sum of the weights, which exporters round. A vertex with none stays where it is.
    for (mat4& sum : sums) sum = sum[3][3] > 0 ? sum / sum[3][3] : mat4(1);
    return sums;
}

void apply_skin(const std::vector<mat4>& matrices, Geometry& geometry) {
    const auto handedness = [&](size_t vertex) { return glm::determinant(mat3(matrices[vertex])) < 0 ? -1.0f : 1.0f; };
    for (size_t i = 0; i < matrices.size(); ++i) {
        const mat3 linear(matrices[i]);
        geometry.positions[i] = transform_point(matrices[i], geometry.positions[i]);
        if (!geometry.normals.empty()) {
            geometry.normals[i] = handedness(i) * unit_or_zero(cofactors(linear) * geometry.normals[i]);
        }
        if (!geometry.tangents.empty()) {
            geometry.tangents[i] = vec4(linear * vec3(geometry.tangents[i]), handedness(i) * geometry.tangents[i].w);
        }
    }
    for (uvec3& corners : geometry.triangles) {
        if (handedness(corners.x) < 0) std::swap(corners.y, corners.z);
    }
}

}  // namespace

bool has_triangles(const tinygltf::Primitive& primitive) {
    if (primitive.mode < TINYGLTF_MODE_POINTS || primitive.mode > TINYGLTF_MODE_TRIANGLE_FAN) {
        throw Error("{} is not a primitive mode of glTF", primitive.mode);
    }
    return primitive.mode >= TINYGLTF_MODE_TRIANGLES;
}

Geometry read_primitive(const Document& document, const tinygltf::Primitive& primitive, const Pose& pose) {
    const Attributes attributes(document, primitive);
    Geometry geometry;
    geometry.positions = attributes.read<vec3>("POSITION");
    geometry.triangles = assemble(attributes.read_indices(), attributes.mode(), geometry.positions.size());
    geometry.normals = attributes.read<vec3>("NORMAL");
    if (!geometry.normals.empty()) geometry.tangents = attributes.read<vec4>("TANGENT");
    geometry.uvs = {attributes.read<vec2>("TEXCOORD_0"), attributes.read<vec2>("TEXCOORD_1")};
    geometry.colors = attributes.read<vec4>("COLOR_0");

    for (size_t target = 0; target < std::min(primitive.targets.size(), pose.morph_weights.size()); ++target) {
        const auto weight = static_cast<float>(pose.morph_weights[target]);
        if (weight != 0) apply_morph_target(attributes, target, weight, geometry);
    }
    if (!pose.joints.empty()) apply_skin(blend_joints(attributes, pose.joints, geometry.positions.size()), geometry);
    return geometry;
}

}  // namespace rayscope::import::gltf
