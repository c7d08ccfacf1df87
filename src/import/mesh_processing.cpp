#include "import/mesh_processing.hpp"

#include <meshoptimizer.h>

#include <numeric>

#include "core/cancellation.hpp"
#include "import/limits.hpp"
#include "import/transforms.hpp"

namespace rayscope::import {
namespace {

/// A polygon, with the normal that says which side is its front.
struct Polygon {
    std::span<const vec3> corners;
    glm::dvec3 normal;

    /// Positive if the path from corner a through b to c turns left, seen from the front, and negative if it turns
    /// right.
    double orientation(uint32_t a, uint32_t b, uint32_t c) const {
        const glm::dvec3 origin = corners[a];
        return glm::dot(glm::cross(glm::dvec3(corners[b]) - origin, glm::dvec3(corners[c]) - origin), normal);
    }

    /// Whether the corner lies in the triangle. One that coincides with a corner of the triangle counts as outside,
    /// because files join a hole to its outline by repeating two corners.
    bool contains(uvec3 triangle, uint32_t corner) const {
        for (int i = 0; i < 3; ++i) {
            if (corners[corner] == corners[triangle[i]] ||
                orientation(triangle[i], triangle[(i + 1) % 3], corner) < 0) {
                return false;
            }
        }
        return true;
    }
};

/// Triangulates a concave polygon by ear clipping (Meisters 1975, "Polygons have ears").
///
/// An ear is a convex corner whose triangle with its two neighbours contains no other corner. Cutting off an ear leaves
/// a polygon with one corner fewer, and every simple polygon has ears, so this walks round the polygon cutting them off
/// until nothing is left. If a triangle contains any corner, it contains a reflex one, so only the reflex corners need
/// to be tested.
void clip_ears(const Polygon& polygon, const std::vector<uint32_t>& reflex_corners, std::vector<uvec3>& triangles) {
    std::vector<uint32_t> ring(polygon.corners.size());
    std::iota(ring.begin(), ring.end(), 0);
    std::vector<bool> clipped(ring.size());
    // A polygon that crosses itself may have no ear. After a whole round without one, corners are cut off regardless.
    bool has_no_ear = false;
    for (size_t at = 1, failures = 0; ring.size() >= 3; at = (at + 1) % ring.size()) {
        const uvec3 ear(ring[(at + ring.size() - 1) % ring.size()], ring[at], ring[(at + 1) % ring.size()]);
        const auto blocks_ear = [&](uint32_t reflex) { return !clipped[reflex] && polygon.contains(ear, reflex); };
        if (has_no_ear ||
            (polygon.orientation(ear.x, ear.y, ear.z) > 0 && std::ranges::none_of(reflex_corners, blocks_ear))) {
            triangles.push_back(ear);
            clipped[ear.y] = true;
            ring.erase(ring.begin() + static_cast<std::ptrdiff_t>(at));
            failures = 0;
        } else {
            has_no_ear = ++failures >= ring.size();
        }
    }
}

vec3 face_normal(const Geometry& geometry, uvec3 corners) {
    const glm::dvec3 a = geometry.positions[corners.x], b = geometry.positions[corners.y],
                     c = geometry.positions[corners.z];
    return unit_or_zero(glm::cross(b - a, c - a));
}

/// Returns the direction in which U grows across the triangle, with the handedness in w. It is zero if the UVs span no
/// area.
vec4 face_tangent(const Geometry& geometry, const std::vector<vec2>& uvs, uvec3 corners) {
    if (uvs.empty()) return vec4(0);
    const glm::dvec3 edge_b = geometry.positions[corners.y] - geometry.positions[corners.x];
    const glm::dvec3 edge_c = geometry.positions[corners.z] - geometry.positions[corners.x];
    const glm::dvec2 step_b = uvs[corners.y] - uvs[corners.x], step_c = uvs[corners.z] - uvs[corners.x];
    const double orientation = glm::sign(step_b.x * step_c.y - step_b.y * step_c.x);
    // The handedness is negated because the bitangent points up the image, while V runs down it.
    return {unit_or_zero(orientation * (edge_b * step_c.y - edge_c * step_b.y)), -orientation};
}

vec3 along_surface(vec3 direction, vec3 normal) {
    return unit_or_zero(direction - normal * glm::dot(normal, direction));
}

float corner_angle(const Geometry& geometry, uvec3 corners, int corner, vec3 normal) {
    const auto edge = [&](int step) {
        return along_surface(geometry.positions[corners[(corner + step) % 3]] - geometry.positions[corners[corner]],
                             normal);
    };
    return angle_between(edge(1), edge(2));
}

vec3 any_tangent(vec3 normal) {
    return along_surface(std::abs(normal.x) < 0.9f ? vec3(1, 0, 0) : vec3(0, 0, -1), normal);
}

/// Gives each corner a vertex of its own, with a tangent.
///
/// A normal map is only right with the tangents that it was baked for, so this follows MikkTSpace, as glTF asks. Each
/// triangle has a tangent of its own, the direction in which U grows. At each corner, that is projected onto the plane
/// of the corner's normal, and weighted by the corner's angle. Corners that agree in position, normal, UV and
/// handedness then share the normalised sum of their tangents. So tangents are smooth across a surface, but not across
/// a UV seam or a line where the texture is mirrored.
void add_corner_tangents(Geometry& geometry, int uv_set) {
    // The groups of corners must not depend on how the file indexed its vertices. They are found by welding a copy of
    // the geometry that holds only the attributes in which they must agree.
    unweld(geometry);
    Geometry groups{.triangles = geometry.triangles, .positions = geometry.positions, .normals = geometry.normals};
    groups.uvs[0] = geometry.uvs[uv_set];
    groups.normals.resize(groups.positions.size(), vec3(0));
    groups.tangents.resize(groups.positions.size());
    std::vector<vec3> weighted(groups.positions.size());
    for (const uvec3& corners : groups.triangles) {
        const vec4 tangent = face_tangent(groups, groups.uvs[0], corners);
        for (int i = 0; i < 3; ++i) {
            vec3& normal = groups.normals[corners[i]];
            if (normal == vec3(0)) normal = face_normal(groups, corners);
            normal += vec3(0);  // welding compares bits, and this turns -0 into 0
            weighted[corners[i]] = along_surface(tangent, normal) * corner_angle(groups, corners, i, normal);
            groups.tangents[corners[i]] = vec4(0, 0, 0, tangent.w < 0 ? -1 : 1);
        }
    }
    weld(groups);

    const auto group_of = [&](size_t corner) { return groups.triangles[corner / 3][static_cast<int>(corner % 3)]; };
    for (size_t corner = 0; corner < weighted.size(); ++corner) {
        groups.tangents[group_of(corner)] += vec4(weighted[corner], 0);
    }
    geometry.tangents.resize(weighted.size());
    for (size_t corner = 0; corner < weighted.size(); ++corner) {
        const vec4 sum = groups.tangents[group_of(corner)];
        const vec3 direction = unit_or_zero(vec3(sum));
        geometry.tangents[corner] =
            vec4(direction == vec3(0) ? any_tangent(groups.normals[group_of(corner)]) : direction, sum.w);
    }
}

}  // namespace

std::vector<uvec3> separate_triangles(size_t count) {
    std::vector<uvec3> triangles(count);
    for (uint32_t i = 0; i < count; ++i) triangles[i] = 3 * i + uvec3(0, 1, 2);
    return triangles;
}

std::vector<uint32_t> corners_of(const Geometry& geometry) {
    const auto* first = reinterpret_cast<const uint32_t*>(geometry.triangles.data());
    return {first, first + 3 * geometry.triangles.size()};
}

Geometry concatenated(std::vector<Geometry> pieces) {
    Geometry whole;
    size_t triangles = 0;
    for (const Geometry& piece : pieces) triangles += piece.triangles.size();
    whole.triangles.reserve(triangles);
    const auto append = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
    for (Geometry& piece : pieces) {
        const auto first = static_cast<uint32_t>(whole.positions.size());
        for (uvec3& corners : piece.triangles) corners += first;
        append(whole.triangles, piece.triangles);
        append(whole.positions, piece.positions);
        append(whole.normals, piece.normals);
        append(whole.tangents, piece.tangents);
        append(whole.uvs[0], piece.uvs[0]);
        append(whole.uvs[1], piece.uvs[1]);
        append(whole.colors, piece.colors);
        piece = {};
    }
    return whole;
}

void unweld(Geometry& geometry) {
    const std::vector<uint32_t> corners = corners_of(geometry);
    for_each_attribute(geometry, [&](auto& values) { gather_vertices(values, corners); });
    geometry.triangles = separate_triangles(geometry.triangles.size());
}

void weld(Geometry& geometry) {
    std::vector<uint32_t> no_tags;
    weld_tagged(geometry, no_tags);
}

void weld_tagged(Geometry& geometry, std::vector<uint32_t>& tags) {
    if (geometry.triangles.empty()) return;
    stop_if_cancelled();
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

glm::dvec3 area_vector(std::span<const vec3> corners) {
    glm::dvec3 sum(0);
    const glm::dvec3 origin = corners[0];
    for (size_t i = 2; i < corners.size(); ++i) {
        sum += glm::cross(glm::dvec3(corners[i - 1]) - origin, glm::dvec3(corners[i]) - origin);
    }
    return sum;
}

void triangulate(std::span<const vec3> corners, std::vector<uvec3>& triangles) {
    triangles.clear();
    const auto count = static_cast<uint32_t>(corners.size());
    if (count > 3) {
        const Polygon polygon{corners, area_vector(corners)};
        std::vector<uint32_t> reflex_corners;
        for (uint32_t i = 0; i < count; ++i) {
            if (polygon.orientation((i + count - 1) % count, i, (i + 1) % count) <= 0) reflex_corners.push_back(i);
        }
        if (!reflex_corners.empty()) {
            check_limit(count, max_concave_corners, "corners of a concave face");
            return clip_ears(polygon, reflex_corners, triangles);
        }
    }
    for (uint32_t i = 2; i < count; ++i) triangles.emplace_back(0, i - 1, i);
}

void generate_tangents(Geometry& geometry, int uv_set) {
    add_corner_tangents(geometry, uv_set);
    weld(geometry);
}

void generate_tangents(Geometry& geometry, int uv_set, Deformation& deformation, const RigPose& pose) {
    // The tangents are computed for the undeformed mesh, and are then deformed along with it.
    reverse_mirrored_triangles(*deformation.rig, pose, geometry);
    geometry.positions = deformation.rig->positions;
    geometry.normals = deformation.rig->normals;
    for (vec3& normal : geometry.normals) normal = unit_or_zero(normal);
    std::vector<uint32_t> sources = corners_of(geometry);
    add_corner_tangents(geometry, uv_set);
    weld_tagged(geometry, sources);

    Rig rig = with_vertices(*deformation.rig, sources);
    rig.tangents = geometry.tangents;
    deform(rig, pose, geometry);
    reverse_mirrored_triangles(rig, pose, geometry);
    deformation.rig = std::make_shared<Rig>(std::move(rig));
}

}  // namespace rayscope::import
