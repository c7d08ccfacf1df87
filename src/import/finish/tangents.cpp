#include "import/finish/finish.hpp"
#include "import/transforms.hpp"
#include "import/vertices.hpp"

namespace rayscope::import {
namespace {

vec3 face_normal(const Geometry& geometry, uvec3 corners) {
    const glm::dvec3 a = geometry.positions[corners.x], b = geometry.positions[corners.y],
                     c = geometry.positions[corners.z];
    return unit_or_zero(glm::cross(b - a, c - a));
}

/// The direction in which U grows, and in w the handedness. All zero where the UVs span no area.
vec4 face_tangent(const Geometry& geometry, const std::vector<vec2>& uvs, uvec3 corners) {
    if (uvs.empty()) return vec4(0);
    const glm::dvec3 edge_b = geometry.positions[corners.y] - geometry.positions[corners.x];
    const glm::dvec3 edge_c = geometry.positions[corners.z] - geometry.positions[corners.x];
    const glm::dvec2 step_b = uvs[corners.y] - uvs[corners.x], step_c = uvs[corners.z] - uvs[corners.x];
    const double orientation = glm::sign(step_b.x * step_c.y - step_b.y * step_c.x);
    // The bitangent points up the image, and V runs down it.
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

/// Gives each corner a vertex of its own, with its tangent.
void add_corner_tangents(Geometry& geometry, int uv_set) {
    // Corners share a tangent where they agree in place, normal, UV and handedness, however the file indexed them.
    // Welding a copy that holds just these finds them.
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

void generate_tangents(Geometry& geometry, int uv_set) {
    add_corner_tangents(geometry, uv_set);
    weld(geometry);
}

void generate_tangents(Geometry& geometry, int uv_set, Deformation& deformation, const RigPose& pose) {
    // They are made for the mesh as it is before any deformation, and then move with it.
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
