// `render` with many views, many models, several outputs and the exact layers.

#include <csignal>

#include "core/files.hpp"
#include "image/io.hpp"
#include "pictures_fixture.hpp"

namespace rayscope::test {
namespace {

using testing::HasSubstr;

class Views : public Pictures {
protected:
    FloatImage layer(const std::string& file, const std::string& name) const {
        return read_exr_layers(folder / file).layers.at(name).image;
    }

    nlohmann::json json_in(const std::string& file) const { return nlohmann::json::parse(read_file(folder / file)); }

    bool are_equal(const std::string& a, const std::string& b) const {
        return read_file(folder / a) == read_file(folder / b);
    }
};

/// Where a camera of a transforms.json sees the pixel's centre, at the depth z.
glm::dvec3 point_in(const nlohmann::json& file, int view, ivec2 pixel, double z) {
    const double focal_length = 0.5 * file["w"].get<double>() / std::tan(file["camera_angle_x"].get<double>() / 2);
    const glm::dvec4 local(z * (pixel.x + 0.5 - file["w"].get<double>() / 2) / focal_length,
                           z * (file["h"].get<double>() / 2 - pixel.y - 0.5) / focal_length, -z, 1);
    glm::dvec3 point(0);
    for (int i = 0; i < 12; ++i)
        point[i / 4] += file["frames"][view]["transform_matrix"][i / 4][i % 4].get<double>() * local[i % 4];
    return point;
}

TEST_F(Views, EachCameraGivesTheFilesThatItGivesAlone) {
    const std::string options = " --spp 4 --denoise --transparent --exposure auto --aov picture,normal,z,instance ";
    const nlohmann::json result = json_of("render card.toml --camera all -o 'new/#.png' -o 'new/too/#.exr'" + options);
    EXPECT_EQ(result["files"].size(), 4);
    EXPECT_EQ(result["guiding"], false);
    for (const int camera : {0, 1}) {
        json_of(fmt::format("render card.toml --camera {} --guiding off -o a.png -o a.exr", camera) + options);
        EXPECT_TRUE(are_equal("a.png", fmt::format("new/{}.png", camera)));
        EXPECT_TRUE(are_equal("a.exr", fmt::format("new/too/{}.exr", camera)));
    }
}

TEST_F(Views, DepthAndTheWrittenCamerasLeadBackToTheSurfaces) {
    json_of(
        "render corner.toml --views sphere:5 --aov z,position,instance -o 'set/#.exr' --write-views "
        "set/transforms.json");
    const nlohmann::json file = json_in("set/transforms.json");
    ASSERT_EQ(file["frames"].size(), 5);
    int hits = 0;
    for (int view = 0; view < 5; ++view) {
        const std::string name = "set/" + file["frames"][view]["file_path"].get<std::string>();
        const FloatImage z = layer(name, "z"), position = layer(name, "position"), ids = layer(name, "instance");
        for (int i = 0; i < 32 * 16; ++i) {
            if (ids.pixels[i].x == 0) continue;
            const glm::dvec3 point = point_in(file, view, {i % 32, i / 32}, z.pixels[i].x);
            // The card is in the plane z = 0, and the floor in y = -1.
            EXPECT_NEAR(ids.pixels[i].x == 1 ? point.z : point.y + 1, 0, 1e-5);
            EXPECT_LT(glm::distance(point, glm::dvec3(position.pixels[i])), 1e-5);
            ++hits;
        }
    }
    EXPECT_GT(hits, 200);
}

TEST_F(Views, AnOrbitShowsTheWholeModelFromEachSide) {
    json_of("render slide.gltf --views orbit:4 --size 24x24 --aov z,instance -o '#.exr' --write-views cameras.json");
    const nlohmann::json file = json_in("cameras.json");
    const glm::dvec3 center(0.5, 0.5, 0), first = point_in(file, 0, {0, 0}, 0) - center;
    EXPECT_LT(glm::distance(point_in(file, 1, {0, 0}, 0) - center, glm::dvec3(first.z, first.y, -first.x)), 1e-5);
    const FloatImage ids = layer("0.exr", "instance");
    EXPECT_EQ(ids.at(10, 14).x, 1);
    for (int i = 0; i < 24; ++i) EXPECT_EQ(ids.at(i, 0).x + ids.at(i, 23).x + ids.at(0, i).x + ids.at(23, i).x, 0);
}

TEST_F(Views, WrittenViewsGiveTheSamePicturesAgain) {
    const std::string render = "render corner.toml --aov z,position ";
    json_of(render + "--views orbit:3 --size 20x10 -o 'a#.exr' --write-views a.json");
    EXPECT_EQ(json_of(render + "--views a.json -o 'b#.exr'")["size"], nlohmann::json({20, 10}));
    EXPECT_LT(difference("a2.exr", "b2.exr"), 1e-3);
    // With a checkpoint, the views are rendered one by one.
    json_of(render + "--views a.json -o 'c#.exr' --checkpoint work --set kernels=general");
    EXPECT_LT(difference("b2.exr", "c2.exr"), 1e-3);
}

TEST_F(Views, AFileCanGiveIntrinsicsAndABadOneIsNamed) {
    const std::string pose = R"("transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 2]])";
    folder.write("a.json",
                 R"({"w": 8, "h": 4, "fl_x": 20, "fl_y": 10, "cx": 1.5, "cy": 0.5, "frames": [{)" + pose + "}]}");
    json_of("render card.toml --views a.json --aov position -o '#.exr'");
    EXPECT_LT(glm::distance(vec3(layer("0.exr", "").at(4, 2)), vec3(0.3, -0.4, 0)), 1e-6);

    for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, const char*>>{
             {"{", "not valid JSON"},
             {"[]", "a list called frames"},
             {R"({"frames": [{)" + pose + "}]}", "frames[0]: neither it nor the file has camera_angle_x"},
             {R"({"camera_angle_x": 40, "frames": [{)" + pose + "}]}",
              "camera_angle_x must be a number from 0 to 3.14"},
             {R"({"camera_angle_x": 1, "frames": [{)" + pose + R"(}, {"transform_matrix": [1]}]})",
              "frames[1]: transform_matrix"}}) {
        folder.write("bad.json", text);
        expect_refusal("render card.toml --views bad.json -o 'x#.png'", 1, cause);
    }
    expect_refusal("render card.toml --views orbit:0 -o x.png", 2, "--views");
    expect_refusal("render corner.toml --views orbit:2 --frames 2 -o x.png", 2, "--frames");
    expect_refusal("render card.toml --views a.json --write-views a.json -o x.png", 2, "would replace");
}

TEST_F(Views, IdsAreWrittenWith16BitsAndNamedInTheJson) {
    const nlohmann::json result = json_of("render corner.toml --aov picture,instance,material -o '{layer}.png'");
    EXPECT_EQ(result["instances"].size(), 2);
    EXPECT_EQ(result["materials"], nlohmann::json({"orange"}));
    const auto ids = std::get<WordImage>(read_texture_image(folder / "instance.png").pixels());
    EXPECT_THAT((std::array{ids.at(0, 0).r, ids.at(16, 8).r, ids.at(16, 14).r}), testing::ElementsAre(0, 1, 2));
    EXPECT_EQ(read_byte_image(folder / "picture.png").width, 32);
}

TEST_F(Views, ExactLayersSurviveRegionsPartsAndNoiseLevels) {
    const std::string render = "render corner.toml --set kernels=specialised --aov picture,z,instance ";
    json_of(render + "--spp 1 -o whole.exr");
    json_of(render + "--spp 3 --first-sample 0 -o a.exr");
    json_of(render + "--spp 2 --first-sample 3 -o b.exr");
    json_of("merge a.exr b.exr -o merged.exr");
    json_of(render + "--noise 0.2 -o noise.exr");
    json_of(render + "--spp 1 --region 13,9,5,6 -o region.exr");
    for (const char* name : {"z", "instance"}) {
        const FloatImage whole = layer("whole.exr", name);
        EXPECT_TRUE(layer("merged.exr", name).pixels == whole.pixels);
        EXPECT_TRUE(layer("noise.exr", name).pixels == whole.pixels);
        EXPECT_EQ(layer("region.exr", name).at(3, 5), whole.at(16, 14));
    }
}

TEST_F(Views, FlowWarpsAFramesPositionOntoTheNextWhereverTheRunStarts) {
    // The view is 4 units high, so the card moves by 8 pixels in each frame.
    folder.write("slide.toml", R"(version = 1
        object.model = "slide.gltf"
        camera = { position = [1, 0, 5], target = [1, 0, 0], orthographic_height = 4 })");
    const std::string render = "render slide.toml --size 64x64 --fps 4 --aov position,flow ";
    json_of(render + "--frames 3 -o 'a#.exr'");
    json_of(render + "--frames 1-1 -o 'b#.exr'");
    EXPECT_LT(difference("a1.exr", "b1.exr"), rounding);
    EXPECT_LT(glm::distance(vec2(layer("a1.exr", "flow").at(26, 28)), vec2(8, 0)), 1e-4);
    const vec3 before = layer("a1.exr", "position").at(26, 28), after = layer("a2.exr", "position").at(34, 28);
    EXPECT_LT(glm::distance(after - before, vec3(0.5, 0, 0)), 1e-5);

    json_of("render corner.toml --frames 2 --fps 2 --aov position,flow -o 'c#.exr' --write-views c.json");
    json_of("render corner.toml --views c.json --aov position,flow -o 'd#.exr'");
    EXPECT_GT(glm::length(vec2(layer("c0.exr", "flow").at(16, 14))), 0.5);
    EXPECT_LT(difference("c0.exr", "d0.exr"), 1e-3);
}

TEST_F(Views, WithoutAnAnimationTimeChangesNothing) {
    const std::string render = "render slide.gltf --size 8x8 --aov position ";
    json_of(render + "-o still.exr");
    json_of(render + "--animation none --time 0.5 -o later.exr");
    EXPECT_EQ(difference("still.exr", "later.exr"), 0);
    json_of("render card.toml --animation none -o a.png");
}

TEST_F(Views, ABadModelIsSkippedAndASecondRunSkipsWhatIsFinished) {
    folder.write("bad.obj", "f 1 2 3");
    folder.write("{layer} #1.toml", read_file(folder / "card.toml"));
    folder.write("list.txt",
                 "\xEF\xBB\xBF"
                 "bad.obj\r\n\r\n{layer} #1.toml \r\n");
    const std::string render =
        "render card.toml --models list.txt --views orbit:2 --spp 1 -o 'out/{name}-#.png' --json report.json";
    EXPECT_THAT(run(render),
                testing::FieldsAre(1, HasSubstr("rendered 2 of 3 models; 1 failed"), HasSubstr("bad.obj")));
    EXPECT_EQ(json_in("report.json")["models"][1]["status"], "failed");
    EXPECT_TRUE(exists(folder / "out/{layer} #1-1.png"));

    remove(folder / "out/card-1.png");
    folder.write("bad.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    EXPECT_THAT(run(render), testing::FieldsAre(0, HasSubstr("rendered 2 of 3 models; skipped 1"), ""));
    EXPECT_THAT(run(render, "OCL_ICD_VENDORS=none").out, HasSubstr("skipped 3"));
    EXPECT_THAT(run(render + " --overwrite --share 1/2").out, HasSubstr("rendered 1 of 1"));
    expect_refusal("render card.toml corner.toml -o a.png", 2, "would both be written to a.png");
}

TEST_F(Views, NoModelOfAListReplacesAnothersFiles) {
    const std::string triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1";
    folder.write("chair.obj", triangle);
    folder.write("table.obj", "mtllib table.mtl\nusemtl wood\n" + triangle);
    folder.write("table.mtl", "newmtl wood\nmap_Kd chair.png");
    json_of("render card.toml --spp 1 -o chair.png");
    const std::string texture = read_file(folder / "chair.png");
    EXPECT_THAT(run("render chair.obj table.obj --size 8x8 --spp 1 -o '{name}.png' --overwrite"),
                testing::FieldsAre(1, HasSubstr("1 of 2"), HasSubstr("a file of another model")));
    EXPECT_EQ(read_file(folder / "chair.png"), texture);
    expect_refusal("render chair.obj table.obj --views orbit:12 -o '{name}#.png'", 2, "between the model's name");
    expect_refusal("render card.toml --region 0,0,2,2 --write-views a.json -o a.png", 2, "whole pictures");
}

TEST_F(Views, AStoppedListLeavesNoUnfinishedPicture) {
    folder.write(
        "endless.toml",
        "version = 1\nrender = { size = [64, 64], samples = 16000000 }\nenvironment = { type = \"color\", color = 1 }");
    Process process = start("render card.toml endless.toml -o '{name}.png' --set kernels=general");
    ASSERT_TRUE(eventually([&] { return exists(folder / "card.png"); }));
    process.send(SIGINT);
    EXPECT_EQ(process.exit_status(), 128 + SIGINT);
    EXPECT_FALSE(exists(folder / "endless.png"));
}

}  // namespace
}  // namespace rayscope::test
