// Conductors, thin films, dispersion, translucency, bumps and blends, against independent formulas.

#include <complex>

#include "fixture.hpp"

namespace rayscope::test {
namespace {

/// A card that the camera sees at this angle from its normal, under a uniform sky of 1.
Scene card_at(float degrees, const std::string& material,
              const std::string& rest = R"(environment = { type = "color", color = 1 })") {
    return scene_from(fmt::format(R"(
        render.guiding = false
        camera = {{ position = [0, 0, 5], orthographic_height = 0.1 }}
        object = {{ shape = "quad", size = 4, rotate = [{}, 0, 0], material = "card" }}
        material.card = {{ {} }}
        {})",
                                  90 - degrees, material, rest));
}

/// Fresnel's equations, in complex numbers.
float fresnel(float degrees, std::complex<double> index) {
    const double angle = glm::radians(degrees), cosine = std::cos(angle);
    const std::complex<double> inner = std::sqrt(1.0 - std::pow(std::sin(angle) / index, 2));
    return 0.5 * (std::norm((cosine - index * inner) / (cosine + index * inner)) +
                  std::norm((index * cosine - inner) / (index * cosine + inner)));
}

TEST(Reflectance, AConductorFollowsFresnelsEquations) {
    for (const float degrees : {0.0f, 50.0f, 80.0f}) {
        const Scene scene = card_at(degrees,
                                    "base_color = 1, metallic = 1, roughness = 0, metal_ior = [0.14, 1.4, 3], "
                                    "metal_extinction = [4, 1.6, 0.2]");
        const vec3 expected(fresnel(degrees, {0.14, 4}), fresnel(degrees, {1.4, 1.6}), fresnel(degrees, {3, 0.2}));
        EXPECT_THAT(mean_radiance(scene, 4), is_rgb(expected, 1e-3f)) << degrees;
    }
}

TEST(Reflectance, WhiteVarnishedPlasticLosesNothingAndBlackShowsTheExactReflection) {
    const std::string plastic = "roughness = 0, exact_fresnel = true, varnished = true, base_color = ";
    EXPECT_THAT(mean_radiance(card_at(60, plastic + "1"), 1024), is_rgb(1, 0.003f));
    EXPECT_THAT(mean_radiance(card_at(60, plastic + "0"), 4), is_rgb(fresnel(60, 1.5), 1e-4f));
}

TEST(Reflectance, AQuarterWaveFilmCancelsTheReflectionAndAHalfWaveOneKeepsIt) {
    // This is how a lens is coated: the film's index is the root of the glass's.
    const auto reflected = [](float waves) {
        const Scene scene =
            card_at(0, fmt::format("base_color = 0, roughness = 0, ior = 1.69, iridescence = 1, iridescence_ior = 1.3, "
                                   "iridescence_max_thickness = {}",
                                   waves * 550 / 1.3f));
        return glm::dot(mean_radiance(scene, 4), vec3(0.2126f, 0.7152f, 0.0722f));
    };
    EXPECT_LT(reflected(0.25f), 0.04f * fresnel(0, 1.69));
    EXPECT_NEAR(reflected(0.5f), fresnel(0, 1.69), 0.08f * fresnel(0, 1.69));
}

TEST(Reflectance, DispersionBendsBlueMoreAndLosesNothing) {
    // The slab moves a lamp's edge sideways by more in blue, so that there is a band where only blue sees the lamp.
    const Scene slab = scene_from(R"(
        render.guiding = false
        camera = { position = [0, 0, 5], orthographic_height = 0.01 }
        material.lamp = { emission = 1, base_color = 0, specular = 0 }
        material.glass = { base_color = 1, roughness = 0, specular = 0, transmission = 1, solid = true, dispersion = 10 }
        object = [{ shape = "box", size = [9, 1, 9], rotate = [30, 0, 0], material = "glass" },
                  { shape = "quad", size = 2, rotate = [90, 0, 0], translate = [0, -1.537, -9], material = "lamp" }])");
    const vec3 seen = mean_radiance(slab, 1024);
    EXPECT_NEAR(seen.r, 0, 1e-3);
    EXPECT_NEAR(seen.b, 1, 0.02);
}

TEST(Reflectance, TintedGlassBeforeTheBackgroundIsDenoisedWithoutAGrid) {
    const Scene scene = scene_from(R"(
        render.guiding = false
        camera = { position = [0, 0, 5], orthographic_height = 0.1 }
        environment = { type = "color", color = 1 }
        material.glass = { base_color = 1, roughness = 0, transmission = 1, solid = true, absorption = 0.5 }
        object = { shape = "sphere", material = "glass" })");
    Renderer renderer(test_context(), scene, default_strategy(), scene.settings.trace, {.denoises = true});
    View view = view_of(scene, {32, 32});
    view.denoises = true;
    view.denoiser = Denoiser::network;
    view.is_live = true;
    render_still(renderer, view, 16);
    const float passed = std::exp(-1.0f), expected = 0.04f + 0.96f * 0.96f * passed / (1 - 0.04f * passed);
    EXPECT_GT(agreeing_share(renderer.read_radiance(), FloatImage(32, 32, {vec3(expected), 1}), 0.03f), 0.98f);
}

TEST(Reflectance, ATranslucentCardIsLitFromBehind) {
    const Scene scene = card_at(
        0, "base_color = 0.5, specular = 0, diffuse_transmission = 0.6, diffuse_transmission_color = [1, 0.5, 0]",
        R"(light = [{ type = "directional", direction = [0, 0, 1], intensity = 3.14159265 }])");
    EXPECT_THAT(mean_radiance(scene, 4), is_rgb(vec3(0.6f, 0.3f, 0), 1e-4f));
}

TEST(Reflectance, ABlendIsTheWeightedMeanOfItsMaterials) {
    const Scene scene = card_at(20, R"(base_color = [1, 0, 0], specular = 0, blend_with = "other", blend = 0.25)", R"(
        material.other = { base_color = [0, 0, 1], metallic = 1, roughness = 0 }
        environment = { type = "color", color = 1 })");
    EXPECT_THAT(mean_radiance(scene, 1024), is_rgb(vec3(0.75f, 0, 0.25f), 0.005f));
}

TEST(Reflectance, ABumpMapTiltsTheNormalByItsSlope) {
    // The height rises by 2 over the card's width of 4.
    Scene scene = card_at(0, "bump_height = 2");
    FloatImage ramp(64, 1);
    for (int x = 0; x < ramp.width; ++x) ramp.at(x, 0) = vec4((x + 0.5f) / 64);
    scene.images.emplace_back(ramp);
    scene.materials[0].texture(TextureSlot::bump) = Texture();
    scene.settings.trace.layer = Layer::normal;
    EXPECT_THAT(mean_radiance(scene, 4), is_rgb(glm::normalize(vec3(-0.5f, 0, 1)), 1e-3f));
}

}  // namespace
}  // namespace rayscope::test
