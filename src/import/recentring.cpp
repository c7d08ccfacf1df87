#include "import/recentring.hpp"

#include <map>

#include "core/parallel.hpp"
#include "import/limits.hpp"

namespace rayscope::import {
namespace {

constexpr double float_step = std::numeric_limits<float>::epsilon();

double largest_coordinate(glm::dvec3 point) {
    return std::max({std::abs(point.x), std::abs(point.y), std::abs(point.z)});
}

/// At 1,000 times its size from the origin, a model is about 10,000 floats wide. Larger coordinates usually come from a
/// map, whose details are tiny compared with the whole, so they count as far much sooner.
bool is_far(double distance, double size) {
    constexpr double map_distance = 1e4;
    return distance > size * (distance > map_distance ? 16 : 1000);
}

/// A point near the box if that is far away, and otherwise zero. It is a multiple of a power of 2, so subtracting it
/// from a vertex that is already a float rounds nothing.
glm::dvec3 offset_of_box(const DoubleBox& box) {
    if (!is_far(box.reach(), box.size())) return glm::dvec3(0);
    const double step = std::exp2(std::ceil(std::log2(std::max(box.size(), float_step * box.reach()))));
    return step > 0 ? glm::round((box.min + box.max) / (2 * step)) * step + 0.0 : glm::dvec3(0);
}

/// `box_of` returns a piece's box, which is empty if the piece does not count.
template <class Piece, class BoxOf>
glm::dvec3 offset_of_pieces(std::span<const Piece> pieces, BoxOf box_of) {
    const auto over_chunks = [&]<class Sum>(Sum, auto add) {
        constexpr size_t pieces_per_task = 1 << 16;
        std::vector<Sum> sums(divide_up(pieces.size(), pieces_per_task));
        parallel_chunks(pieces.size(), pieces_per_task, [&](size_t begin, size_t end) {
            Sum sum;
            for (size_t i = begin; i < end; ++i) add(sum, box_of(pieces[i]));
            sums[begin / pieces_per_task] = sum;
        });
        return sums;
    };
    DoubleBox whole;
    const auto grow = [](DoubleBox& sum, const DoubleBox& box) { sum.grow(box); };
    for (const DoubleBox& part : over_chunks(whole, grow)) whole.grow(part);
    if (is_far(whole.reach(), whole.size())) return offset_of_box(whole);

    // Far models often have a stray vertex or a marker at the file's origin, which must not hold the rest back.
    const double halfway = whole.reach() / 2;
    struct Sides {
        DoubleBox inner, outer;
        int64_t outer_majority = 0;
    };
    const auto add = [&](Sides& sides, const DoubleBox& box) {
        if (box.empty()) return;
        const bool is_outer = box.reach() > halfway;
        (is_outer ? sides.outer : sides.inner).grow(box);
        sides.outer_majority += is_outer ? 1 : -1;
    };
    auto [inner, outer, outer_majority] = Sides();
    for (const Sides& sides : over_chunks(Sides(), add)) {
        inner.grow(sides.inner);
        outer.grow(sides.outer);
        outer_majority += sides.outer_majority;
    }
    return outer_majority >= 0 && outer.size() > inner.size() ? offset_of_box(outer) : glm::dvec3(0);
}

DoubleBox box_of_point(glm::dvec3 point) {
    return is_usable(point) ? DoubleBox{point, point} : DoubleBox();
}

/// Moves the vertices of each far mesh to its origin, and returns the offset that each mesh has lost. Vertices that
/// deform stay where their rig puts them.
std::vector<glm::dvec3> recentre_meshes(Scene& scene) {
    const std::vector<Box> bounds = mesh_bounds(scene);
    std::vector<glm::dvec3> offsets(scene.meshes.size(), glm::dvec3(0));
    // Meshes may share a geometry and yet have different offsets. Each further offset then needs a copy.
    std::vector<std::map<std::array<double, 3>, uint32_t>> versions(scene.geometries.size());
    uint64_t copied_vertices = 0, copied_triangles = 0;
    for (size_t i = 0; i < offsets.size(); ++i) {
        std::vector<Part>& parts = scene.meshes[i].parts;
        const auto is_rigged = [&](Part part) { return scene.animation.find_deformation(part.geometry).has_value(); };
        if (std::ranges::none_of(parts, is_rigged)) offsets[i] = offset_of_box({bounds[i].min, bounds[i].max});
        for (Part& part : parts) {
            auto& known = versions[part.geometry];
            const auto [entry, is_new] = known.try_emplace({offsets[i].x, offsets[i].y, offsets[i].z}, part.geometry);
            if (is_new && known.size() > 1) {
                Geometry copy = scene.geometries[part.geometry];
                check_limit(copied_vertices += copy.positions.size(), max_vertices, "vertices");
                check_limit(copied_triangles += copy.triangles.size(), max_triangles, "triangles");
                entry->second = scene.geometries.size();
                scene.geometries.push_back(std::move(copy));
            }
            part.geometry = entry->second;
        }
    }
    for (const auto& known : versions) {
        for (const auto& [offset, geometry] : known) {
            for (vec3& position : scene.geometries[geometry].positions) {
                position = to_scene_space(position, {offset[0], offset[1], offset[2]});
            }
        }
    }
    return offsets;
}

}  // namespace

double DoubleBox::size() const {
    return empty() ? 0 : largest_coordinate(max - min);
}

double DoubleBox::reach() const {
    return empty() ? 0 : std::max(largest_coordinate(min), largest_coordinate(max));
}

DoubleBox placed_box(const glm::dmat4& transform, const Box& box) {
    if (box.empty()) return {};
    const glm::dvec3 half = (glm::dvec3(box.max) - glm::dvec3(box.min)) / 2.0;
    const glm::dvec3 center = transform * glm::dvec4(glm::dvec3(box.min) + half, 1);
    const glm::dvec3 extent = glm::dmat3(glm::abs(transform[0]), glm::abs(transform[1]), glm::abs(transform[2])) * half;
    return is_usable(glm::abs(center) + extent) ? DoubleBox{center - extent, center + extent} : DoubleBox();
}

Box vertex_bounds(const Geometry& geometry) {
    Box bounds;
    for (const vec3& position : geometry.positions) {
        if (is_usable(position)) bounds.grow(position);
    }
    return bounds;
}

std::vector<Box> mesh_bounds(const Scene& scene) {
    std::vector<Box> of_geometries(scene.geometries.size()), of_meshes;
    std::ranges::transform(scene.geometries, of_geometries.begin(), vertex_bounds);
    for (const Mesh& mesh : scene.meshes) {
        Box& bounds = of_meshes.emplace_back();
        for (const Part& part : mesh.parts) bounds.grow(of_geometries[part.geometry]);
    }
    return of_meshes;
}

glm::dvec3 world_offset_for(std::span<const DoubleBox> pieces) {
    return offset_of_pieces(pieces, std::identity());
}

bool cancels_far_coordinates(const mat4& rounded, const glm::dmat4& exact, double reach) {
    // The rounding error shows how large the numbers on the way have been.
    const double error = largest_coordinate(glm::dvec4(rounded[3]) - exact[3]);
    return is_far(std::max(largest_coordinate(exact[3]), error / float_step), reach);
}

RecentredPoints recentred(std::span<const glm::dvec3> points) {
    RecentredPoints result{.offset = offset_of_pieces(points, [](glm::dvec3 point) { return box_of_point(point); })};
    result.points.resize(points.size());
    parallel_chunks(points.size(), 1 << 16, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) result.points[i] = to_scene_space(points[i], result.offset);
    });
    return result;
}

std::vector<vec3> recentre_vertices(std::span<const glm::dvec3> points, Scene& scene) {
    RecentredPoints result = recentred(points);
    scene.world_offset = result.offset;
    scene.has_far_coordinates = result.offset != glm::dvec3(0);
    return std::move(result.points);
}

std::optional<glm::dvec3> find_world_offset(const Scene& scene, std::span<const glm::dmat4> exact) {
    const std::vector<Box> bounds = mesh_bounds(scene);
    std::vector<DoubleBox> pieces(exact.size());
    double reach = 0;
    for (size_t i = 0; i < exact.size(); ++i) {
        pieces[i] = placed_box(exact[i], bounds[scene.instances[i].mesh]);
        reach = std::max(reach, pieces[i].reach());
    }
    const glm::dvec3 offset = world_offset_for(pieces);
    if (offset != glm::dvec3(0)) return offset;
    for (size_t i = 0; i < exact.size(); ++i) {
        if (!pieces[i].empty() && cancels_far_coordinates(scene.instances[i].transform, exact[i], reach)) return offset;
    }
    return std::nullopt;
}

void recentre_instances(Scene& scene, std::span<const glm::dmat4> exact, glm::dvec3 world_offset) {
    scene.world_offset = world_offset;
    scene.has_far_coordinates = true;
    const std::vector<glm::dvec3> mesh_offsets = recentre_meshes(scene);
    for (size_t i = 0; i < exact.size(); ++i) {
        Instance& instance = scene.instances[i];
        instance.transform = translation_by(-world_offset) * exact[i] * translation_by(mesh_offsets[instance.mesh]);
    }
    for (MovingInstance& moving : scene.animation.instances) {
        moving.instance_to_node = moving.instance_to_node.value_or(glm::dmat4(1)) *
                                  translation_by(mesh_offsets[scene.instances[moving.instance].mesh]);
    }
}

}  // namespace rayscope::import
