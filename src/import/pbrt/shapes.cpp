#include "import/pbrt/statements.hpp"
#include "scene/transforms.hpp"

namespace rayscope::import::pbrt {
namespace {

template <class Vector>
std::vector<Vector> vectors_of(const Parameter* parameter, std::optional<size_t> needed = std::nullopt) {
    if (!parameter) return {};
    constexpr size_t width = Vector::length();
    const auto numbers = parameter->exactly(width * needed.value_or(divide_up(parameter->numbers.size(), width)));
    std::vector<Vector> vectors(numbers.size() / width);
    for (size_t i = 0; i < numbers.size(); ++i) vectors[i / width][i % width] = static_cast<float>(numbers[i]);
    return vectors;
}

/// A mesh whose faces have three corners, or four in the order of a bilinear patch.
Shape inline_mesh(const Statement& statement, size_t corners) {
    const Parameters& given = statement.parameters;
    const auto mesh = std::make_shared<Geometry>(Geometry{.positions = vectors_of<vec3>(&statement.require("P"))});
    const size_t vertices = mesh->positions.size();
    mesh->normals = vectors_of<vec3>(given.find("N"), vertices);
    mesh->uvs[0] = vectors_of<vec2>(given.find("uv"), vertices);
    const std::array<double, 4> in_order{0, 1, 2, 3};
    const bool is_one_face = vertices == corners && !given.find("indices");
    const std::span<const double> indices =
        is_one_face ? std::span(in_order).first(corners) : std::span(statement.require("indices").numbers);
    if (indices.size() % corners != 0) statement.place.fail("the number of indices must be a multiple of {}", corners);
    for (const double index : indices) {
        if (index < 0 || index >= vertices)
            statement.place.fail("the index {} is out of range: the mesh has {} vertices", index, vertices);
    }
    for (size_t i = 0; i < indices.size(); i += corners) {
        mesh->triangles.emplace_back(indices[i], indices[i + 1], indices[i + 2]);
        if (corners == 4) mesh->triangles.emplace_back(indices[i + 1], indices[i + 3], indices[i + 2]);
    }
    if (is_one_face && mesh->uvs[0].empty()) {
        mesh->uvs[0] = corners == 3 ? std::vector<vec2>{{0, 0}, {1, 0}, {1, 1}}
                                    : std::vector<vec2>{{0, 0}, {1, 0}, {0, 1}, {1, 1}};
    }
    flip_vs(*mesh);
    given.ignore({"S", "faceIndices"});
    return {"", [mesh] { return std::move(*mesh); }, mesh->triangles.size()};
}

}  // namespace

std::optional<Shape> shape_of(const Statement& statement, Translation& translation, mat4& transform) {
    const Parameters& given = statement.parameters;
    const std::string& type = statement.texts[0];
    if (type == "plymesh")
        return mesh_file(translation.source, statement.require("filename"), translation.scene)
            .then("wound", wind_by_normals);
    if (type == "trianglemesh" || type == "bilinearmesh")
        return inline_mesh(statement, type == "trianglemesh" ? 3 : 4).then("", wind_by_normals);
    if (type == "loopsubdiv") {
        translation.approximate("shape", type, "its control mesh with smooth normals");
        given.ignore({"levels"});
        return inline_mesh(statement, 3).then("", add_vertex_normals);
    }
    // V runs up the image in pbrt, and from the sphere's bottom and the disc's rim, so theirs need no flip.
    const float radius = given.number("radius", 1);
    if (type == "sphere") {
        transform *= compose(vec3(0), mat3(1), vec3(radius));
        return unit_sphere();
    }
    if (type == "disk") {
        transform *= compose({0, 0, given.number("height", 0)}, mat3(1), vec3(radius));
        return unit_disc();
    }
    if (type != "cylinder") return std::nullopt;
    const auto [low, high] = std::minmax({given.number("zmin", -1), given.number("zmax", 1)});
    transform *= compose({0, 0, low}, mat3(1), {radius, radius, high - low});
    return unit_cylinder().then("V down", flip_vs);
}

}  // namespace rayscope::import::pbrt
