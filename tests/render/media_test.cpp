// Fog, volumes, grids and subsurface scattering, against closed forms.

#include <random>

#include "fixture.hpp"
#include "import/volumes.hpp"
#include "scene/animation.hpp"
#include "scene/transforms.hpp"

namespace rayscope::test {
namespace {

/// A narrow view along -Z, under a uniform sky of 1.
Scene under_white_sky(const std::string& rest, int bounces = 256) {
    return scene_from(fmt::format(R"(
        render = {{ bounces = {}, guiding = false }}
        camera = {{ position = [0, 0, 5], orthographic_height = 0.5 }}
        environment = {{ type = "color", color = 1 }}
        {})",
                                  bounces, rest));
}

/// The grid fills the cube from -1 to 1.
void add_grid(Scene& scene, Material medium, ivec3 size, const std::vector<float>& values, vec3 shift = vec3(0)) {
    medium.volume = true;
    medium.density_grid = std::make_shared<Grid>(Grid::filling_unit_cube(size, values));
    scene.instances.push_back({import::add_volume_mesh(scene, medium), compose(shift - 1.0f, mat3(1), vec3(2))});
}

/// Forty values along Z with long gaps between them. Their mean is 1.
std::vector<float> lumps() {
    std::vector<float> values(40);
    values[0] = 4, values[17] = 10, values[18] = 20, values[36] = 6;
    return values;
}

constexpr vec3 coefficient(0.1f, 0.4f, 0.9f);

TEST(Media, FogAndVolumesDimByBeersLaw) {
    const vec3 expected = glm::exp(-2.0f * coefficient);
    const std::string box = R"(object = { shape = "box", size = 2, material = "gas" })";
    const std::string fog = "fog = { low = [-1, -1, -1], high = [1, 1, 1], ";
    for (const std::string& text :
         {fog + "absorption = [0.1, 0.4, 0.9] }", fog + "scattering = [0.1, 0.4, 0.9] }",
          "material.gas = { volume = true, absorption = [0.1, 0.3, 0.2], scattering = [0, 0.1, 0.7] }\n" + box}) {
        EXPECT_THAT(mean_radiance(under_white_sky(text, 0), 4096) / expected, is_rgb(1, 0.01f)) << text;
    }
}

TEST(Media, BoundariesNestTouchAndHoldTheCameraAndCostNoBounce) {
    Scene scene = under_white_sky(R"(
        material = { thin = { volume = true, absorption = 0.1 }, thick = { volume = true, absorption = 0.5 } }
        object = [{ shape = "box", size = 4, material = "thin" }, { shape = "box", size = 1, material = "thick" },
                  { shape = "box", size = 2, translate = [0, 0, -3], material = "thick" }])",
                                  0);
    // Each stretch takes one native_exp, which is up to 0.023% too high on Intel's CPU runtime.
    constexpr float tolerance = 3e-4f;
    EXPECT_THAT(mean_radiance(scene, 4), is_rgb(std::exp(-3 * 0.1f - 3 * 0.5f), tolerance));
    scene.cameras[0].position.z = 0.25f;
    EXPECT_THAT(mean_radiance(scene, 4), is_rgb(std::exp(-1.5f * 0.1f - 2.75f * 0.5f), tolerance));
}

TEST(Media, AVolumeThatStandsOnAFloorDimsTheLightBothWays) {
    const Scene scene = scene_from(R"(
        render.bounces = 1
        camera = { position = [0, 5, 0], up = [0, 0, 1], orthographic_height = 0.5 }
        light = { type = "directional", direction = [0, -1, 0], intensity = 3.14159265 }
        material = { gas = { volume = true, absorption = 0.3 }, floor = { base_color = 1, specular = 0 } }
        object = [{ shape = "quad", size = 9, material = "floor" },
                  { shape = "box", size = 2, translate = [0, 1, 0], material = "gas" }])");
    EXPECT_THAT(mean_radiance(scene, 4), is_rgb(std::exp(-4 * 0.3f), 1e-4f));
}

TEST(Media, GridsDimByTheirIntegralAlsoWhereTheyOverlapEachOtherAndFog) {
    Scene scene = under_white_sky("", 0);
    add_grid(scene, {.scattering = 0.5f * coefficient, .absorption = 0.5f * coefficient}, {1, 1, 40}, lumps());
    EXPECT_THAT(mean_radiance(scene, 8192) / glm::exp(-2.0f * coefficient), is_rgb(1, 0.01f));
    add_grid(scene, {.absorption = vec3(0.2f, 0, 0.1f)}, {1, 1, 1}, {1}, {0, 0, 0.7f});
    scene.fog = {.scattering = {0, 0.1f, 0}, .box = Box{vec3(-2), vec3(2)}};
    EXPECT_THAT(mean_radiance(scene, 8192) / glm::exp(-2.0f * coefficient - vec3(0.4f, 0.4f, 0.2f)), is_rgb(1, 0.015f));
}

TEST(Media, AGridFollowsItsInstanceAndCastsAShadow) {
    Scene scene = scene_from(R"(
        render = { bounces = 1, guiding = false }
        camera = { position = [0, 0, -2], target = [0, 0, -3], orthographic_height = 0.5 }
        light = { type = "directional", direction = [0, 0, -1], intensity = 3.14159265 }
        material.wall = { base_color = 1, specular = 0 }
        object = { shape = "quad", size = 9, rotate = [90, 0, 0], translate = [0, 0, -3], material = "wall" })");
    add_grid(scene, {.scattering = coefficient}, {1, 1, 40}, lumps(), {5, 0, 0});
    Renderer renderer(test_context(), scene, default_strategy(), scene.settings.trace,
                      {.all_features = true, .movers = Movers{{1}}});
    render_still(renderer, view_of(scene, {8, 8}), 4);
    EXPECT_THAT(mean_of(renderer.read_radiance()), is_rgb(1, 1e-4f));
    move_instance(scene, 1, compose(vec3(-1), mat3(1), vec3(2)));
    renderer.update(scene, {.instances = {1}});
    render_still(renderer, view_of(scene, {8, 8}), 8192);
    EXPECT_THAT(vec3(mean_of(renderer.read_radiance())) / glm::exp(-2.0f * coefficient), is_rgb(1, 0.01f));
}

TEST(Media, AGlowingGridAddsItsEmissionLessWhatItAbsorbs) {
    Scene scene = under_white_sky("", 0);
    scene.environment = {};
    add_grid(scene, {.absorption = {0, 0.4f, 0.9f}, .volume_emission = vec3(3)}, {1, 1, 40}, lumps());
    const vec3 expected(6, 3 / 0.4f * (1 - std::exp(-0.8f)), 3 / 0.9f * (1 - std::exp(-1.8f)));
    EXPECT_THAT(mean_radiance(scene, 8192) / expected, is_rgb(1, 0.01f));

    scene.materials[0].emission_grid = std::exchange(scene.materials[0].density_grid, nullptr);
    EXPECT_THAT(mean_radiance(scene, 8192) / 6.0f, is_rgb(1, 0.01f));
}

TEST(Media, WhatOnlyScattersIsInvisibleInAFurnaceUpToAnOpticalDepthOfTen) {
    for (const char* medium :
         {"volume = true, scattering = 0.5", "volume = true, scattering = 5, asymmetry = 0.8",
          "volume = true, scattering = [5, 3, 2], asymmetry = -0.3",
          "base_color = 1, transmission = 1, solid = true, roughness = 0, ior = 1.3, scattering = 2"}) {
        const Scene scene = under_white_sky(fmt::format(R"(material.gas = {{ {} }}
            object = {{ shape = "sphere", detail = 16, material = "gas" }})",
                                                        medium));
        EXPECT_THAT(mean_radiance(scene, 2048), is_rgb(1, 0.01f)) << medium;
    }
    Scene scene = under_white_sky("");
    std::mt19937 random(3);
    std::vector<float> values(size_t{9} * 10 * 11);
    for (float& value : values) value = random() % 3 == 0 ? 3 : 0;
    add_grid(scene, {.scattering = {5, 4, 3}, .asymmetry = 0.4f}, {9, 10, 11}, values);
    EXPECT_THAT(mean_radiance(scene, 2048), is_rgb(1, 0.01f));
}

TEST(Media, LightsAreSampledFromInside) {
    // The view crosses 2 units of fog, and the sun comes at right angles through 1 unit of it.
    const float g = 0.5f, phase = (1 - g * g) / (4 * pi * std::pow(1 + g * g, 1.5f));
    const Scene scene = scene_from(R"(
        render = { bounces = 1, guiding = false }
        camera = { position = [0, 0, 5], orthographic_height = 0.001 }
        light = { type = "directional", direction = [0, -1, 0] }
        fog = { scattering = [0.1, 0.4, 0.9], asymmetry = 0.5, low = [-1, -1, -1], high = [1, 1, 1] })");
    const vec3 expected = phase * glm::exp(-coefficient) * (1.0f - glm::exp(-2.0f * coefficient));
    EXPECT_THAT(mean_radiance(scene, 4096) / expected, is_rgb(1, 0.01f));
}

TEST(Media, TheWaysToFindALampAgree) {
    Scene scene = scene_from(R"(
        render = { bounces = 4, guiding = false }
        camera = { position = [0, 0, 1.9], fov = 80 }
        fog = { scattering = 0.3, absorption = 0.05, asymmetry = 0.6 }
        material = { lamp = { emission = 5 }, wall.specular = 0, wax = { subsurface = 1, subsurface_radius = 0.1 }, gas = { volume = true, scattering = 2 } }
        object = [{ shape = "box", size = 4, material = "wall" }, { shape = "box", size = 0.8, translate = [0.7, 0, 0], material = "wax" },
                  { shape = "box", size = 0.8, translate = [-0.7, 0, 0], material = "gas" },
                  { shape = "quad", size = 2, rotate = [180, 0, 0], translate = [0, 1.9, 0], material = "lamp" }])");
    Renderer renderer(test_context(), scene, default_strategy(), scene.settings.trace, shared_kernels);
    View view = view_of(scene, {16, 16});
    const auto mean = [&] {
        render_still(renderer, view, 1024);
        return vec3(mean_of(renderer.read_radiance()));
    };
    const vec3 expected = mean();
    for (const Sampling sampling : {Sampling::lights, Sampling::bsdf}) {
        view.trace.sampling = sampling;
        EXPECT_THAT(mean() / expected, is_rgb(1, 0.02f)) << name_of(sampling);
    }
}

TEST(Media, TheDenoiserTakesTheNoiseOutOfFog) {
    const Scene scene = scene_from(R"(
        render = { bounces = 4, guiding = false }
        camera = { position = [0, 0, 1.9], fov = 60 }
        fog.scattering = 0.4
        material = { lamp.emission = 20, wall = { specular = 0 } }
        object = [{ shape = "box", size = 4, material = "wall" },
                  { shape = "quad", rotate = [180, 0, 0], translate = [0, 1.9, 1], material = "lamp" }])");
    const FloatImage converged = render(scene, {32, 32}, 1024);
    Renderer renderer(test_context(), scene, default_strategy(), scene.settings.trace, {.denoises = true});
    View view = view_of(scene, {32, 32});
    const auto error = [&] {
        render_still(renderer, view, 8);
        const FloatImage image = renderer.read_radiance();
        float sum = 0;
        for (size_t i = 0; i < image.pixels.size(); ++i) sum += glm::distance(image.pixels[i], converged.pixels[i]);
        return sum;
    };
    const float plain = error();
    view.denoises = true;
    view.denoiser = Denoiser::network;
    view.is_live = true;
    EXPECT_LT(error(), 0.3f * plain);
}

TEST(Media, AVolumeCoversATransparentBackground) {
    Scene scene = under_white_sky("fog = { scattering = 0.3, absorption = 0.2, low = [-1, -1, -1], high = [1, 1, 1] }");
    scene.settings.trace.transparent_background = true;
    EXPECT_NEAR(mean_of(render(scene, {8, 8}, 1024)).a, 1 - std::exp(-1.0f), 0.005);
}

TEST(Subsurface, AThickSlabHasItsColourWithOneBounce) {
    const Scene scene = under_white_sky(R"(
        material.skin = { base_color = [0.8, 0.5, 0.2], specular = 0, subsurface = 1, subsurface_radius = [0.01, 0.005, 0.002] }
        object = { shape = "box", size = 4, material = "skin" })",
                                        1);
    EXPECT_THAT(mean_radiance(scene, 2048) / vec3(0.8f, 0.5f, 0.2f), is_rgb(1, 0.02f));
}

TEST(Subsurface, AWhiteBallLosesNothing) {
    for (const char* radius : {"0.01", "0.3", "[2, 0.5, 0.2]"}) {
        const Scene scene = under_white_sky(fmt::format(R"(
            material.wax = {{ base_color = 1, roughness = 0.3, subsurface = 0.8, subsurface_radius = {} }}
            object = {{ shape = "sphere", material = "wax" }})",
                                                        radius));
        EXPECT_THAT(mean_radiance(scene, 1024), is_rgb(1, 0.015f)) << radius;
    }
}

TEST(Subsurface, LightFromBehindComesThroughASlabThatScattersLittle) {
    const Scene scene = scene_from(R"(
        render = { bounces = 1, guiding = false }
        camera = { position = [0, 0, 5], orthographic_height = 0.5 }
        light = { type = "directional", direction = [0, 0, 1], intensity = 3.14159265 }
        material.wax = { base_color = 1, specular = 0, subsurface = 1, subsurface_radius = 1000 }
        object = { shape = "box", size = [100, 100, 0.1], material = "wax" })");
    EXPECT_THAT(mean_radiance(scene), is_rgb(1, 0.005f));
}

}  // namespace
}  // namespace rayscope::test
