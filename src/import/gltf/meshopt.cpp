#include <meshoptimizer.h>

#include "import/gltf/compression.hpp"

namespace rayscope::import::gltf {
namespace {

/// The library asserts these rules of the extension, so they are checked first.
void require(bool condition, std::string_view rule) {
    if (!condition) throw Error("EXT_meshopt_compression: {}", rule);
}

void apply_filter(const std::string& filter, std::string& data, size_t count, size_t stride) {
    if (filter == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
        meshopt_decodeFilterOct(data.data(), count, stride);
    } else if (filter == "QUATERNION" && stride == 8) {
        meshopt_decodeFilterQuat(data.data(), count, stride);
    } else if (filter == "EXPONENTIAL") {
        meshopt_decodeFilterExp(data.data(), count, stride);
    } else {
        require(filter == "NONE", fmt::format("there is no filter {} for a byteStride of {}", filter, stride));
    }
}

}  // namespace

std::string decompress_meshopt(std::string_view bytes, const Properties& packing) {
    const int count = packing.integer("count"), stride = packing.integer("byteStride");
    const std::string mode = packing.text("mode");
    require(count > 0 && stride > 0, "count and byteStride must be positive");
    constexpr size_t best_ratio = 128;
    const size_t size = static_cast<size_t>(count) * stride;
    require(size <= best_ratio * bytes.size(), "count promises more than the data can hold");

    std::string data(size, '\0');
    const auto* packed = reinterpret_cast<const unsigned char*>(bytes.data());
    if (mode == "ATTRIBUTES") {
        require(stride % 4 == 0 && stride <= 256, "the byteStride of attributes must be a multiple of 4, up to 256");
        require(meshopt_decodeVertexBuffer(data.data(), count, stride, packed, bytes.size()) == 0,
                "the vertex data is damaged");
        apply_filter(packing.text("filter", "NONE"), data, count, stride);
    } else {
        require(mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0), "the mode is unknown or misfits count");
        require(stride == 2 || stride == 4, "the byteStride of indices must be 2 or 4");
        void* indices = data.data();
        const int status = mode == "INDICES" ? meshopt_decodeIndexSequence(indices, count, stride, packed, bytes.size())
                                             : meshopt_decodeIndexBuffer(indices, count, stride, packed, bytes.size());
        require(status == 0, "the index data is damaged");
    }
    return data;
}

}  // namespace rayscope::import::gltf
