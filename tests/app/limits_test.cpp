// `render --noise` and `render --time-limit`.

#include "image/io.hpp"
#include "pictures_fixture.hpp"

namespace rayscope::test {
namespace {

class Limits : public Pictures {
protected:
    FloatImage layer(const std::string& file, const std::string& name = "") const {
        return read_exr_layers(folder / file).layers.at(name).image;
    }
};

TEST_F(Limits, ANoiseLevelGivesEachTileTheSamplesThatItNeeds) {
    const nlohmann::json result = json_of("render corner.toml --noise 0.002 --aov picture,samples -o a.exr");
    json_of("render corner.toml --spp 16384 --seed 1 -o truth.exr");
    const FloatImage picture = layer("a.exr"), truth = layer("truth.exr"), counts = layer("a.exr", "samples");
    double squared_error = 0, samples = 0, most = 0;
    for (size_t i = 0; i < picture.pixels.size(); ++i) {
        const float right = mean_component(vec3(truth.pixels[i]));
        squared_error += std::pow((mean_component(vec3(picture.pixels[i])) - right) / (right + 0.1f), 2);
        samples += counts.pixels[i].x;
        most = std::max<double>(most, counts.pixels[i].x);
    }
    const auto pixels = static_cast<double>(picture.pixels.size());
    EXPECT_LT(std::sqrt(squared_error / pixels), 0.002);
    EXPECT_EQ(counts.at(0, 0).x, 128) << "the background gets the fewest samples that the level allows";
    EXPECT_EQ(picture.at(0, 0), vec4(1));
    EXPECT_GT(most, 256) << "the scene's own 64 samples are no limit";
    EXPECT_EQ(result["spp"], most);
    EXPECT_DOUBLE_EQ(result["mean_spp"], samples / pixels);
    EXPECT_EQ(result["noise"], 0.002);
    EXPECT_EQ(result["stopped_early"], false);
    EXPECT_EQ(result["dropped_samples"], 0);

    json_of("render corner.toml --noise 0.002 --aov samples -o counts.pfm");
    const FloatImage alone = read_float_image(folder / "counts.pfm");
    for (size_t i = 0; i < alone.pixels.size(); ++i) ASSERT_EQ(alone.pixels[i].x, counts.pixels[i].x) << i;
    EXPECT_EQ(json_of("render corner.toml --noise 0.002 --spp 100 -o a.png")["spp"], 100);
}

TEST_F(Limits, ATileThatHasFoundNoLightYetGoesOn) {
    // Without guiding, a pixel of this room needs dozens of samples to find the slit once.
    const std::string render =
        "render " + project_file("scenes/slit.toml").string() + " --size 48x36 --guiding off --spp 512 ";
    const Outcome outcome = run(render + "--noise 0.1 -o adaptive.exr");
    EXPECT_THAT(outcome.err, testing::HasSubstr("still above the noise level"));
    json_of(render + "-o even.exr");
    const auto black_pixels = [&](const std::string& file) {
        return std::ranges::count(layer(file).pixels, vec4(0, 0, 0, 1));
    };
    EXPECT_EQ(black_pixels("adaptive.exr"), black_pixels("even.exr"));
}

TEST_F(Limits, APixelHoldsTheFirstSamplesOfItsSequence) {
    json_of("render corner.toml --noise 0.005 --aov picture,albedo,samples -o a.exr");
    const FloatImage counts = layer("a.exr", "samples");
    const size_t noisiest = std::ranges::max_element(counts.pixels, {}, &vec4::x) - counts.pixels.begin();
    json_of(fmt::format("render corner.toml --spp {} --aov picture,albedo -o even.exr", counts.pixels[noisiest].x));
    for (const char* name : {"", "albedo"}) {
        EXPECT_EQ(layer("a.exr", name).pixels[noisiest], layer("even.exr", name).pixels[noisiest]) << name;
    }
}

TEST_F(Limits, ANoiseLevelGivesTheSamePixelsInARegionAfterAResumeAndWithEachStrategy) {
    const std::string render = "render corner.toml --noise 0.005 ";
    json_of(render + "-o whole.exr");
    json_of(render + "--region 11,6,14,7 -o region.exr");
    const FloatImage whole = layer("whole.exr"), region = layer("region.exr");
    ASSERT_EQ(region.pixels.size(), 14 * 7);
    for (int i = 0; i < 14 * 7; ++i) ASSERT_EQ(region.pixels[i], whole.at(11 + i % 14, 6 + i / 14)) << i;
    EXPECT_EQ(attribute("region.exr", "recipe.region"), "11,6,14,7");

    // These stop before the first check, at a check, between two checks, and at the end.
    for (const char* limit : {"--spp 10", "--spp 64", "--spp 70", "", ""}) {
        json_of(render + limit + " --checkpoint work -o resumed.exr");
    }
    EXPECT_LT(difference("whole.exr", "resumed.exr"), rounding);

    for (const char* strategy : {"pipeline=wavefront", "pipeline=megakernel", "workgroup=128", "region=mask"}) {
        json_of(render + "--set " + strategy + " -o other.exr");
        EXPECT_GE(agreeing_share(whole, layer("other.exr")), 0.9) << strategy;
    }
}

TEST_F(Limits, ALowerNoiseLevelRefinesACheckpoint) {
    const double coarse = json_of("render corner.toml --noise 0.04 --checkpoint work -o a.exr")["mean_spp"];
    const double refined = json_of("render corner.toml --noise 0.003 --checkpoint work -o a.exr")["mean_spp"];
    const double direct = json_of("render corner.toml --noise 0.003 -o b.exr")["mean_spp"];
    EXPECT_GT(refined, 4 * coarse);
    EXPECT_NEAR(refined, direct, 0.3 * direct);
}

TEST_F(Limits, ACheckpointMayGainOrLoseItsNoiseLevel) {
    json_of("render corner.toml --spp 512 --checkpoint work -o a.exr");
    EXPECT_GT(json_of("render corner.toml --noise 0.0003 --checkpoint work -o a.exr")["spp"], 2048);
    const Outcome plain = run("render corner.toml --spp 65536 --time-limit 0.001 --checkpoint work -o a.exr");
    EXPECT_EQ(plain.status, 0);
    EXPECT_THAT(plain.err, testing::HasSubstr("some pixels lack samples"));

    const std::string sequence = "render corner.toml --frames 2 --checkpoint frames -o a.png --noise ";
    json_of(sequence + "0.1");
    expect_refusal(sequence + "0.01", 1, "noise 0.1, not 0.01");
}

TEST_F(Limits, ADenoisedPictureStopsAsAWhole) {
    // Nothing moves between the last two frames.
    const nlohmann::json result = json_of("render corner.toml --noise 0.02 --denoise --frames 3 --fps 1 -o a.png");
    ASSERT_EQ(result["files"].size(), 3);
    for (const nlohmann::json& file : result["files"]) {
        EXPECT_EQ(file["mean_spp"], file["spp"]);
        EXPECT_GE(file["spp"], 16);
        EXPECT_LT(file["spp"], 1024);
    }
}

TEST_F(Limits, ATimeLimitEndsEachPictureAsFinished) {
    const nlohmann::json result = json_of("render corner.toml --time-limit 0.05 --frames 2 -o 'a#.exr'");
    EXPECT_EQ(result["stopped_early"], false);
    EXPECT_EQ(result["time_limit"], 0.05);
    ASSERT_EQ(result["files"].size(), 2);
    const int samples = result["files"][0]["spp"];
    EXPECT_LT(samples, 1 << 24);
    json_of(fmt::format("render corner.toml --spp {} --time 0 -o even.exr", samples));
    EXPECT_LT(difference("even.exr", "a0.exr"), rounding);
    EXPECT_EQ(json_of("render corner.toml --time-limit 1000 --spp 5 -o a.png")["spp"], 5);
}

TEST_F(Limits, RefusesWhatCannotWork) {
    expect_refusal("render corner.toml --noise 0.1 --first-sample 4 -o a.exr", 2, "--first-sample");
    expect_refusal("render corner.toml --noise 0.1 --device all -o a.exr", 2, "several devices");
    expect_refusal("render corner.toml --noise 0 -o a.exr", 2, "--noise");
    expect_refusal("render corner.toml --time-limit -1 -o a.exr", 2, "--time-limit");
    expect_refusal("render corner.toml --guiding maybe -o a.exr", 2, "on or off");
}

TEST_F(Limits, GuidedAndUnguidedPartsMerge) {
    json_of("render corner.toml --first-sample 0 --spp 4 --guiding off -o a.exr");
    json_of("render corner.toml --first-sample 4 --spp 4 --guiding on -o b.exr");
    EXPECT_EQ(json_of("merge a.exr b.exr --spp 8 -o c.exr")["spp"], 8);
}

}  // namespace
}  // namespace rayscope::test
