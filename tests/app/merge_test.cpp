#include <CL/cl.h>

#include "core/files.hpp"
#include "image/io.hpp"
#include "pictures_fixture.hpp"

namespace rayscope::test {
namespace {

class Merge : public Pictures {
protected:
    void render_part(int first, int count, const std::string& options = "") const {
        json_of(fmt::format("render corner.toml --first-sample {0} --spp {1} -o {0}.exr {2}", first, count, options));
    }

    void write_changed(const std::string& from, const std::string& to,
                       const std::function<void(LayeredImage&)>& change) const {
        LayeredImage image = read_exr_layers(folder / from);
        change(image);
        write_exr_layers(folder / to, image);
    }
};

TEST_F(Merge, FourPartsMakeTheSingleRender) {
    for (const std::string options : {"", "--aov picture,albedo,normal,depth --region 3,2,17,13 --transparent"}) {
        for (const auto& [first, count] : {std::pair(0, 1), {1, 30}, {31, 13}, {44, 20}})
            render_part(first, count, options);
        json_of("render corner.toml -o whole.exr " + options);
        // Only tone mapping needs a device.
        EXPECT_EQ(json_of("merge 44.exr 0.exr 31.exr 1.exr -o a.exr --spp 64", "OCL_ICD_VENDORS=/nonexistent")["spp"],
                  64);
        EXPECT_LT(difference("whole.exr", "a.exr"), rounding);
        EXPECT_EQ(read_exr_layers(folder / "a.exr").attributes, read_exr_layers(folder / "whole.exr").attributes);
    }
}

TEST_F(Merge, AnOutputThatIsNotWrittenIsNamed) {
    render_part(0, 1);
    EXPECT_THAT(run("merge 0.exr -o a.pfm -o b.pfm"),
                testing::FieldsAre(0, testing::HasSubstr("wrote b.pfm"), testing::HasSubstr("and not a.pfm")));
    expect_refusal("merge 0.exr", 2, "--output is required");
}

TEST_F(Merge, APngIsExposedAsTheRenderWas) {
    const std::string looks = "--exposure auto --tonemap agx";
    render_part(0, 32, looks);
    render_part(32, 32, looks);
    for (const std::string change : {"", " --exposure -1 --tonemap aces"}) {
        json_of(fmt::format("render corner.toml -o whole.png {}{}", looks, change));
        json_of("merge 32.exr 0.exr -o a.png" + change);
        const ByteImage whole = read_byte_image(folder / "whole.png"), merged = read_byte_image(folder / "a.png");
        for (size_t i = 0; i < whole.pixels.size(); ++i) {
            ASSERT_LE(max_component(glm::abs(vec4(whole.pixels[i]) - vec4(merged.pixels.at(i)))), 1) << change;
        }
    }
}

TEST_F(Merge, GapsAreNamedAndCanBeFilledLater) {
    for (const int first : {16, 48, 0, 32}) render_part(first, 16);
    const Outcome outcome = run("merge 16.exr 48.exr -o some.exr --json -");
    EXPECT_THAT(outcome.err, testing::HasSubstr("warning: no part has the samples 0-15,32-47"));
    EXPECT_EQ(nlohmann::json::parse(outcome.out)["gaps"].dump(), "[[0,15],[32,47]]");
    expect_refusal("merge 0.exr 32.exr -o a.exr --spp 64", 1, "16-31,48-63");
    EXPECT_FALSE(exists(folder / "a.exr"));

    EXPECT_EQ(run("merge some.exr 0.exr 32.exr -o some.exr").err, "");
    json_of("render corner.toml -o whole.exr");
    EXPECT_LT(difference("whole.exr", "some.exr"), rounding);
}

TEST_F(Merge, DroppedSamplesHaveNoWeight) {
    render_part(0, 4);
    render_part(4, 4);
    write_changed("0.exr", "0.exr", [](LayeredImage& image) {
        image.layers[""].image.at(0, 0) = vec4(6);
        image.layers["tally.picture"].image.at(0, 0).y = 3;
    });
    json_of("merge 0.exr 4.exr -o a.exr");
    EXPECT_EQ(read_float_image(folder / "a.exr").at(0, 0), vec4((6 + 4 * 1) / 5.0f));
    EXPECT_EQ(read_exr_layers(folder / "a.exr").layers["tally.picture"].image.at(0, 0).y, 3);
}

TEST_F(Merge, ASceneIsKnownByItsContents) {
    const std::string options = " --size 8x8 --env 1,1,1 --spp 2 --first-sample ";
    for (const std::string name : {"slide.gltf", "slide.bin"}) folder.write("moved/" + name, read_file(folder / name));
    json_of("render slide.gltf -o 0.exr" + options + "0");
    json_of("render moved/slide.gltf -o 2.exr" + options + "2");
    json_of("merge 0.exr 2.exr -o a.exr");

    folder.write("moved/slide.bin", read_file(folder / "slide.bin").replace(99, 1, "?"));
    json_of("render moved/slide.gltf -o 2.exr" + options + "2");
    expect_refusal("merge 0.exr 2.exr -o a.exr", 1, "2.exr: does not match 0.exr: it was rendered with another scene");
}

TEST_F(Merge, AnEnvironmentIsKnownByItsContents) {
    for (const int first : {0, 1}) {
        write_image(folder / "sky.pfm", FloatImage(2, 1, vec4(1 + first)));
        render_part(first, 1, "--env sky.pfm");
    }
    expect_refusal("merge 0.exr 1.exr -o a.exr", 1, "rendered with env ");
}

TEST_F(Merge, TexturesThatWereScaledDownMakeAnotherPicture) {
    write_image(folder / "large.png", ByteImage(2048, 1024, {200, 100, 50, 255}));
    folder.write("large.mtl", "newmtl a\nmap_Kd large.png");
    folder.write("large.obj", "mtllib large.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1");
    const std::string render = "render large.obj --size 8x8 --env 1,1,1 --aov albedo --spp 1 ";
    const std::string small_device = with_layer + "LAYER_MEMORY=20";
    json_of(render + "--first-sample 0 -o 0.exr --checkpoint work");
    json_of(render + "--first-sample 1 -o 1.exr", small_device);
    expect_refusal("merge 0.exr 1.exr -o a.exr", 1, "textures scaled down to 1024 pixels for lack of memory");
    EXPECT_THAT(run(render + "-o a.exr --checkpoint work", small_device),
                testing::FieldsAre(1, "", testing::HasSubstr("textures of full size, not scaled down")));
}

TEST_F(Merge, WhatDoesNotBelongIsRefused) {
    render_part(0, 8);
    render_part(6, 4);
    render_part(10, 2, "--bounces 1");
    write_image(folder / "foreign.exr", FloatImage(32, 16));
    const auto with = [&](const std::string& file, const std::string& name, const std::string& text) {
        write_changed("0.exr", file, [&](LayeredImage& image) { image.attributes["rayscope." + name] = text; });
        return file;
    };
    write_changed("0.exr", "small.exr", [](LayeredImage& image) { image.layers = {{"", {"RGBA", FloatImage(2, 2)}}}; });
    write_changed("0.exr", "grey.exr", [](LayeredImage& image) { image.layers[""].channels = "Y"; });
    const std::pair<std::string, const char*> cases[] = {
        {"6.exr", "6.exr: overlaps 0.exr: both have the samples 6-7"},
        {"0.exr", "both have the samples 0-7"},
        {"10.exr", "bounces 1, not 8"},
        {"foreign.exr", "foreign.exr: rayscope did not write it"},
        {"lost.exr", "lost.exr: cannot read"},
        {with("new.exr", "version", "2"), "new.exr: its record has version 2"},
        {with("odd.exr", "samples.picture", "9-3"), "odd.exr: its record is damaged"},
        {"small.exr", "changed its size"},
        {"grey.exr", "lacks its channels"}};
    for (const auto& [file, cause] : cases) expect_refusal("merge 0.exr -o a.exr " + file, 1, cause);
    expect_refusal("merge -o a.exr", 2, "PARTS");
    expect_refusal("merge 0.exr -o a.gif", 2, ".png");
    EXPECT_FALSE(exists(folder / "a.exr"));
}

class TwoDevices : public Pictures {
protected:
    static constexpr const char* two = "POCL_DEVICES='basic pthread' ";

    void SetUp() override {
        const nlohmann::json devices = json_of("devices", two)["devices"];
        if (devices.size() != 2 || devices[0]["platform"] != devices[1]["platform"]) GTEST_SKIP() << "needs PoCL alone";
    }
};

TEST_F(TwoDevices, ShareEachFrameOfASequence) {
    const std::string render = "render slide.gltf --size 32x32 --spp 32 --env 1,1,1 --frames 3 --fps 2 ";
    json_of(render + "-o 'one#.exr'");
    const nlohmann::json shares = json_of(render + "-o 'all#.exr' --device all", two)["devices"];
    EXPECT_GT(shares[0]["samples"], 0);
    EXPECT_GT(shares[1]["samples"], 0);
    EXPECT_EQ(shares[0]["samples"].get<int>() + shares[1]["samples"].get<int>(), 3 * 32);
    EXPECT_LT(difference("one0.exr", "all0.exr"), rounding);
    EXPECT_LT(difference("one2.exr", "all2.exr"), rounding);
    expect_refusal("bench card.toml --device all", 2, "only `render`");
}

TEST_F(TwoDevices, ShareADenoisedPicture) {
    json_of("render corner.toml --denoise -o one.exr");
    EXPECT_GT(json_of("render corner.toml --denoise -o all.exr --device all", two)["devices"][1]["samples"], 0);
    EXPECT_LT(difference("one.exr", "all.exr"), 0.01);
}

TEST_F(TwoDevices, OneThatFailsLeavesItsShareToTheOther) {
    const std::string render = "render corner.toml --spp 1024 ";
    json_of(render + "-o one.exr");
    const Outcome outcome =
        run(render + "-o all.exr --device 0,1",
            fmt::format("{} {}LAYER_FAIL='clEnqueueReadBufferRect {} 1 1'", two, with_layer, CL_OUT_OF_RESOURCES));
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, testing::ContainsRegex("device [01] is left out"));
    EXPECT_LT(difference("one.exr", "all.exr"), rounding);
}

}  // namespace
}  // namespace rayscope::test
