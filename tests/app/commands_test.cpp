#include "core/files.hpp"
#include "fixture.hpp"
#include "image/io.hpp"

namespace rayscope::test {
namespace {

using glm::u8vec4;
using nlohmann::json;
using testing::HasSubstr;

TEST_F(Program, WarnsOfASceneWithoutLight) {
    EXPECT_THAT(run("render card.toml --env 0,0,0 -o a.png").err, HasSubstr("nothing lights the scene"));
    EXPECT_EQ(run("render card.toml -o a.png").err, "");
}

TEST_F(Program, WarnsOfAModelWithoutASurface) {
    folder.write("a.gltf", R"({"asset": {"version": "2.0"}})");
    EXPECT_THAT(run("info a.gltf").err, HasSubstr("a.gltf: the model has no surface"));
}

TEST_F(Program, RendersEachFormat) {
    const json result = json_of("render card.toml -o a.png");
    EXPECT_EQ(result["schema"], 1);
    EXPECT_NE(result["device"]["name"], "");
    EXPECT_EQ(result["strategy"]["camera"], "constant");
    const ByteImage png = read_byte_image(folder / "a.png");
    EXPECT_EQ(png.at(8, 4), u8vec4(255, 128, 0, 255));
    EXPECT_EQ(png.at(3, 4), u8vec4(255));

    json_of("render card.toml -o a.jpg --size 64x64 --exposure -20");
    EXPECT_EQ(read_byte_image(folder / "a.jpg").at(63, 63), u8vec4(0, 0, 0, 255));
    for (const std::string name : {"a.exr", "a.pfm"}) {
        json_of("render card.toml --env 4,2,1 --exposure 3 -o " + name);
        EXPECT_NEAR(read_float_image(folder / name).at(8, 4).g, 2 * 0.216, 1e-5) << name;
    }
}

TEST_F(Program, OptionsOverrideTheScene) {
    const auto middle = [&](const std::string& options) {
        json_of("render card.toml -o a.exr " + options);
        const FloatImage image = read_float_image(folder / "a.exr");
        return image.at(image.width / 2, image.height / 2);
    };
    EXPECT_EQ(middle("--bounces 0"), vec4(0, 0, 0, 1));
    EXPECT_EQ(middle("--camera away --env-intensity 3"), vec4(3, 3, 3, 1));
    EXPECT_EQ(middle("--camera 1 --transparent"), vec4(0));
    EXPECT_EQ(middle("--look-from -5,0,1 --look-at -5,0,0 --up 1,0,0"), vec4(1));
    EXPECT_NEAR(middle("--aov depth --look-from 0,0,7 --fov 0.1").r, 7, 1e-4);
}

TEST_F(Program, ARegionKeepsItsPlaceInTheWholePicture) {
    json_of("render card.toml -o whole.exr");
    EXPECT_EQ(read_exr_layers(folder / "whole.exr").crop, std::nullopt);
    json_of("render card.toml -o a.exr --region 3,1,6,4");
    json_of("merge a.exr -o merged.exr");
    const FloatImage whole = read_float_image(folder / "whole.exr");
    for (const char* name : {"a.exr", "merged.exr"}) {
        EXPECT_EQ(read_exr_layers(folder / name).crop, (Crop{{3, 1}, {16, 8}}));
        const FloatImage image = read_float_image(folder / name);
        EXPECT_EQ(image.at(2, 1), vec4(0));
        EXPECT_EQ(image.at(3, 1), whole.at(3, 1));
        EXPECT_EQ(image.at(8, 4), whole.at(8, 4));
    }
}

TEST_F(Program, WritesLayersIntoOneExr) {
    json_of("render card.toml -o a.exr --aov picture,albedo --aov normal,depth");
    EXPECT_THAT(read_file(folder / "a.exr"),
                testing::AllOf(HasSubstr("albedo.G"), HasSubstr("normal.X"), HasSubstr("depth.Z")));
    EXPECT_EQ(read_float_image(folder / "a.exr").at(0, 0), vec4(1));
}

TEST_F(Program, WithoutADisplayRendersTheDefaultSceneAndSaysSo) {
    folder.write("rayscope.png", "mine");
    const Outcome outcome = run("--size 32x18 --spp 1");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("no display, so the scene is rendered to rayscope-2.png"));
    EXPECT_EQ(read_byte_image(folder / "rayscope-2.png").width, 32);
    EXPECT_EQ(read_file(folder / "rayscope.png"), "mine");
}

TEST_F(Program, BenchesAThousandFramesWithoutCreatingAnything) {
    const json result = json_of("bench card.toml --frames 1000 --spp 3 --set pipeline=wavefront --set camera=local");
    EXPECT_EQ(result["created_while_rendering"], 0);
    EXPECT_EQ(result["strategy"]["camera"], "local");
    EXPECT_EQ(result["rays_per_frame"], 3 * (16 * 8 + 8 * 8));
    EXPECT_GT(result["frame_ms"]["median"], 0);
    std::vector<std::string> stages;
    for (const json& stage : result["stages"]) {
        stages.push_back(stage["name"]);
        EXPECT_GE(stage["median_ms"].get<double>(), 0);
    }
    EXPECT_THAT(stages, testing::IsSupersetOf({"camera upload", "camera rays", "shade", "secondary rays", "tone map"}));
    const auto writes =
        std::ranges::find_if(result["api"], [](const json& call) { return call["name"] == "clEnqueueWriteBuffer"; });
    EXPECT_EQ(writes->at("calls"), 1000);
}

/// As numpy.save writes it.
template <class Number = float>
std::string npy_of(std::string_view type, std::string_view shape, const std::vector<Number>& numbers) {
    const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}", type, shape);
    return std::string("\x93NUMPY\1\0v\0", 10) + fmt::format("{:<117}\n", header) +
           std::string(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number));
}

TEST_F(Program, TracesRaysInAFarFilesOwnCoordinates) {
    folder.write("far.obj", "v 5400000 0 0\nv 5400000.25 0 0\nv 5400000 1 0\nf 1 2 3\n");
    folder.write("rays.npy", npy_of<double>("<f8", "(1, 8)", {5'400'000.0625, 0.5, 2, 0, 0, 0, -1, 9}));
    EXPECT_EQ(json_of("trace far.obj --rays rays.npy --hits hits.npy")["hits"], 1);
    EXPECT_EQ(read_file(folder / "hits.npy"), npy_of("<f4", "(1, 4)", {2, 0.25f, 0.5f, 0}));
}

TEST_F(Program, TracesGivenRays) {
    folder.write("one.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    const std::vector<float> rays{0.25f, 0.5f, 2, 0, 0, 0, -1, 9, 0.25f, 0.5f, 2, 0, 0, 0, -1, 1};
    folder.write("rays.npy", npy_of("<f4", "(2, 8)", rays));
    for (const std::string kind : {"", " --coherent"}) {
        EXPECT_GT(json_of("trace one.obj --rays rays.npy --hits hits.npy" + kind)["mrays_per_s"], 0);
        EXPECT_EQ(read_file(folder / "hits.npy"), npy_of("<f4", "(2, 4)", {2, 0.25f, 0.5f, 0, -1, -1, -1, -1}));
    }
    const std::pair<std::string, const char*> bad[] = {{npy_of("<i8", "(1, 8)", rays), "float32 or float64"},
                                                       {npy_of("<f4", "(4, 4)", rays), "N x 8"},
                                                       {npy_of("<f4", "(3, 8)", rays), "cut off after 2 of its 3 rows"},
                                                       {"0,0,0,0,1,0,0,9", "not a NumPy"}};
    for (const auto& [bytes, cause] : bad) {
        folder.write("rays.npy", bytes);
        expect_refusal("trace one.obj --rays rays.npy --hits hits.npy", 1, cause);
    }
}

TEST_F(Program, DescribesASceneWithoutADevice) {
    folder.write("a \"b\" \xFF.obj", "mtllib lost\xFF.mtl\nv 0 0 0\nv 1.5 0 0\nv 0 2 -3\nf 1 2 3\n");
    const Outcome outcome = run("info a*.obj --json info.json", "OCL_ICD_VENDORS=/nonexistent");
    EXPECT_THAT(outcome.out, HasSubstr("triangles    1"));
    const json info = json::parse(read_file(folder / "info.json"));
    EXPECT_EQ(info["triangles"], 1);
    EXPECT_EQ(info["bounds"], json::parse(R"({"min": [0, 0, -3], "max": [1.5, 2, 0]})"));
    EXPECT_THAT(info["warnings"].at(0).get<std::string>(), HasSubstr("lost"));
}

TEST_F(Program, ListsDevices) {
    const std::string name = json_of("devices")["devices"].at(0)["name"];
    EXPECT_THAT(run("devices").out, HasSubstr("0: " + name));
}

TEST_F(Program, ExportsItsKernelsWithoutOverwritingEdits) {
    ASSERT_EQ(run("export-kernels mine").status, 0);
    EXPECT_EQ(read_file(folder / "mine/entry/film.cl"), read_file(project_file("kernels/entry/film.cl")));
    const Outcome rendered = run("render card.toml --kernels mine -o a.png");
    EXPECT_EQ(rendered.status, 0);
    EXPECT_EQ(rendered.err, "");
    folder.write("mine/entry/film.cl", "edited");
    expect_refusal("export-kernels mine", 1, "mine/entry/film.cl: it differs");
    EXPECT_EQ(read_file(folder / "mine/entry/film.cl"), "edited");
}

TEST_F(Program, RefusesBadUsageWithStatus2) {
    const std::pair<const char*, const char*> cases[] = {
        {"render card.toml", "--output"},
        {"render card.toml -o a.tiff", ".png"},
        {"render card.toml -o a.png --size 0x9", "--size"},
        {"render card.toml -o a.png --size 64", "WxH"},
        {"render card.toml -o a.png --spp 1.5", "whole number"},
        {"render card.toml -o a.png --fov nan", "--fov"},
        {"render card.toml -o a.png --region 10,0,7,1", "16x8"},
        {"render card.toml -o a.png --aov albedo,depth", ".exr"},
        {"render card.toml -o a.png --camera side", "\"front\""},
        {"render card.toml -o a.png --look-from 0,0,0", "--look-at"},
        {"bench card.toml --set camera=pointer", "constant, local"},
        {"bench card.toml --set present=copy", "viewer"},
        {"bench card.toml --set camera=value --set upload=blocking", "writes no buffer"},
        {"bench card.toml --sweep camera,colour", "colour"},
        {"bench card.toml --json - --csv -", "standard output"},
        {"ab card.toml --b lost", "neither AXIS=VALUE nor a folder"},
        {"ab card.toml --views side", "--views"},
        {"bench card.toml --device abacus", "abacus"},
        {"bench card.toml --frmes 3", "--frmes"},
    };
    for (const auto& [arguments, cause] : cases) expect_refusal(arguments, 2, cause);
    expect_refusal("rendr card.toml -o a.png", 2, "no command \"rendr\"");
}

TEST_F(Program, RefusesBadInputWithStatus1) {
    folder.write("cut.glb", std::string("glTF\2\0\0\0\0\1\0\0", 12));
    folder.write("bad.toml", "version = 1\nrender.bounces = -1");
    expect_refusal("render lost.glb -o a.png", 1, "lost.glb");
    expect_refusal("info cut.glb", 1, "cut.glb");
    expect_refusal("bench bad.toml", 1, "bad.toml:2");
    expect_refusal("render card.toml -o a.png --env lost.hdr", 1, "lost.hdr");
    expect_refusal("render card.toml -o card.toml/a.png --spp 16000000", 1, "card.toml/a.png");
}

TEST_F(Program, SaysWhenThereIsNoDeviceOrAKernelFails) {
    const Outcome no_device = run("render card.toml -o a.png", "OCL_ICD_VENDORS=/nonexistent");
    EXPECT_EQ(no_device.status, 1);
    EXPECT_THAT(no_device.err, HasSubstr("no OpenCL device"));

    folder.write("edited/film/tone_maps.h", "\n\nnonsense here;");
    const Outcome broken = run("render card.toml -o a.png --kernels edited");
    EXPECT_EQ(broken.status, 1);
    EXPECT_THAT(broken.err, HasSubstr("film/tone_maps.h:3"));
    EXPECT_FALSE(exists(folder / "a.png"));
}

}  // namespace
}  // namespace rayscope::test
