// Exposure and tone mapping.

#include <fmt/format.h>

#include "fixture.hpp"
#include "render/post_processor.hpp"

namespace rayscope::test {
namespace {

glm::ivec3 shown(vec3 radiance, const DisplaySettings& display) {
    Scene scene = scene_from("camera.position = [0, 0, 1]");
    scene.environment.source = radiance;
    Renderer renderer(test_context(), scene, default_strategy(), {}, shared_kernels);
    render_still(renderer, view_of(scene, {4, 4}), 1);
    return renderer.read_picture(display).at(1, 1);
}

TEST(Pictures, AreExposedForASmallModelAndNotItsBackdrop) {
    const Scene scene = scene_from(R"(
        camera = { position = [0, 0, 4] }
        environment = { type = "color", color = 0.01 }
        material.glow = { base_color = 0, specular = 0, emission = 5 }
        object = { shape = "quad", rotate = [90, 0, 0], material = "glow" })");
    Renderer renderer(test_context(), scene, default_strategy(), {}, shared_kernels);
    render_still(renderer, view_of(scene, {128, 128}), 1);
    EXPECT_NEAR(renderer.read_picture({.auto_exposure = true, .tone_map = ToneMap::none}).at(64, 64).g, 231, 10);
}

TEST(Pictures, AreExposedAndToneMapped) {
    using glm::ivec3;
    EXPECT_EQ(shown({0.216f, 0, 7}, {.tone_map = ToneMap::none}), ivec3(128, 0, 255));
    EXPECT_EQ(shown(vec3(0.054f), {.exposure = 2, .tone_map = ToneMap::none}), ivec3(128));
    // Khronos' curve takes off the 4% that a dielectric reflects, and leaves the rest of such a colour alone.
    EXPECT_EQ(shown({0.256f, 0.08f, 0.54f}, {}), ivec3(128, 56, 188));
    for (const ToneMap filmic : {ToneMap::agx, ToneMap::aces}) {
        EXPECT_THAT(vec3(shown(vec3(0.18f), {.tone_map = filmic})), is_rgb(124, 8)) << name_of(filmic);
        EXPECT_EQ(shown(vec3(0), {.tone_map = filmic}), ivec3(0));
        EXPECT_GT(shown({1000, 0, 0}, {.tone_map = filmic}).g, 200) << "a bright colour turns white";
    }
}

constexpr DisplaySettings metered{.auto_exposure = true, .tone_map = ToneMap::none};

/// A card that faces up and fills the view.
Scene card_of(const std::string& material, const std::string& rest) {
    return scene_from(
        fmt::format("camera = {{ position = [0, 1, 1], fov = 20 }}\nmaterial.card = {{ {} }}\n{}\n"
                    "[[object]]\nshape = 'quad'\nsize = 4\nmaterial = 'card'",
                    material, rest));
}

/// The mean of the 8-bit picture.
vec3 exposed(const Scene& scene, const DisplaySettings& display = metered) {
    Renderer renderer(test_context(), scene, default_strategy(), scene.settings.trace, shared_kernels);
    render_still(renderer, view_of(scene, {32, 32}), 32);
    const ByteImage picture = renderer.read_picture(display);
    vec3 sum(0);
    for (const glm::u8vec4 pixel : picture.pixels) sum += vec3(pixel);
    return sum / static_cast<float>(picture.pixels.size());
}

TEST(AutomaticExposure, ShowsAModelsOwnColoursUnderTheSky) {
    const auto under_sky = [](const std::string& color) {
        return exposed(card_of("base_color = " + color, "environment.type = 'sky'"), {.auto_exposure = true});
    };
    EXPECT_GT(under_sky("0.8").g, 180);
    EXPECT_LT(under_sky("0.03").g, 90);
    EXPECT_THAT(under_sky("[0.01, 0.02, 0.1]"), is_rgb(vec3(25, 39, 89), 25)) << "navy, whose sRGB value that is";
}

TEST(AutomaticExposure, FollowsTheLightAndNotThePaint) {
    // In sRGB, 0.8 is 231 and 0.03 is 48. A lamp's light is shown 0.8 times as bright as that of the open air.
    for (const float strength : {1e-4f, 300.0f}) {
        const std::string sky = fmt::format("environment = {{ type = 'color', color = {:f} }}", strength);
        const std::string lamp =
            fmt::format("light = {{ type = 'point', position = [0, 50, 0], intensity = {:f} }}", strength);
        EXPECT_THAT(exposed(card_of("base_color = 0.8, specular = 0", sky)), is_rgb(231, 1));
        EXPECT_THAT(exposed(card_of("base_color = 0.03, specular = 0", sky)), is_rgb(48, 1));
        EXPECT_THAT(exposed(card_of("base_color = 0.8, specular = 0", lamp)), is_rgb(209, 1));
        EXPECT_THAT(exposed(card_of("base_color = 0.03, specular = 0", lamp)), is_rgb(43, 1));
    }
}

TEST(AutomaticExposure, OpensUpIndoorsAndClosesUnderStrongLamps) {
    const std::string sky = "environment = { type = 'color', color = 1 }\n";
    const std::string roof =
        "material.black = { base_color = 0, specular = 0 }\n"
        "[[object]]\nshape = 'quad'\nsize = 4000\ntranslate = [0, 2, 0]\nmaterial = 'black'";
    const std::string dim = "light = { type = 'point', position = [0, 1.9, 0], intensity = 0.05 }\n";
    const std::string strong = "light = { type = 'point', position = [0, 50, 0], intensity = 1e6 }\n";
    EXPECT_THAT(exposed(card_of("base_color = 0.5, specular = 0", sky + strong)), is_rgb(170, 2));
    Scene indoors = card_of("base_color = 0.5, specular = 0", sky + dim + roof);
    indoors.settings.trace.bounces = 1;
    EXPECT_THAT(exposed(indoors), is_rgb(167, 5));
}

TEST(AutomaticExposure, StaysTheSameInTheOpenAirWhateverIsInView) {
    Scene scene = scene_from(R"(
        environment.type = "sky"
        material.floor = { base_color = 0.7, specular = 0 }
        material.sofa = { base_color = 0.02, roughness = 0.3 }
        object = [{ shape = "quad", size = 200, material = "floor" },
                  { shape = "box", size = [1, 0.2, 1], translate = [30, 0.1, 0], material = "sofa" }])");
    Renderer renderer(test_context(), scene, default_strategy(), {}, shared_kernels);
    for (const vec3 position : {vec3(0, 9, 1), vec3(30, 0.8, 0.1), vec3(29.5, 1.2, -0.4), vec3(32, 0.3, 2)}) {
        scene.cameras = {{.position = position, .target = {30, 0.2, 0}}};
        render_still(renderer, view_of(scene, {32, 32}), 8);
        const DisplaySettings darker{.auto_exposure = true, .exposure = -1, .tone_map = ToneMap::none};
        const float light = renderer.read_layer(Layer::picture).light.open_air;
        EXPECT_EQ(renderer.read_picture(darker).at(16, 16),
                  renderer.read_picture({.exposure = -1 - std::log2(light), .tone_map = ToneMap::none}).at(16, 16));
    }
}

TEST(AutomaticExposure, TakesSurfacesToBeGreyIfTheirReflectancesAreUnknown) {
    const LayerImage image{FloatImage(4, 4, vec4(7, 7, 7, 1))};
    EXPECT_EQ(PostProcessor(test_context()).tone_map(image, Layer::picture, metered).at(1, 1).g, 137);
}

}  // namespace
}  // namespace rayscope::test
