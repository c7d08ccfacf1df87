#include <map>

#include "core/parallel.hpp"
#include "scene/scene.hpp"

namespace rayscope {
namespace {

/// A triangle, or a whole instance.
struct SurfacePiece {
    Box box;
    double area = 0;

    void add(const SurfacePiece& other) {
        box.grow(other.box);
        area += other.area;
    }
};

/// Some consecutive triangles of a geometry, or else a whole instance.
struct Stretch {
    const Geometry* geometry = nullptr;
    std::span<const uvec3> triangles;
    const mat4* transform = nullptr;
    SurfacePiece whole;

    template <class Visitor>
    void for_each_piece(const Visitor& visit) const {
        if (!geometry) return visit(whole);
        for (const uvec3& triangle : triangles) {
            Box box;
            vec3 corners[3];
            for (int i = 0; i < 3; ++i) {
                corners[i] = transform_point(*transform, geometry->positions[triangle[i]]);
                box.grow(corners[i]);
            }
            const glm::dvec3 side = corners[1] - corners[0], other_side = corners[2] - corners[0];
            visit(SurfacePiece{box, glm::length(glm::cross(side, other_side)) / 2});
        }
    }
};

using Surface = std::vector<Stretch>;

void add_triangles(const Scene& scene, const Mesh& mesh, const mat4& transform, Surface& surface) {
    constexpr size_t triangles_per_stretch = 256;
    for (const Part& part : mesh.parts) {
        const Geometry& geometry = scene.geometries[part.geometry];
        for (std::span<const uvec3> rest = geometry.triangles; !rest.empty();
             rest = rest.subspan(surface.back().triangles.size())) {
            surface.push_back({&geometry, rest.first(std::min(rest.size(), triangles_per_stretch)), &transform});
        }
    }
}

void measure(Surface& surface) {
    parallel_chunks(surface.size(), 64, [&](size_t begin, size_t end) {
        for (Stretch& stretch : std::span(surface).subspan(begin, end - begin)) {
            if (stretch.geometry) stretch.for_each_piece([&](const SurfacePiece& piece) { stretch.whole.add(piece); });
        }
    });
}

SurfacePiece sum_of(const Surface& surface) {
    SurfacePiece whole;
    for (const Stretch& stretch : surface) whole.add(stretch.whole);
    return whole;
}

/// The scene's triangles in world space. Each instance of a mesh that has very many counts as a single piece.
Surface surface_of(const Scene& scene, bool has_staging) {
    constexpr uint64_t max_triangles_visited = 4'000'000;
    std::vector<uint64_t> uses(scene.meshes.size());
    for (const Instance& instance : scene.instances) ++uses[instance.mesh];

    Surface surface;
    std::vector<SurfacePiece> whole_meshes(scene.meshes.size());
    for (const Instance& instance : scene.instances) {
        if (!has_staging && is_staging(scene, instance)) continue;
        const Mesh& mesh = scene.meshes[instance.mesh];
        if ((uses[instance.mesh] - 1) * triangle_count(scene, mesh) <= max_triangles_visited) {
            add_triangles(scene, mesh, instance.transform, surface);
            continue;
        }
        SurfacePiece& whole = whole_meshes[instance.mesh];
        if (whole.box.empty()) {
            const mat4 identity(1);
            Surface own;
            add_triangles(scene, mesh, identity, own);
            measure(own);
            whole = sum_of(own);
        }
        const double mean_scale = std::cbrt(glm::determinant(glm::dmat3(instance.transform)));
        surface.push_back(
            {.whole = {transform_box(instance.transform, whole.box), whole.area * mean_scale * mean_scale}});
    }
    measure(surface);
    return surface;
}

/// The box that leaves out the outermost 5% of the surface's area on each of its six sides. It is estimated from pieces
/// that are taken at equal steps of area.
Box bulk_of(const Surface& surface, double total_area) {
    constexpr int sample_count = 1000, left_out = sample_count / 20;
    std::vector<Box> samples;
    double area = 0;
    const auto needs_sample = [&](double up_to) { return (samples.size() + 0.5) * total_area < up_to * sample_count; };
    for (const Stretch& stretch : surface) {
        const double end = area + stretch.whole.area;
        if (needs_sample(end)) {
            stretch.for_each_piece([&](const SurfacePiece& piece) {
                area += piece.area;
                while (needs_sample(area)) samples.push_back(piece.box);
            });
        }
        area = end;
    }
    Box bulk;
    for (int axis = 0; axis < 3; ++axis) {
        std::ranges::sort(samples, std::less(), [&](const Box& box) { return box.min[axis]; });
        bulk.min[axis] = samples[left_out].min[axis];
        std::ranges::sort(samples, std::greater(), [&](const Box& box) { return box.max[axis]; });
        bulk.max[axis] = samples[left_out].max[axis];
    }
    return bulk;
}

/// The pieces whose distances from the bulk lie between two neighbouring powers of 2.
struct DistanceShell {
    SurfacePiece surface;
    float distance = infinity;  ///< of the nearest piece
};

std::map<int, DistanceShell> shells_around(const Surface& surface, const Box& bulk) {
    std::map<int, DistanceShell> shells;
    const auto add = [&](const SurfacePiece& piece) {
        const vec3 gap = glm::max(piece.box.min - bulk.max, bulk.min - piece.box.max);
        const float distance = glm::length(glm::max(gap, 0.0f));
        DistanceShell& shell = shells[distance > 0 ? std::ilogb(distance) : std::numeric_limits<int>::min()];
        shell.surface.add(piece);
        shell.distance = std::min(shell.distance, distance);
    };
    for (const Stretch& stretch : surface) stretch.for_each_piece(add);
    return shells;
}

}  // namespace

Box bounds_of(const Scene& scene) {
    return sum_of(surface_of(scene, true)).box;
}

// The frame starts at the bulk of the surface, and grows outwards shell by shell. It takes in a shell that is near to
// what it holds so far, which keeps thin parts of any length, such as a mast. It also takes in a shell that has enough
// area to be seen in a picture that reaches that far, which keeps small parts that stand apart. What remains is both
// far away and too small to see.
Box framing_bounds(const Scene& scene) {
    constexpr float near_diagonals = 2;
    constexpr double smallest_seen = 0.005;  // as a fraction of the picture: a few pixels
    const Surface surface = surface_of(scene, false);
    const SurfacePiece whole = sum_of(surface);
    if (!(whole.area > 0 && std::isfinite(whole.area))) return whole.box;
    Box frame = bulk_of(surface, whole.area);
    const auto is_near = [&](float distance) { return distance <= near_diagonals * glm::length(frame.size()); };
    if (is_near(glm::length(whole.box.size()))) return whole.box;

    Box passed;
    for (const auto& [exponent, shell] : shells_around(surface, frame)) {
        passed.grow(shell.surface.box);
        if (is_near(shell.distance) || std::sqrt(shell.surface.area) >= smallest_seen * shell.distance) frame = passed;
    }
    return frame;
}

}  // namespace rayscope
