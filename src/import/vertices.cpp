#include "import/vertices.hpp"

#include <meshoptimizer.h>

namespace rayscope::import {

std::vector<uvec3> separate_triangles(size_t count) {
    std::vector<uvec3> triangles(count);
    for (uint32_t i = 0; i < count; ++i) triangles[i] = 3 * i + uvec3(0, 1, 2);
    return triangles;
}

void unweld(Geometry& geometry) {
    for_each_attribute(geometry, [&]<class Value>(std::vector<Value>& values) {
        if (values.empty()) return;
        std::vector<Value> corners;
        corners.reserve(3 * geometry.triangles.size());
        for (const uvec3& triangle : geometry.triangles) {
            for (int i = 0; i < 3; ++i) corners.push_back(values[triangle[i]]);
        }
        values = std::move(corners);
    });
    geometry.triangles = separate_triangles(geometry.triangles.size());
}

void weld(Geometry& geometry) {
    if (geometry.triangles.empty()) return;
    std::vector<meshopt_Stream> streams;
    for_each_attribute(geometry, [&](const auto& values) {
        if (!values.empty()) streams.push_back({values.data(), sizeof(values[0]), sizeof(values[0])});
    });
    std::vector<uint32_t> remap(geometry.positions.size());
    uint32_t* indices = &geometry.triangles[0].x;
    const size_t index_count = 3 * geometry.triangles.size();
    const size_t count = meshopt_generateVertexRemapMulti(remap.data(), indices, index_count, remap.size(),
                                                          streams.data(), streams.size());
    meshopt_remapIndexBuffer(indices, indices, index_count, remap.data());
    for_each_attribute(geometry, [&]<class Value>(std::vector<Value>& values) {
        if (values.empty()) return;
        std::vector<Value> distinct(count);
        meshopt_remapVertexBuffer(distinct.data(), values.data(), values.size(), sizeof(Value), remap.data());
        values = std::move(distinct);
    });
}

}  // namespace rayscope::import
