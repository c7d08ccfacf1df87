#include <draco/compression/decode.h>

#include "import/gltf/accessors.hpp"
#include "import/gltf/compression.hpp"

namespace rayscope::import::gltf {
namespace {

template <class Component>
std::string unpack(const draco::PointAttribute& attribute, size_t count, int components) {
    std::string bytes;
    bytes.reserve(count * components * sizeof(Component));
    for (draco::PointIndex point(0); point < count; ++point) {
        std::array<Component, 16> value{};
        if (!attribute.ConvertValue(attribute.mapped_index(point), static_cast<int8_t>(components), value.data())) {
            throw Error("a Draco attribute does not fit the type of its accessor");
        }
        bytes.append(reinterpret_cast<const char*>(value.data()), components * sizeof(Component));
    }
    return bytes;
}

}  // namespace

DracoMesh decompress_draco(const Document& document, const tinygltf::Primitive& primitive, const Properties& packing) {
    const std::string_view bytes = element(document.views, packing.integer("bufferView"), "bufferViews");
    draco::DecoderBuffer buffer;
    buffer.Init(bytes.data(), bytes.size());
    const auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) throw Error("the Draco data is damaged: {}", decoded.status().error_msg_string());
    const draco::Mesh& mesh = *decoded.value();

    DracoMesh result{.vertex_count = mesh.num_points()};
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
        for (const draco::PointIndex& point : mesh.face(face)) result.indices.push_back(point.value());
    }
    const Properties ids = packing.object("attributes");
    for (const auto& [name, accessor_index] : primitive.attributes) {
        const int id = ids.integer(name);
        if (id < 0) continue;
        const draco::PointAttribute* attribute = mesh.GetAttributeByUniqueId(id);
        if (!attribute) throw Error("the Draco data lacks the attribute {}", name);
        const tinygltf::Accessor& accessor = element(document.model.accessors, accessor_index, "accessors");
        result.attributes[name] = with_component_type(accessor.componentType, [&]<class Component>(Component) {
            return unpack<Component>(*attribute, result.vertex_count, tinygltf::GetNumComponentsInType(accessor.type));
        });
    }
    return result;
}

}  // namespace rayscope::import::gltf
