// Backdrops, shadow catchers, area lights, turntables, motion blur and videos.

#include <numeric>

#include "image/io.hpp"
#include "pictures_fixture.hpp"

namespace rayscope::test {
namespace {

class Studios : public Pictures {
protected:
    /// The camera looks down on the origin from the front.
    void write_scene(const std::string& file, const std::string& rest, const std::string& environment = "color = 1") {
        folder.write(file, fmt::format("version = 1\nrender.size = [32, 32]\ncamera.position = [0, 3, 4]\n"
                                       "environment = {{ type = 'color', {} }}\n{}",
                                       environment, rest));
    }

    FloatImage render(const std::string& arguments) {
        json_of("render -o out.exr " + arguments);
        return read_exr_layers(folder / "out.exr").layers.begin()->second.image;
    }

    static vec4 mean_of(const FloatImage& image) {
        return std::accumulate(image.pixels.begin(), image.pixels.end(), vec4(0)) /
               static_cast<float>(image.pixels.size());
    }
};

TEST_F(Studios, ACatcherOverItsColourLooksLikeARealFloor) {
    const std::string objects = R"(material.grey = { base_color = 0.5, specular = 0 }
        object = [{ shape = "quad", size = 100, material = "floor" },
                  { shape = "sphere", translate = [0, 1, 0], material = "grey" }]
        material.floor = { base_color = 0.5, specular = 0, shadow_catcher = )";
    write_scene("real.toml", objects + "false }");
    write_scene("caught.toml", objects + "true }");
    const FloatImage real = render("real.toml --spp 1024"), caught = render("caught.toml --spp 1024 --transparent");
    const FloatImage backed = render("caught.toml --spp 1024 --backdrop 0.5,0.5,0.5");
    EXPECT_NEAR(mean_of(caught).g + 0.5f * (1 - mean_of(caught).a), mean_of(real).g, 0.002f * mean_of(real).g);
    for (size_t i = 0; i < real.pixels.size(); ++i) {
        EXPECT_NEAR(caught.pixels[i].g + 0.5f * (1 - caught.pixels[i].a), real.pixels[i].g, 0.01f) << i;
        EXPECT_NEAR(backed.pixels[i].g, real.pixels[i].g, 0.01f) << i;
    }
    EXPECT_GT(std::ranges::count_if(caught.pixels, [](vec4 pixel) { return pixel.a > 0.1f && pixel.a < 0.9f; }), 100);
}

TEST_F(Studios, TheAutomaticCameraReplacesTheScenesOwn) {
    const std::string box = "object = { shape = 'box' }";
    write_scene("own.toml", box);
    folder.write("none.toml", "version = 1\nrender.size = [32, 32]\n" + box);
    EXPECT_EQ(render("own.toml --camera auto --aov z").pixels, render("none.toml --aov z").pixels);
}

TEST_F(Studios, AProductShotIsDenoisedUnlessItsSamplesAreChosen) {
    const std::string shot = "card.toml --env studio --ground ";
    const FloatImage unasked = render(shot);
    EXPECT_EQ(unasked.pixels, render(shot + "--spp 2 --denoise").pixels);
    EXPECT_NE(unasked.pixels, render(shot + "--spp 2").pixels);
    EXPECT_EQ(render(shot + "--aov z").pixels, render(shot + "--aov z --spp 2").pixels);
}

TEST_F(Studios, AnEmptyCatcherCannotBeSeenAndTheBackdropLightsNothing) {
    write_scene("floor.toml",
                "material.floor.shadow_catcher = true\nobject = { shape = 'quad', material = 'floor' }\n"
                "area_light = { position = [1, 9, 0], size = 0.001, intensity = 1e8 }");
    EXPECT_THAT(render("floor.toml --spp 2 --env studio --backdrop 0.25,0.5,2").pixels,
                testing::Each(vec4(0.25, 0.5, 2, 1)));
    EXPECT_THAT(render("floor.toml --spp 2 --env studio --transparent").pixels, testing::Each(vec4(0)));
    const FloatImage plain = render("card.toml"), backed = render("card.toml --backdrop 0,0,9");
    EXPECT_EQ(plain.at(plain.width / 2, plain.height / 2), backed.at(plain.width / 2, plain.height / 2));
    expect_refusal("render card.toml -o a.png --backdrop white", 2, "R,G,B");
}

TEST_F(Studios, ABlurredBackdropKeepsAnEvenMapAndSoftensAnEdge) {
    FloatImage halves(64, 32, vec4(1));
    std::fill(halves.pixels.begin(), halves.pixels.begin() + 64 * 16, vec4(3, 3, 3, 1));
    write_image(folder / "halves.exr", halves);
    write_scene("empty.toml", "");
    const FloatImage seen = render("empty.toml --env halves.exr --backdrop blur --look-from 0,0,1 --fov 90 --spp 4");
    EXPECT_NEAR(seen.at(16, 0).g, 3, 1e-3);
    EXPECT_NEAR(seen.at(16, 31).g, 1, 1e-3);
    // This pixel looks 8.9 degrees up, which is 1.2 deviations of the blur and the map's own texels.
    EXPECT_NEAR(seen.at(16, 13).g, 2.77, 0.05);
}

TEST_F(Studios, ARoundLightGivesTheIrradianceOfItsFormula) {
    const std::string floor =
        "material.white = { base_color = 1, specular = 0 }\nobject = { shape = 'quad', size = 9, material = 'white' "
        "}\n";
    const std::string light = "area_light = { shape = 'disc', position = [0, 2, 0], size = 2, intensity = 10";
    const std::string view = " --look-from 0,5,0.001 --fov 0.1 --size 4x4 --spp 256 --bounces 1";
    write_scene("lit.toml", floor + light + " }", "color = 0");
    // The camera looks through the light's back. The disc has 32 sides, and so 99.4% of a circle's area.
    EXPECT_NEAR(mean_of(render("lit.toml" + view)).g, 10 * 1.0 / (1 + 4) * 0.995, 0.005);
    write_scene("lit.toml", floor + light + ", visible_to_camera = true }", "color = 0");
    EXPECT_EQ(mean_of(render("lit.toml" + view)).g, 0);
}

TEST_F(Studios, AHiddenLightGivesNoLightAndCastsNoShadow) {
    write_scene("hidden.toml",
                "material.white = { base_color = 1, specular = 0 }\n"
                "object = { shape = 'quad', size = 9, material = 'white' }\n"
                "area_light = { position = [0, 1, 0], size = 4, visible_to_camera = true, hidden = true }\n"
                "light = [{ type = 'point', position = [0, 0.5, 0], hidden = true }, { type = 'directional' }]",
                "color = 0");
    const vec4 mean = mean_of(render("hidden.toml --look-from 0,5,0.001 --fov 0.1 --size 4x4 --spp 4 --bounces 1"));
    EXPECT_NEAR(mean.g, 1 / pi, 1e-3) << "only the directional light's one lux arrives";
}

TEST_F(Studios, GlassLetsAsMuchOfTheBackgroundThroughAsFresnelSays) {
    write_scene("pane.toml",
                "material.glass = { base_color = 1, transmission = 1, roughness = 0 }\nobject = { shape = 'quad', "
                "material = 'glass' }");
    const std::string view = "pane.toml --look-from 0,5,0.001 --fov 1 --size 8x8 --spp 256 --transparent";
    EXPECT_EQ(mean_of(render(view)).a, 1);
    const vec4 shown = mean_of(render(view.substr(0, view.rfind(' ')) + " --backdrop 0,0,0"));
    ASSERT_THAT(shown.g, testing::AllOf(testing::Gt(0.035), testing::Lt(0.08))) << "one face reflects 4%, and two 7.7%";
    for (const char* pipeline : {"wavefront", "megakernel"}) {
        const vec4 clear = mean_of(render(view + " --transparent-glass --set pipeline=" + pipeline));
        EXPECT_NEAR(clear.g, shown.g, 1e-4);
        EXPECT_NEAR(clear.a, shown.g, 2e-3);
    }
}

TEST_F(Studios, TheGaussianFilterSpreadsAnEdgeByItsDeviation) {
    write_scene("edge.toml", "object = { shape = 'quad', size = 100, translate = [50, 0, 0] }");
    const std::string view = "edge.toml --look-from 0,5,0.001 --size 4x8 --spp 1024 --transparent --bounces 0";
    EXPECT_EQ(render(view).at(1, 4).a, 0);
    // The edge is half a pixel away. Beyond it lies 11.7% of a Gaussian with a deviation of 0.42, less its cut-off
    // tail.
    EXPECT_NEAR(render(view + " --filter gaussian").at(1, 4).a, 0.114, 0.005);
}

TEST_F(Studios, ATurntableTurnsTheModelUnderFixedLightsAndCloses) {
    const auto write_turned = [&](int degrees) {
        write_scene("box.toml",
                    fmt::format("object = {{ shape = 'box', size = [2, 1, 0.5], rotate = [0, {}, 0] }}\n"
                                "area_light = {{ position = [3, 3, 1], intensity = 20 }}",
                                degrees),
                    "color = 0.01");
    };
    write_turned(0);
    const std::string options = " --spp 16 --guiding off --set kernels=general --ground ";
    EXPECT_EQ(json_of("render box.toml --turntable 1 --fps 8 -o 'turn#.exr'" + options)["files"].size(), 8);
    json_of("render box.toml --turntable 1 --fps 8 --frames 8-8 -o 'turn#.exr'" + options);
    const auto frame = [&](int number) { return read_float_image(folder / fmt::format("turn{}.exr", number)); };
    EXPECT_NEAR(mean_of(frame(8)).g, mean_of(frame(0)).g, 1e-5);
    write_turned(45);
    const float turned = mean_of(render("box.toml" + options)).g;
    EXPECT_NEAR(mean_of(frame(1)).g, turned, 0.005f * turned);
    EXPECT_GT(std::abs(mean_of(frame(7)).g - turned), 0.1f * turned);

    json_of(
        "render box.toml --turntable 1 --fps 4 --exposure auto --backdrop 0.1,0.1,0.1 --spp 4 --set kernels=general -o "
        "'e#.png'");
    EXPECT_EQ(read_byte_image(folder / "e0.png").at(0, 0), read_byte_image(folder / "e1.png").at(0, 0));
}

TEST_F(Studios, TheShutterAveragesItsMoments) {
    // The card's left edge moves from x = 0 to 1, so the point at 0.25 is covered for a quarter of the time.
    const std::string view =
        "render slide.gltf --animation 0 --look-from 0.25,0.1,5 --look-at 0.25,0.1,0 --fov 0.01 --size 1x1 "
        "--transparent --frames 1 --fps 1 --spp 64 --set kernels=general -o 'blur#.exr' --shutter ";
    for (const auto& [shutter, alpha] : {std::pair("0", 1.0f), std::pair("0.5", 0.25f)}) {
        json_of(view + shutter);
        EXPECT_NEAR(read_exr_layers(folder / "blur0.exr").layers.begin()->second.image.at(0, 0).a, alpha, 0.03f);
    }
    expect_refusal("render card.toml -o a.png --shutter 0.5", 2, "--shutter needs");
}

TEST_F(Studios, VideosHoldEveryFrameAndAMissingEncoderIsNamedAtOnce) {
    const std::string turntable =
        "render card.toml --turntable 0.5 --fps 10 --size 33x17 --spp 1 --set kernels=general ";
    const nlohmann::json result = json_of(turntable + "-o 'new/50% off.mp4' -o a.webm -o a.gif");
    for (const std::string video : result["videos"]) {
        Process probe(
            {"ffprobe", "-v", "error", "-count_frames", "-show_entries", "stream=nb_read_frames", "-of", "csv", video},
            folder / "probe.log");
        EXPECT_EQ(probe.exit_status(), 0);
        EXPECT_EQ(probe.output(), "stream,5\n") << video;
        EXPECT_FALSE(exists(folder / (video + ".frames")));
    }
    EXPECT_EQ(result["videos"].size(), 3);
    EXPECT_THAT(run(turntable + "-o b.mp4", "PATH=/nowhere"),
                testing::FieldsAre(1, "", testing::HasSubstr("needs the program ffmpeg")));
    expect_refusal("render card.toml -o a.mp4", 2, "a video needs");
    expect_refusal(turntable + "-o a.mp4 -o '{layer}.webm'", 2, "{layer}.webm: a video");
}

}  // namespace
}  // namespace rayscope::test
