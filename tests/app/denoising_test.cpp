// `--denoise` with the ways of splitting a render.

#include "core/files.hpp"
#include "image/io.hpp"
#include "pictures_fixture.hpp"

namespace rayscope::test {
namespace {

class Denoised : public Pictures {
protected:
    /// The network's half floats magnify the rounding of the sums.
    static constexpr float tolerance = 0.01f;

    double mean_red(const std::string& file) const {
        const FloatImage image = read_float_image(folder / file);
        double sum = 0;
        for (const vec4& pixel : image.pixels) sum += pixel.r;
        return sum / static_cast<double>(image.pixels.size());
    }
};

TEST_F(Denoised, MergedPartsEqualTheWhole) {
    json_of("render corner.toml --spp 8 --denoise -o whole.exr");
    json_of("render corner.toml --spp 3 --denoise --first-sample 0 -o a.exr");
    json_of("render corner.toml --spp 2 --denoise --first-sample 3 -o b.exr");
    json_of("render corner.toml --spp 3 --denoise --first-sample 5 -o c.exr");
    json_of("merge a.exr b.exr -o ab.exr");
    json_of("merge c.exr ab.exr --denoise -o merged.exr");
    EXPECT_LT(difference("whole.exr", "merged.exr"), tolerance);

    json_of("render corner.toml --spp 8 -o plain.exr");
    EXPECT_GT(difference("whole.exr", "plain.exr"), 10 * tolerance);
    json_of("render corner.toml --spp 3 --first-sample 5 -o bare.exr");
    json_of("merge ab.exr bare.exr -o mixed.exr");
    // The parts for the denoiser have other random numbers.
    EXPECT_EQ(attribute("mixed.exr", "samples.picture"), "0-7");
    EXPECT_NEAR(mean_red("mixed.exr") / mean_red("plain.exr"), 1, 0.01);
    expect_refusal("merge ab.exr bare.exr --denoise -o x.png", 1, "bare.exr: it was not rendered with --denoise");
    expect_refusal("merge whole.exr --denoise -o x.png", 1, "whole.exr: it is denoised already");
    expect_refusal("merge ab.exr c.exr --denoise -o c.exr", 2, "would replace its samples");
    expect_refusal("merge ab.exr bare.exr -o ab.exr", 2, "could no longer be denoised");
}

TEST_F(Denoised, ARegionEqualsThatPartOfTheWhole) {
    const std::string render = "render corner.toml --size 900x24 --fov 2 --look-at 0,-1,0.7 --denoise ";
    json_of(render + "--spp 2 -o whole.exr");
    json_of(render + "--spp 2 --region 431,5,40,9 -o region.exr");
    const FloatImage whole = read_float_image(folder / "whole.exr");
    const FloatImage region = read_exr_layers(folder / "region.exr").layers[""].image;
    ASSERT_EQ(ivec2(region.width, region.height), ivec2(40, 9));
    for (int i = 0; i < 40 * 9; ++i) ASSERT_EQ(region.pixels[i], whole.at(431 + i % 40, 5 + i / 40)) << i;

    json_of(render + "--spp 1 --region 431,5,40,9 --first-sample 0 -o a.exr");
    json_of(render + "--spp 1 --region 431,5,40,9 --first-sample 1 -o b.exr");
    json_of("merge a.exr -o a.exr");
    EXPECT_EQ(json_of("merge a.exr b.exr --denoise -o merged.exr")["size"], nlohmann::json({40, 9}));
    EXPECT_LT(difference("region.exr", "merged.exr"), tolerance);
}

TEST_F(Denoised, ACheckpointKeepsThePlainSamples) {
    json_of("render corner.toml --spp 8 --denoise -o whole.exr");
    json_of("render corner.toml --spp 3 --denoise --checkpoint work -o first.png");
    EXPECT_EQ(json_of("render corner.toml --spp 8 --denoise --checkpoint work -o resumed.exr")["resumed_samples"], 3);
    EXPECT_LT(difference("whole.exr", "resumed.exr"), tolerance);

    json_of("render corner.toml --spp 3 --checkpoint bare -o first.png");
    const std::string bare = read_file(folder / "bare");
    expect_refusal("render corner.toml --denoise --checkpoint bare -o x.png", 1, "begun without --denoise");
    expect_refusal("render corner.toml --checkpoint work -o x.png", 1, "begun with --denoise");
    EXPECT_TRUE(read_file(folder / "bare") == bare);
}

TEST_F(Denoised, ASequenceWithACheckpointKeepsItsHistoryAndResumes) {
    const std::string render = "render corner.toml --noise 0.2 --frames 4 --fps 30 --denoise ";
    const std::string saving = render + "-o 'b#.exr' --checkpoint work --checkpoint-interval 0";
    json_of(render + "-o 'a#.exr'");
    json_of(saving);
    EXPECT_EQ(difference("a3.exr", "b3.exr"), 0);
    remove(folder / "b1.exr");
    EXPECT_EQ(json_of(saving)["files"].size(), 2);
    EXPECT_TRUE(exists(folder / "b1.exr"));
    EXPECT_EQ(difference("a3.exr", "b3.exr"), 0);
}

TEST_F(Denoised, TheJsonNamesTheDenoiserAndUpscalingTracesAQuarter) {
    const std::string render = "render card.toml --size 64x48 --fov 5 --spp 4 -o a.png ";
    const nlohmann::json plain = json_of(render + "--upscale"), upscaled = json_of(render + "--denoise --upscale");
    EXPECT_TRUE(plain["denoiser"].is_null());
    EXPECT_EQ(upscaled["denoiser"], "network");
    EXPECT_EQ(upscaled["size"], plain["size"]);
    EXPECT_NEAR(upscaled["rays"].get<double>() / plain["rays"].get<double>(), 0.25, 0.02);
    EXPECT_EQ(json_of(render + "--denoise --denoiser filter")["denoiser"], "filter");
}

}  // namespace
}  // namespace rayscope::test
