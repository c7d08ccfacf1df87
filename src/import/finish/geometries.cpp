#include <atomic>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "import/finish/finish.hpp"
#include "import/limits.hpp"
#include "import/transforms.hpp"
#include "import/warnings.hpp"

namespace rayscope::import {
namespace {

void check_indices(const Geometry& geometry) {
    for (const uvec3& triangle : geometry.triangles) {
        if (const uint32_t last = std::max({triangle.x, triangle.y, triangle.z}); last >= geometry.positions.size()) {
            throw Error("vertex index {} is out of range: the mesh has {} vertices", last, geometry.positions.size());
        }
    }
}

size_t drop_unusable_triangles(Geometry& geometry) {
    std::vector<vec3>& positions = geometry.positions;
    if (std::ranges::all_of(positions, is_usable)) return 0;
    const size_t dropped = std::erase_if(geometry.triangles, [&](uvec3 corners) {
        return !is_usable(positions[corners.x]) || !is_usable(positions[corners.y]) || !is_usable(positions[corners.z]);
    });
    const vec3 stand_in = geometry.triangles.empty() ? vec3(0) : positions[geometry.triangles[0].x];
    std::ranges::replace_if(positions, std::not_fn(is_usable), stand_in);
    return dropped;
}

void mend_attributes(Geometry& geometry) {
    for (vec3& normal : geometry.normals) normal = unit_or_zero(normal);
    for (vec4& tangent : geometry.tangents) tangent = vec4(unit_or_zero(vec3(tangent)), tangent.w < 0 ? -1 : 1);
    for (auto& uvs : geometry.uvs) {
        std::ranges::replace_if(
            uvs, [](vec2 uv) { return !is_usable(vec3(uv, 0)); }, vec2(0));
    }
    for (vec4& color : geometry.colors) {
        for (int i = 0; i < 4; ++i) color[i] = std::isnan(color[i]) ? 1 : std::clamp(color[i], 0.0f, 1.0f);
    }
}

}  // namespace

void finish_geometries(Scene& scene) {
    uint64_t triangles = 0;
    for (const Geometry& geometry : scene.geometries) triangles += geometry.triangles.size();
    check_limit(triangles, max_triangles, "triangles");

    std::atomic<size_t> dropped = 0;
    parallel_for(scene.geometries.size(), [&](size_t i) {
        Geometry& geometry = scene.geometries[i];
        check_indices(geometry);
        dropped += drop_unusable_triangles(geometry);
        mend_attributes(geometry);
    });
    if (dropped > 0) {
        warn(scene, "triangles with a corner that is not finite or is beyond {:g} are left out: {}", max_coordinate,
             dropped.load());
    }
}

}  // namespace rayscope::import
