#include <sys/resource.h>

#include "core/files.hpp"
#include "gltf_fixture.hpp"
#include "image/io.hpp"
#include "triangle_files.hpp"

namespace rayscope::test {
namespace {
using namespace std::string_literals;

std::string repeated(std::string_view text, size_t count) {
    std::string all;
    for (size_t i = 0; i < count; ++i) all += text;
    return all;
}

/// Returns the file with `bytes` written over the bytes at `offset`.
std::string patched(std::string file, size_t offset, std::string_view bytes) {
    return file.replace(offset, bytes.size(), bytes);
}

class Limits : public Gltf {
protected:
    struct Case {
        std::string name, bytes, cause;
    };

    /// Runs the cases in a new process with 2 GB of address space. Each case's message shows that its file was refused
    /// for the right reason, and not for lack of memory.
    void expect_refusals(const std::vector<Case>& cases, const std::function<void(const std::string&)>& read) {
        // A plain fork would inherit thread pools without their threads.
        GTEST_FLAG_SET(death_test_style, "threadsafe");
        // Each thread of the new process would reserve 64 MiB for an arena of its own, which on 16 cores fills the cap.
        setenv("MALLOC_ARENA_MAX", "1", 1);
        const auto run = [&] {
#ifndef __SANITIZE_ADDRESS__  // which reserves terabytes
            const rlimit cap{2'000'000'000, 2'000'000'000};
            setrlimit(RLIMIT_AS, &cap);
#endif
            int failures = 0;
            for (const auto& [name, bytes, cause] : cases) {
                testing::StringMatchResultListener outcome;
                const std::string file = folder.write(name, bytes);
                if (ExplainMatchResult(
                        fails_with(file, cause), [&] { read(file); }, &outcome))
                    continue;
                fmt::print(stderr, "{} should say \"{}\", and {}\n", name, cause, outcome.str());
                ++failures;
            }
            remove_all(folder.path());
            std::_Exit(failures);
        };
        EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
    }

    void expect_scene_refusals(const std::vector<Case>& cases) {
        expect_refusals(cases, [](const std::string& file) { load_scene(file); });
    }
};

TEST_F(Limits, SceneFiles) {
    const std::string start = "version = 1\n", grid = "grid = { count = [4096, 4096, 1], step = 1 }\n";
    nodes = R"({"mesh": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}})";
    folder.write("lamp.gltf", text(R"("extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}]}})"));
    std::string profile;
    for (int i = 0; i < 4096; ++i) profile += fmt::format("[1, {}, 1], ", i);
    std::string flat = "[[object]]\nshape = 'sphere'\ndetail = 512\nscale = [1, 0, 1]\ninstances = [";
    for (int i = 1; i < 2000; ++i) flat += fmt::format("{{ scale = {} }}, ", i);
    expect_scene_refusals({
        {"size.toml", start + "render.size = [32769, 1]", "from 1 to 32768"},
        {"grid.toml", start + "[[object]]\nshape = 'quad'\n" + replaced(grid, "1]", "2]"), "limit of 16777216"},
        {"grids.toml", start + repeated("[[object]]\nshape = 'quad'\n" + grid, 2), "33554432 instances are more"},
        {"lights.toml", start + "[[object]]\nmodel = 'lamp.gltf'\n" + grid, "16777216 lights are more"},
        {"spheres.toml", start + repeated("[[object]]\nshape = 'sphere'\ndetail = 4096\n", 17), "triangles are more"},
        {"lathe.toml", start + "[[object]]\nshape = 'lathe'\ndetail = 4096\nprofile = [" + profile + "]",
         "triangles are more"},
        {"flat.toml", start + flat + "]", "flattened triangles are more"},
        {"lists.toml", start + "a = " + repeated("[", 100000), "nested"},
        {"tables.toml", start + repeated("a = {", 100000), "nested"},
        {"keys.toml", start + "# \"\n" + repeated("'a,'.", 100000) + "a = 1", ":3: a key is nested deeper"},
        {"header.toml", start + "[" + repeated("a.", 100000) + "a]", "a key is nested deeper"},
        {"both.toml", start + repeated(repeated("a.", 15) + "a = {", 250) + repeated("}", 250), "a is not a key"},
    });
    const std::string dots(99, '.');
    EXPECT_EQ(
        load("a.toml", start + "#" + dots + "\n[camera]\nposition = [1, 2, 3]\nname = \"\"\"\\\"" + dots + "\"\"\"\"")
            .cameras.at(0)
            .name,
        '"' + dots + '"');
}

TEST_F(Limits, Gltf) {
    accessors.emplace_back(R"({"count": 16777216, "type": "VEC3", "componentType": 5126})");
    const std::string good = text(), crowd = R"({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing":
        {"attributes": {"SCALE": 1}}}})";
    const std::string targets = R"("POSITION": 1}, "targets": [{})" + repeated(R"(, {"POSITION": 1})", 16) + "]";
    expect_scene_refusals({
        {"count.gltf", replaced(good, R"("count": 3)", R"("count": 200000000)"), "needs 2400000000 bytes"},
        {"view.gltf", replaced(good, R"(0, "byteLength": 36)", R"(0, "byteLength": 4000000000)"), "has only 36"},
        {"unstored.gltf", replaced(replaced(good, "216", "217"), R"(N": 0)", R"(N": 1)"), "limit of 16777216"},
        {"crowds.gltf", replaced(good, nodes, crowd + "," + crowd), "33554432 instances are more"},
        {"targets.gltf", replaced(good, R"("POSITION": 0})", targets), "morphed vertices are more"},
        {"deep.gltf", replaced(good, "{", R"({"a": )" + repeated("[", 100000) + repeated("]", 100000) + ","),
         "nested deeper"},
        {"packed.gltf",
         replaced(good, R"(0, "byteLength": 36)", R"(0, "byteLength": 36, "extensions": {"EXT_meshopt_compression":
            {"buffer": 0, "byteLength": 36, "count": 2000000000, "byteStride": 12, "mode": "ATTRIBUTES"}})"),
         "promises more"},
        {"length.glb", "glTF\2\0\0\0\xff\xff\xff\xff\0\0\0\0JSON"s, "cut short"},
        {"chunk.glb", "glTF\2\0\0\0\x14\0\0\0\xff\xff\xff\xffJSON"s, "past the end"},
    });
}

TEST_F(Limits, OtherModels) {
    std::string star, corners = "f";
    for (int i = 1; i <= 20000; ++i) {
        const vec2 corner = vec2(std::cos(i * pi / 1e4f), std::sin(i * pi / 1e4f)) * (1.0f + i % 2);
        star += fmt::format("v {} {} 0\n", corner.x, corner.y);
        corners += fmt::format(" {}", i);
    }
    const std::string ply =
        "ply\nformat binary_little_endian 1.0\nelement vertex 1\nproperty char x\nproperty char y\n"
        "property char z\nelement face 1\nproperty list uint int vertex_indices\nend_header\nxyz\xff\xff\xff\xff";
    const std::string archive = read_file(project_file("tests/import/files/wedge.3mf"));
    const size_t last_entry = archive.rfind("PK\1\2"), unpacked_size = 24;
    expect_scene_refusals({
        {"star.obj", star + corners, "limit of 16384"},
        {"vertices.ply", replaced(ply, "vertex 1", "vertex 250000000"), "cannot hold 250000000"},
        {"list.ply", ply, "cut short"},
        {"facets.stl", std::string(80, '\0') + "\xff\xff\xff\x0f", "promises 268435455 triangles"},
        {"count.dae", replaced(collada, R"(count="9")", R"(count="300000000")"), "cannot read it"},
#ifndef __SANITIZE_ADDRESS__  // with no limit, assimp gets the memory that it asks for, and reads the file
        {"count.fbx", replaced(fbx, "*9", "*2000000001"), "no faces"},
#endif
        {"size.3mf", patched(archive, last_entry + unpacked_size, "\0\0\0\x7f"s), "more than the limit"},
    });
}

TEST_F(Limits, WhatCrashesAssimp) {
    const std::string node = R"(<node id="n">)";
    expect_scene_refusals({
        {"stride.dae", replaced(collada, R"(stride="3")", R"(stride="2000000000")"), "damaged"},
        {"deep.dae", replaced(collada, node, node + repeated("<node>", 200000) + repeated("</node>", 200000)),
         "damaged"},
        {"cycle.dae", replaced(collada, node, node + R"(<instance_node url="#n"/>)"), "damaged"},
        {"deep.fbx", fbx + repeated("a: {\n", 200000), "damaged"},
    });
}

TEST_F(Limits, Images) {
    const auto written = [&](const char* name, const auto& image) {
        write_image(folder / name, image);
        return read_file(folder / name);
    };
    const std::string png = written("a.png", ByteImage(1, 1)), jpeg = written("a.jpg", ByteImage(1, 1));
    const std::string exr = written("a.exr", FloatImage(1, 8192)), padding(100000, '\0');
    const size_t exr_last_column = exr.find("dataWindow") + sizeof("dataWindow\0box2i") + 12;
    expect_refusals(
        {
            {"wide.png", patched(png, 16, "\0\0\x80\1"s), "32769x1"},
            {"large.png", patched(png, 16, "\0\0\x40\0\0\0\x40\0"s), "cannot hold 16384x16384"},
            {"large.jpg", patched(jpeg, jpeg.find("\xff\xc0") + 5, "\x40\0\x40\0"s) + padding,
             "cannot hold 16384x16384"},
            {"large.bmp", "BM\0\0\0\0\0\0\0\0\x1a\0\0\0\x0c\0\0\0\0\x40\0\x40\1\0\x18\0"s + padding,
             "cannot hold 16384x16384"},
            {"large.tga", "\0\0\x0a\0\0\0\0\0\0\0\0\0\0\x40\0\x40\x18\0"s + padding, "cannot hold 16384x16384"},
            {"large.gif", "GIF89a\0\x40\0\x40\0\0\0;"s, "cannot hold 16384x16384"},
            {"large.psd", "8BPS\0\1\0\0\0\0\0\0\0\3\0\0\x40\0\0\0\x40\0\0\x08\0\3"s + padding,
             "cannot hold 16384x16384"},
            {"large.webp",
             patched(read_file(project_file("tests/image/files/two_pixels.webp")), 21, "\xfe\xbf\xff\x1f")
                 .substr(0, 32),
             "WebP"},
            {"large.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 9000 +X 9000\n" + padding, "cannot hold 9000x9000"},
            {"large.pfm", "PF\n30000 30000\n-1\n" + padding, "cut short"},
            {"large.exr", patched(exr, exr_last_column, "\xff\x7f\0\0"s), "cannot hold 32768x8192"},
            {"wide.exr", patched(exr, exr_last_column, "\0\x80\0\0"s), "32768"},
        },
        [](const std::string& file) {
            std::vector<std::string> warnings;
            load_environment(file, warnings);
        });
}

}  // namespace
}  // namespace rayscope::test
