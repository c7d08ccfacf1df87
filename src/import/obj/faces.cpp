#include <unordered_map>
#include <utility>

#include "core/parallel.hpp"
#include "import/mesh_processing.hpp"
#include "import/obj/obj.hpp"
#include "import/transforms.hpp"

namespace rayscope::import {
namespace {

void gather_outline(const ObjFaces& obj, const ObjFaces::Face& face, std::vector<vec3>& outline) {
    outline.clear();
    for (uint32_t i = 0; i < face.corner_count; ++i) {
        outline.push_back(obj.positions[obj.corners[face.first_corner + i].position]);
    }
}

/// Gives each vertex of a smoothing group the mean normal of its faces. Each face is weighted by its angle at the
/// vertex, so the result does not depend on how the surface is divided into faces (Thürmer and Wüthrich 1998).
void add_smooth_normals(ObjFaces& obj) {
    const auto is_smoothed = [&](const ObjFaces::Face& face) {
        return face.smoothing_group != 0 &&
               std::ranges::count(std::span(&obj.corners[face.first_corner], face.corner_count), ObjFaces::none,
                                  &ObjFaces::Corner::normal) > 0;
    };
    if (std::ranges::none_of(obj.faces, is_smoothed)) return;
    LargeVector<vec3> weighted(obj.corners.size());
    parallel_chunks(obj.faces.size(), 1 << 14, [&](size_t begin, size_t end) {
        std::vector<vec3> outline;
        for (const ObjFaces::Face& face : std::span(obj.faces).subspan(begin, end - begin)) {
            if (!is_smoothed(face)) continue;
            gather_outline(obj, face, outline);
            const vec3 normal = unit_or_zero(area_vector(outline));
            vec3 backward = unit_or_zero(outline.back() - outline[0]);
            for (size_t i = 0; i < outline.size(); ++i) {
                const vec3 forward = unit_or_zero(outline[i + 1 < outline.size() ? i + 1 : 0] - outline[i]);
                weighted[face.first_corner + i] = normal * angle_between(forward, std::exchange(backward, -forward));
            }
        }
    });
    // Most positions are in a single group, and need no search.
    std::vector<std::pair<uint32_t, uint32_t>> first_groups(obj.positions.size());
    std::unordered_map<uint64_t, uint32_t> other_groups;
    const auto normal_of = [&](uint32_t position, uint32_t group) {
        const auto next = static_cast<uint32_t>(obj.normals.size());
        auto& [first_group, first_normal] = first_groups[position];
        if (first_group == 0) first_groups[position] = {group, next};
        return first_group == group ? first_normal
                                    : other_groups.try_emplace(uint64_t{group} << 32 | position, next).first->second;
    };
    for (const ObjFaces::Face& face : obj.faces) {
        if (!is_smoothed(face)) continue;
        for (uint32_t i = face.first_corner; i < face.first_corner + face.corner_count; ++i) {
            ObjFaces::Corner& corner = obj.corners[i];
            corner.normal = normal_of(corner.position, face.smoothing_group);
            if (corner.normal == obj.normals.size()) obj.normals.emplace_back(0);
            obj.normals[corner.normal] += weighted[i];
        }
    }
}

/// The vertex that was last made from a position.
struct LastVertex {
    uvec3 material_uv_normal{ObjFaces::none};
    uint32_t index = 0;
};

/// Appends a corner's value of an attribute. The attribute stays empty until some corner has a value, and corners
/// without one get zero.
template <class Value>
void append(std::vector<Value>& values, size_t vertex, const std::vector<Value>& list, uint32_t index) {
    if (index == ObjFaces::none && values.empty()) return;
    values.resize(vertex, Value(0));
    values.push_back(index == ObjFaces::none ? Value(0) : list[index]);
}

}  // namespace

std::vector<Geometry> build_geometries(ObjFaces obj, size_t material_count) {
    add_smooth_normals(obj);
    std::vector<Geometry> geometries(material_count);
    std::vector<vec3> outline;
    std::vector<uvec3> triangles;
    std::vector<uint32_t> vertices;
    std::vector<LastVertex> last_vertices(obj.positions.size());
    for (const ObjFaces::Face& face : obj.faces) {
        Geometry& geometry = geometries[face.material];
        vertices.clear();
        for (const ObjFaces::Corner& corner : std::span(&obj.corners[face.first_corner], face.corner_count)) {
            const auto next = static_cast<uint32_t>(geometry.positions.size());
            LastVertex& last = last_vertices[corner.position];
            const uvec3 attributes(face.material, corner.uv, corner.normal);
            if (last.material_uv_normal != attributes) last = {attributes, next};
            vertices.push_back(last.index);
            if (last.index != next) continue;
            geometry.positions.push_back(obj.positions[corner.position]);
            append(geometry.normals, next, obj.normals, corner.normal);
            append(geometry.uvs[0], next, obj.uvs, corner.uv);
            if (!obj.colors.empty()) geometry.colors.push_back(obj.colors[corner.position]);
        }
        if (face.corner_count == 3) {
            geometry.triangles.emplace_back(vertices[0], vertices[1], vertices[2]);
            continue;
        }
        gather_outline(obj, face, outline);
        triangulate(outline, triangles);
        for (const uvec3& t : triangles) geometry.triangles.emplace_back(vertices[t.x], vertices[t.y], vertices[t.z]);
    }
    // That has found most of the corners that share a vertex, and welding finds the rest.
    parallel_for(geometries.size(), [&](size_t i) { weld(geometries[i]); });
    return geometries;
}

}  // namespace rayscope::import
