#pragma once

#include <embree3/rtcore.h>

#include <numeric>

#include "render/ray_caster.hpp"

/// Embree, as the oracle of the tests and the peer of the benchmark.
namespace rayscope::test {

/// In world space, in the scene's numbering.
inline std::vector<mat3> triangles_of(const Scene& scene) {
    std::vector<mat3> triangles;
    for (const auto& [mesh, transform] : scene.instances) {
        for (const Part& part : scene.meshes[mesh].parts) {
            const Geometry& geometry = scene.geometries[part.geometry];
            for (const uvec3& corners : geometry.triangles) {
                mat3& triangle = triangles.emplace_back();
                for (int i = 0; i < 3; ++i) triangle[i] = transform_point(transform, geometry.positions[corners[i]]);
            }
        }
    }
    return triangles;
}

class EmbreeScene {
public:
    explicit EmbreeScene(const std::vector<mat3>& triangles, RTCBuildQuality quality = RTC_BUILD_QUALITY_MEDIUM) {
        RTCDevice device = rtcNewDevice(nullptr);
        scene_.reset(rtcNewScene(device), rtcReleaseScene);
        rtcSetSceneFlags(scene_.get(), RTC_SCENE_FLAG_ROBUST);
        rtcSetSceneBuildQuality(scene_.get(), quality);
        RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
        const size_t count = triangles.size();
        std::ranges::copy(triangles, static_cast<mat3*>(rtcSetNewGeometryBuffer(
                                         mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(vec3), 3 * count)));
        auto* indices = static_cast<uint32_t*>(
            rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, sizeof(uvec3), count));
        std::iota(indices, indices + 3 * count, 0);
        rtcCommitGeometry(mesh);
        rtcAttachGeometry(scene_.get(), mesh);
        rtcCommitScene(scene_.get());
        rtcReleaseGeometry(mesh);
        rtcReleaseDevice(device);
    }

    FoundHit trace(const GivenRay& ray) const {
        const auto& [o, t_min, d, t_max] = ray;
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        RTCRayHit query{{o.x, o.y, o.z, t_min, d.x, d.y, d.z, 0, t_max, ~0u}, {.geomID = RTC_INVALID_GEOMETRY_ID}};
        rtcIntersect1(scene_.get(), &context, &query);
        if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) return {-1, -1, -1, -1};
        return {query.ray.tfar, query.hit.u, query.hit.v, static_cast<float>(query.hit.primID)};
    }

    /// At most 16 coherent rays.
    void trace_packet(std::span<const GivenRay> rays, std::span<FoundHit> hits) const {
        alignas(64) int valid[16] = {};
        RTCRayHit16 packet{};
        auto& [ray, hit] = packet;
        for (size_t i = 0; i < rays.size(); ++i) {
            const auto& [o, t_min, d, t_max] = rays[i];
            std::tie(ray.org_x[i], ray.org_y[i], ray.org_z[i], ray.tnear[i]) = std::tie(o.x, o.y, o.z, t_min);
            std::tie(ray.dir_x[i], ray.dir_y[i], ray.dir_z[i], ray.tfar[i]) = std::tie(d.x, d.y, d.z, t_max);
            ray.mask[i] = valid[i] = -1;
            hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
        }
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
        rtcIntersect16(valid, scene_.get(), &context, &packet);
        for (size_t i = 0; i < rays.size(); ++i) {
            hits[i] = {hit.geomID[i] == RTC_INVALID_GEOMETRY_ID ? -1 : ray.tfar[i], hit.u[i], hit.v[i],
                       static_cast<float>(hit.primID[i])};
        }
    }

private:
    std::shared_ptr<RTCSceneTy> scene_;
};

}  // namespace rayscope::test
