#include "core/files.hpp"
#include "image/io.hpp"
#include "pictures_fixture.hpp"

namespace rayscope::test {
namespace {

class Sequences : public Pictures {
protected:
    static constexpr const char* slide = "render slide.gltf --size 32x32 --spp 4 --env 1,1,1 --transparent ";

    std::vector<std::string> files_of(const std::string& arguments) const {
        const nlohmann::json result = json_of(arguments);
        std::vector<std::string> files;
        for (const auto& file : result["files"]) {
            files.push_back(file["output"]);
            EXPECT_TRUE(exists(folder / files.back()));
        }
        return files;
    }

    /// Of what is opaque, in pixels.
    vec2 centre_of(const std::string& file) const {
        const FloatImage image = read_float_image(folder / file);
        vec3 sum(0);
        for (int y = 0; y < image.height; ++y) {
            for (int x = 0; x < image.width; ++x) sum += image.at(x, y).a * vec3(x, y, 1);
        }
        return vec2(sum) / sum.z;
    }

    float squared_error(const std::string& file, const std::string& truth) const {
        const FloatImage a = read_float_image(folder / file), b = read_float_image(folder / truth);
        float sum = 0;
        for (size_t i = 0; i < a.pixels.size(); ++i)
            sum += glm::dot(a.pixels[i] - b.pixels[i], a.pixels[i] - b.pixels[i]);
        return sum;
    }
};

TEST_F(Sequences, FramesAreNumbered) {
    using testing::ElementsAre;
    const std::string render = "render corner.toml --spp 1 --fps 2 ";
    folder.write("#/keep", "");
    EXPECT_THAT(files_of(render + "--frames all -o '#/a.png'"),
                ElementsAre("#/a-0000.png", "#/a-0001.png", "#/a-0002.png"));
    EXPECT_THAT(files_of(render + "--frames 2 -o '###.jpg'"), ElementsAre("000.jpg", "001.jpg"));
    EXPECT_THAT(files_of(render + "--frames 9-10 -o 'a#b#c.pfm'"), ElementsAre("a#b9c.pfm", "a#b10c.pfm"));
    EXPECT_THAT(files_of(render + "--frames all --time 0.75 -o 'b#.png'"), ElementsAre("b0.png"));
    EXPECT_EQ(json_of("info corner.toml")["duration"], 1);
}

TEST_F(Sequences, ARefittedFrameIsTheMomentRenderedAlone) {
    json_of(slide + std::string("--frames all --fps 2 -o 'a#.exr'"));
    json_of(slide + std::string("--time 1 -o alone.exr"));
    EXPECT_LT(difference("alone.exr", "a2.exr"), rounding);
    EXPECT_GT(centre_of("a1.exr").x, centre_of("a0.exr").x + 3);
    EXPECT_GT(centre_of("a2.exr").x, centre_of("a1.exr").x + 3);
}

TEST_F(Sequences, AnAnimationIsChosenByName) {
    EXPECT_EQ(files_of(slide + std::string("--animation rise --frames all --fps 1 -o 'a#.exr'")).size(), 3);
    EXPECT_LT(centre_of("a2.exr").y, centre_of("a0.exr").y - 6);
}

TEST_F(Sequences, TheCameraFollowsItsPathUnlessItIsPlaced) {
    json_of("render corner.toml --frames 1-2 --fps 2 --aperture 0.1 -o 'a#.exr'");
    json_of("render corner.toml --look-from 1,0.5,4 --fov 45 --time 9 --aperture 0.1 -o placed.exr");
    EXPECT_LT(difference("placed.exr", "a1.exr"), rounding);
    EXPECT_GT(difference("placed.exr", "a2.exr"), 0.1);
}

TEST_F(Sequences, TheFilterHelpsAStillAndHelpsALaterFrameMore) {
    // The floor fills the picture, so that no edge adds to the error.
    const std::string render = "render corner.toml --size 64x64 --look-at 0,-1,0.7 --fov 3 --denoiser filter ";
    json_of(render + "--time 0.25 --spp 512 -o truth.exr");
    json_of(render + "--time 0.25 --spp 1 -o raw.exr");
    json_of(render + "--time 0.25 --spp 1 --denoise --aov picture,albedo -o still.exr");
    json_of(render + "--frames 9 --fps 32 --spp 1 --denoise -o 'a#.exr'");
    EXPECT_LT(squared_error("still.exr", "truth.exr"), squared_error("raw.exr", "truth.exr") / 4);
    EXPECT_LT(squared_error("a8.exr", "truth.exr"), squared_error("still.exr", "truth.exr"));
}

TEST_F(Sequences, WhatCannotWorkIsRefusedBeforeTheRender) {
    const std::pair<std::string, const char*> cases[] = {
        {"card.toml --frames 3", "no animation and no camera path"},
        {"corner.toml --frames 0", "--frames"},
        {"corner.toml --frames 5-2", "from 5"},
        {"corner.toml --frames -2", "FIRST-LAST"},
        {"corner.toml --fps 30", "needs --frames"},
        {"corner.toml --time -1", "--time"},
        {"corner.toml --animation rise", "only a glTF file"},
        {"slide.gltf --animation fall", "1 \"rise\""},
        {"slide.gltf --gltf-scene attic", "slide.gltf: there is no scene \"attic\""},
        {"corner.toml --denoise --denoiser filter --region 0,0,4,4", "a region can be denoised only"},
        {"corner.toml --denoise --aov depth", "only the picture"},
        {"corner.toml --denoise --denoiser filter --first-sample 4", "--first-sample"},
        {"corner.toml --denoise --upscale --checkpoint c", "--checkpoint"},
        {"corner.toml --denoise --denoiser filter --device all", "several devices"},
        {"corner.toml --denoise --denoiser filter --upscale", "only the network can upscale"},
        {"corner.toml --checkpoint ./a.png", "both the checkpoint and the output"},
        {"corner.toml --checkpoint ''", "a file's name"},
        {"corner.toml --checkpoint-interval 5", "needs --checkpoint"},
    };
    for (const auto& [arguments, cause] : cases) expect_refusal("render -o a.png " + arguments, 2, cause);
    folder.write("fall.toml", "version = 1\n[[object]]\nmodel = 'slide.gltf'\nanimation = 'fall'\n");
    expect_refusal("render fall.toml -o a.png", 1, "there is no animation \"fall\"");
    folder.write("a-0002.png/in the way", "");
    expect_refusal("render corner.toml -o a.png --frames 3", 1, "a-0002.png");
    EXPECT_FALSE(exists(folder / "a-0000.png"));
}

}  // namespace
}  // namespace rayscope::test
