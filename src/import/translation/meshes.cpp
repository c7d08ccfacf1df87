#include "import/translation/meshes.hpp"

#include "core/files.hpp"
#include "import/conventions.hpp"
#include "import/mesh_processing.hpp"
#include "import/postprocess.hpp"
#include "import/shapes.hpp"

namespace rayscope::import::translation {
namespace {

/// With this many segments, a sphere lacks 0.05% of its area.
constexpr int segments = 128;

/// `ring_at` gives the radius and the height of a ring, and then those of its normal.
Shape revolved(const char* name, int bands, bool runs_down, const std::function<vec4(double v)>& ring_at) {
    const auto make = [=] {
        Geometry geometry;
        for (int row = 0; row <= bands; ++row) {
            const double v = static_cast<double>(row) / bands;
            const vec4 ring = ring_at(v);
            for (int column = 0; column <= segments; ++column) {
                const vec2 around = circle_point(360.0 * column / segments);
                geometry.positions.emplace_back(ring.x * around, ring.y);
                geometry.normals.emplace_back(ring.z * around, ring.w);
                geometry.uvs[0].emplace_back(static_cast<float>(column) / segments, v);
                if (row == 0 || column == 0) continue;
                const uint32_t here = geometry.positions.size() - 1, before = here - segments - 1;
                if (ring.x != 0) geometry.triangles.emplace_back(here, here - 1, before - 1);
                if (geometry.positions[before] != geometry.positions[before - 1])
                    geometry.triangles.emplace_back(here, before - 1, before);
            }
        }
        for (uvec3& corners : geometry.triangles)
            corners = runs_down ? uvec3(corners.x, corners.z, corners.y) : corners;
        return geometry;
    };
    return {name, make, static_cast<uint64_t>(2 * bands * segments)};
}

/// Gives all the pieces the attributes that one of them has.
Geometry joined(std::vector<Geometry> pieces) {
    const bool has_normals = std::ranges::any_of(pieces, [](const Geometry& piece) { return !piece.normals.empty(); });
    const bool has_uvs = std::ranges::any_of(pieces, [](const Geometry& piece) { return !piece.uvs[0].empty(); });
    for (Geometry& piece : pieces) {
        piece.colors.clear();
        piece.tangents.clear();
        piece.normals.resize(has_normals ? piece.positions.size() : 0);
        piece.uvs[0].resize(has_uvs ? piece.positions.size() : 0);
    }
    return pieces.empty() ? Geometry() : concatenated(std::move(pieces));
}

}  // namespace

Shape Shape::then(const std::string& name, std::function<void(Geometry&)> step) && {
    return {key.empty() ? "" : key + "\n" + name,
            [first = std::move(make), next = std::move(step)] {
                Geometry geometry = first();
                next(geometry);
                return geometry;
            },
            triangles};
}

Shape unit_sphere() {
    return revolved("sphere", segments / 2, true, [](double v) {
        const vec2 point = circle_point(90 - 180 * v);
        return vec4(point, point);
    });
}

Shape unit_disc() {
    return revolved("disc", 1, true, [](double v) { return vec4(v, 0, 0, 1); });
}

Shape unit_cylinder() {
    return revolved("cylinder", 1, false, [](double v) { return vec4(1, v, 1, 0); });
}

Shape unit_square() {
    const auto make = [] {
        return Geometry{.triangles = {{0, 1, 2}, {0, 2, 3}},
                        .positions = {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}},
                        .uvs = {{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}}}};
    };
    return {"square", make, 2};
}

Shape unit_cube() {
    return {"cube", [] { return make_box(vec3(2), 0, 1); }, 12};
}

Shape mesh_file(const Source& scene_file, const Parameter& file, Scene& scene) {
    std::filesystem::path path;
    file.place.in_errors([&] { path = find_referenced(scene_file, file.text()); });
    scene.files.push_back(path);
    const auto make = [path, finder = scene_file.finder] {
        // A finder serves only one thread.
        const Source source{path, read_unpacked(path), std::make_shared<FileFinder>(finder->with_same_confinement())};
        Scene model;
        with_file_in_errors(path, [&] {
            model = extension_of(path) == ".obj" ? read_obj(source, {}) : read_ply(source, {});
            repair(model);
        });
        Geometry geometry = joined(std::move(model.geometries));
        if (model.world_offset != glm::dvec3(0)) {
            for (vec3& position : geometry.positions) position += model.world_offset;
        }
        return geometry;
    };
    return {"file " + path.string(), make};
}

void turn_inside_out(Geometry& geometry) {
    for (uvec3& corners : geometry.triangles) std::swap(corners.y, corners.z);
    for (vec3& normal : geometry.normals) normal = -normal;
}

void flip_vs(Geometry& geometry) {
    for (vec2& uv : geometry.uvs[0]) uv = flip_v(uv);
}

void wind_by_normals(Geometry& geometry) {
    if (geometry.normals.empty()) return;
    const std::vector<vec3>&at = geometry.positions, &normals = geometry.normals;
    for (uvec3& corners : geometry.triangles) {
        const vec3 face = glm::cross(at[corners.y] - at[corners.x], at[corners.z] - at[corners.x]);
        if (glm::dot(face, normals[corners.x] + normals[corners.y] + normals[corners.z]) < 0)
            std::swap(corners.y, corners.z);
    }
}

void add_vertex_normals(Geometry& geometry) {
    geometry.normals.assign(geometry.positions.size(), vec3(0));
    for (const uvec3 corners : geometry.triangles) {
        for (int i = 0; i < 3; ++i) {
            const vec3 own = geometry.positions[corners[i]];
            const vec3 a = unit_or_zero(geometry.positions[corners[(i + 1) % 3]] - own),
                       b = unit_or_zero(geometry.positions[corners[(i + 2) % 3]] - own);
            geometry.normals[corners[i]] += angle_between(a, b) * unit_or_zero(glm::cross(a, b));
        }
    }
}

void bake_transform(Geometry& geometry, const mat4& transform) {
    if (transform == mat4(1)) return;
    const glm::dmat3 to_normals = cofactors(mat3(transform));
    for (vec3& position : geometry.positions) position = transform_point(transform, position);
    for (vec3& normal : geometry.normals) normal = unit_or_zero(to_normals * glm::dvec3(normal));
    if (glm::determinant(mat3(transform)) < 0) turn_inside_out(geometry);
}

}  // namespace rayscope::import::translation
