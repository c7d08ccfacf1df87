// Meshes that are large enough to be read in several pieces.

#include <fmt/core.h>

#include "core/cancellation.hpp"
#include "fixture.hpp"

namespace rayscope::test {
namespace {

constexpr int strip_triangles = 70'000;

/// Triangle i has the corners 2i, 2i + 2 and 2i + 1 of a strip along X.
vec3 strip_vertex(int i) {
    const int column = i / 2;
    return {column, i % 2, 0};
}

class LargeMeshes : public Loading {
protected:
    static void expect_strip(const Scene& scene) {
        ASSERT_EQ(triangle_count(scene), strip_triangles);
        int i = 0;
        for (const Geometry& geometry : scene.geometries) {
            EXPECT_EQ(geometry.positions.size() / 8, geometry.triangles.size() / 4) << "the corners are shared";
            for (const uvec3& corners : geometry.triangles) {
                ASSERT_EQ(geometry.positions[corners.x], strip_vertex(2 * i));
                ASSERT_EQ(geometry.positions[corners.y], strip_vertex(2 * i + 2));
                ASSERT_EQ(geometry.positions[corners.z], strip_vertex(2 * i + 1));
                ++i;
            }
        }
    }

    /// Each triangle takes four lines, of which the last two are one statement.
    static std::string obj_text() {
        std::string text = "\xEF\xBB\xBFv 0 0 0\r\n";
        for (int i = 0; i < strip_triangles; ++i) {
            text += fmt::format("v {} 1 0\r\nv {} 0 0\r\nf {} \\\r\n -1 -2\r\n", i, i + 1, 2 * i + 1);
        }
        return text;
    }

    static std::string ply_header(std::string_view format, int faces) {
        return fmt::format(
            "ply\nformat {} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
            "element face {}\nproperty list uchar int vertex_indices\nend_header\n",
            format, 2 * strip_triangles + 1, faces);
    }
};

TEST_F(LargeMeshes, ObjKeepsItsIndicesMaterialsAndColoursAcrossPieces) {
    expect_strip(load("a.obj", obj_text()));

    folder.write("a.mtl", "newmtl first\nnewmtl second\n");
    const std::string text = replaced(obj_text(), "v 50000 1 0\r\n", "usemtl second\nv 50000 1 0 1 0 0\n");
    const Scene scene = load("a.obj", replaced(text, "v 0 1 0\r\n", "mtllib a.mtl\nusemtl first\nv 0 1 0\n"));
    expect_strip(scene);
    EXPECT_EQ(scene.materials.at(1).name, "second");
    EXPECT_EQ(scene.geometries[0].triangles.size(), 50'000);
    const std::vector<vec4> colors = at_corners(scene.geometries[1], scene.geometries[1].colors);
    EXPECT_THAT(std::vector(colors.begin(), colors.begin() + 3), ElementsAre(vec4(1), vec4(1), vec4(1, 0, 0, 1)));
}

TEST_F(LargeMeshes, ObjNamesTheLineOfItsFirstError) {
    const std::string text = replaced(obj_text(), "v 69000 1 0", std::string("v \0", 3));
    expect_refusal("a.obj", text, ":276002: a zero byte");
    expect_refusal("a.obj", replaced(text, "v 40000 1 0", "v 40000 x 0"), ":160002: \"x\" is not a number");
}

TEST_F(LargeMeshes, PlyWithListsOfChangingLengths) {
    std::string text = ply_header("ascii", strip_triangles + 70),
                binary = ply_header("binary_little_endian", strip_triangles + 70);
    for (int i = 0; i <= 2 * strip_triangles; ++i) {
        text += fmt::format("{} {} 0\n", i / 2, i % 2);
        binary += bytes_of(std::vector{strip_vertex(i)});
    }
    for (int i = 0; i < strip_triangles; ++i) {
        text += fmt::format("3 {} {} {}\n{}", 2 * i, 2 * i + 2, 2 * i + 1, i % 1000 == 0 ? "1 0\n" : "");
        binary += '\3' + bytes_of(std::vector{2 * i, 2 * i + 2, 2 * i + 1});
        if (i % 1000 == 0) binary += '\1' + bytes_of(std::vector{0});
    }
    for (const std::string& bytes : {text, binary}) {
        const Scene scene = load("a.ply", bytes);
        expect_strip(scene);
        EXPECT_THAT(scene.warnings, ElementsAre(HasSubstr("left out: 70")));
    }
    const std::string two_errors = replaced(replaced(text, "3 80000 ", "3 -1 "), "3 139000 ", "3 -2 ");
    expect_refusal("a.ply", two_errors, "face 40040: vertex index -1");
}

TEST_F(LargeMeshes, BinaryStl) {
    std::string bytes = std::string(80, ' ') + bytes_of(std::vector{strip_triangles});
    for (int i = 0; i < strip_triangles; ++i) {
        bytes += bytes_of(std::vector{vec3(0), strip_vertex(2 * i), strip_vertex(2 * i + 2), strip_vertex(2 * i + 1)});
        bytes += std::string(2, '\0');
    }
    expect_strip(load("a.stl", bytes));
}

TEST_F(LargeMeshes, ACancelledLoadStops) {
    const std::atomic<bool> is_cancelled = true;
    const CancellationScope scope(&is_cancelled);
    EXPECT_THROW(load("a.obj", obj_text()), Cancelled);
}

}  // namespace
}  // namespace rayscope::test
