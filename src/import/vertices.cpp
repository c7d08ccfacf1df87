#include "import/vertices.hpp"

#include <meshoptimizer.h>

namespace rayscope::import {

std::vector<uvec3> separate_triangles(size_t count) {
    std::vector<uvec3> triangles(count);
    for (uint32_t i = 0; i < count; ++i) triangles[i] = 3 * i + uvec3(0, 1, 2);
    return triangles;
}

std::vector<uint32_t> corners_of(const Geometry& geometry) {
    const auto* first = reinterpret_cast<const uint32_t*>(geometry.triangles.data());
    return {first, first + 3 * geometry.triangles.size()};
}

void unweld(Geometry& geometry) {
    const std::vector<uint32_t> corners = corners_of(geometry);
    for_each_attribute(geometry, [&](auto& values) { pick_vertices(values, corners); });
    geometry.triangles = separate_triangles(geometry.triangles.size());
}

void weld(Geometry& geometry) {
    std::vector<uint32_t> no_tags;
    weld_tagged(geometry, no_tags);
}

void weld_tagged(Geometry& geometry, std::vector<uint32_t>& tags) {
    if (geometry.triangles.empty()) return;
    const auto for_each_array = [&](auto visit) {
        for_each_attribute(geometry, visit);
        visit(tags);
    };
    std::vector<meshopt_Stream> streams;
    for_each_array([&](const auto& values) {
        if (!values.empty()) streams.push_back({values.data(), sizeof(values[0]), sizeof(values[0])});
    });
    std::vector<uint32_t> remap(geometry.positions.size());
    uint32_t* indices = &geometry.triangles[0].x;
    const size_t index_count = 3 * geometry.triangles.size();
    const size_t count = meshopt_generateVertexRemapMulti(remap.data(), indices, index_count, remap.size(),
                                                          streams.data(), streams.size());
    meshopt_remapIndexBuffer(indices, indices, index_count, remap.data());
    for_each_array([&]<class Value>(std::vector<Value>& values) {
        if (values.empty()) return;
        std::vector<Value> distinct(count);
        meshopt_remapVertexBuffer(distinct.data(), values.data(), values.size(), sizeof(Value), remap.data());
        values = std::move(distinct);
    });
}

}  // namespace rayscope::import
