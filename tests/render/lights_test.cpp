// Each kind of light against its closed form, and the techniques against each other.

#include <glm/ext/matrix_transform.hpp>

#include "fixture.hpp"
#include "import/load.hpp"

namespace rayscope::test {
namespace {

/// Looks at one point of a white floor, whose radiance is its irradiance over pi.
Scene lit_floor(const std::string& rest) {
    return scene_from(R"(
        render.bounces = 1
        camera = { position = [0, 0.1, 0.05], orthographic_height = 0.001 }
        material.white = { base_color = 1, specular = 0 }
        material.lamp = { base_color = 0, specular = 0, emission = 1 }
        [[object]]
        shape = "quad"
        size = 1000
        material = "white"
        )" + rest);
}

float irradiance(const Scene& scene, int samples = 256) {
    return pi * mean_radiance(scene, samples).g;
}

const std::string square_lamp =
    "[[object]]\nshape = 'quad'\nsize = 2\nrotate = [180, 0, 0]\ntranslate = [0, 1, 0]\nmaterial = 'lamp'\n";

/// Four times the form factor of a unit square at unit height over its corner, times pi.
const float square_lamp_irradiance = 4 * std::sqrt(0.5f) * std::atan(std::sqrt(0.5f));

TEST(Lights, APointFallsOffWithTheSquareOfDistance) {
    const std::string light = "[[light]]\ntype = 'point'\nintensity = 50\nposition = [3, 4, 0]\n";
    EXPECT_NEAR(irradiance(lit_floor(light)), 50.0 / 25 * 0.8, 1e-3);
    EXPECT_NEAR(irradiance(lit_floor(light + "range = 10")), 50.0 / 25 * 0.8 * (1 - 1.0 / 16), 1e-3);
}

TEST(Lights, ASpotFadesBetweenItsAngles) {
    const auto at_angles = [](int inner, int outer) {
        return irradiance(
            lit_floor(fmt::format("[[light]]\ntype = 'spot'\nposition = [0, 1, 0]\ndirection = [1, -1, 0]\ninner_angle "
                                  "= {}\nouter_angle = {}",
                                  inner, outer)));
    };
    EXPECT_NEAR(at_angles(50, 60), 1, 1e-3);
    EXPECT_NEAR(at_angles(0, 60), std::pow((std::sqrt(0.5) - 0.5) / 0.5, 2), 1e-3);
    EXPECT_EQ(at_angles(0, 40), 0);
}

TEST(Lights, ADirectionalLightGivesItsLuxAsAPointOrADisc) {
    for (const int radius : {0, 1, 30}) {
        const Scene scene = lit_floor(fmt::format(
            "[[light]]\ntype = 'directional'\nintensity = 2\ndirection = [3, -4, 0]\nangular_radius = {}", radius));
        EXPECT_NEAR(irradiance(scene), 1.6, 5e-3) << radius;
    }
}

TEST(Lights, ASquareLampGivesItsFormFactorByEachTechnique) {
    Scene scene = lit_floor(square_lamp);
    for (const Sampling sampling : {Sampling::mis, Sampling::lights, Sampling::bsdf}) {
        scene.settings.trace.sampling = sampling;
        EXPECT_NEAR(irradiance(scene, 1024), square_lamp_irradiance, 5e-3) << name_of(sampling);
    }
}

TEST(Lights, AllKindsAddUp) {
    Scene scene = lit_floor(square_lamp + R"(
        [[light]]
        type = "point"
        position = [0, 0.5, 0]
        [[light]]
        type = "directional"
        direction = [4, -3, 0]
        [[light]]
        type = "directional"
        direction = [-4, -3, 0]
        intensity = 3)");
    scene.environment.source = FloatImage(8, 4, vec4(1));
    EXPECT_NEAR(irradiance(scene, 4096), pi + 4 + 0.6 + 1.8, 0.03);
}

TEST(Lights, ALampShinesFromItsBackOnlyIfDoubleSided) {
    Scene scene = lit_floor(square_lamp);
    scene.instances[1].transform = glm::translate(mat4(1), vec3(0, 1, 0));
    EXPECT_EQ(irradiance(scene), 0);
    for (Material& material : scene.materials) material.double_sided = true;
    EXPECT_NEAR(irradiance(scene), square_lamp_irradiance, 0.01);
}

TEST(Lights, AMirroredLampKeepsItsFrontInstancedOrBaked) {
    Scene scene = lit_floor(square_lamp);
    const Instance lamp = scene.instances[1];
    scene.instances[1].transform = glm::scale(lamp.transform, vec3(-1, 1, 1));
    EXPECT_NEAR(irradiance(scene), square_lamp_irradiance, 0.01);

    scene.instances.push_back({lamp.mesh, glm::translate(mat4(1), vec3(0, -5, 0))});
    RenderOptions instanced = shared_kernels;
    instanced.copied_triangles = 0;
    EXPECT_NEAR(pi * mean_radiance(scene, 256, instanced).g, square_lamp_irradiance, 0.01);
}

TEST(Lights, AClearCoatDimsALamp) {
    Scene scene = lit_floor(square_lamp);
    Material& lamp = *std::ranges::find(scene.materials, "lamp", &Material::name);
    lamp.clearcoat = 0.5f;
    Scene seen = scene;
    seen.cameras = {{.position = {0, 0.9f, 0}, .target = {0.96f, 0.9f + 0.28f, 0}, .orthographic_height = 0.001f}};
    seen.settings.trace.bounces = 0;
    EXPECT_THAT(mean_radiance(seen, 1), is_rgb(1 - 0.5f * (0.04f + 0.96f * std::pow(1 - 0.28f, 5.0f)), 1e-4f));
    // The floor sees the lamp at angles at which the coat reflects little more than its 4%.
    for (const Sampling sampling : {Sampling::lights, Sampling::bsdf}) {
        scene.settings.trace.sampling = sampling;
        EXPECT_NEAR(irradiance(scene, 1024), 0.98f * square_lamp_irradiance, 6e-3) << name_of(sampling);
    }
}

TEST(Lights, InstancedLampsGiveWhatCopiesOfThemGive) {
    Scene scene = lit_floor(R"(
        [[object]]
        shape = "sphere"
        detail = 8
        material = "lamp"
        instances = [{ translate = [1, 2, 0] }, { scale = [2, 0.3, -1], rotate = [20, 30, 40], translate = [-2, 2, 1] }]
        [[object]]
        shape = "quad"
        material = "lamp"
        instances = [{ scale = [1, -1, 3], translate = [0, 1, -2] }, { rotate = [150, 0, 0], translate = [0, 1, 1] }]
        [[light]]
        type = "point"
        position = [0, 2, 0])");
    const float copied = mean_radiance(scene, 1024).g;
    RenderOptions instanced = shared_kernels;
    instanced.copied_triangles = 0;
    for (const Sampling sampling : {Sampling::mis, Sampling::lights}) {
        scene.settings.trace.sampling = sampling;
        EXPECT_NEAR(mean_radiance(scene, 1024, instanced).g / copied, 1, 0.01) << name_of(sampling);
    }
}

TEST(Lights, TheLastRaysThatAreNotTracedWouldHaveFoundNothing) {
    Scene scene = lit_floor(R"(
        [[object]]
        shape = "quad"
        rotate = [170, 20, 0]
        translate = [-4, 2, -4]
        material = "lamp"
        grid = { count = [4, 1, 4], step = 2.5 })");
    scene.settings.trace.sampling = Sampling::bsdf;
    // Any light from the environment makes every last ray worth tracing.
    Scene traced = scene;
    traced.environment.source = vec3(1e-20f);
    for (const uint64_t copied_triangles : {0, 1000}) {
        RenderOptions options = shared_kernels;
        options.copied_triangles = copied_triangles;
        const FloatImage expected = render(traced, {64, 64}, 4, options);
        EXPECT_GT(mean_of(expected).g, 0.05);
        EXPECT_FLOAT_EQ(mean_of(render(scene, {64, 64}, 4, options)).g, mean_of(expected).g);
    }
}

TEST(Lights, InstancedLampsShareTheirTriangles) {
    const Scene scene = lit_floor(R"(
        [[object]]
        shape = "sphere"
        radius = 0.1
        material = "lamp"
        translate = [-49.5, 30, -49.5]
        grid = { count = [100, 1, 100], step = 1 })");
    ASSERT_GT(triangle_count(scene), 10'000'000);
    Renderer renderer(test_context(), scene, default_strategy(), scene.settings.trace, shared_kernels);
    EXPECT_LT(renderer.scene_bytes(), 10 << 20);
    // A sphere at the distance d and the angle a from the zenith gives the floor the radiance (r / d)^2 cos a.
    double expected = 0;
    for (const Instance& instance : std::span(scene.instances).subspan(1)) {
        expected += 0.01 * 30 / std::pow(glm::length(vec3(instance.transform[3])), 3);
    }
    render_still(renderer, view_of(scene, {8, 8}), 1024);
    EXPECT_NEAR(mean_of(renderer.read_radiance()).g / expected, 1, 0.02);
}

TEST(Lights, FacesWithoutAreaAndZeroNormalsChangeNothing) {
    Scene scene = lit_floor(square_lamp);
    scene.cameras[0] = {.position = {1, 0.5f, 4}};
    const FloatImage clean = render(scene, {32, 32}, 1);
    for (Geometry& geometry : scene.geometries) {
        geometry.triangles.insert(geometry.triangles.end(), {{0, 0, 0}, {0, 1, 1}, {2, 3, 2}});
        geometry.normals[1] = vec3(0);
    }
    EXPECT_TRUE(same_image(render(scene, {32, 32}, 1), clean));
}

TEST(Lights, TheEnvironmentIsUprightAndTurnsAboutY) {
    Scene scene = scene_from("camera = { position = [0, 0, 0], target = [0, 1, -1], fov = 1 }");
    FloatImage map(64, 32);
    for (int i = 0; i < 8 * 8; ++i) map.at(28 + i % 8, 4 + i / 8) = vec4(1, 2, 3, 1);
    scene.environment = {map, 2};
    EXPECT_THAT(mean_radiance(scene, 1), is_rgb(vec3(2, 4, 6), 1e-5f));
    scene.environment.rotation = 90;
    EXPECT_THAT(mean_radiance(scene, 1), is_rgb(0, 0));
    scene.cameras[0].target = {-1, 1, 0};
    EXPECT_THAT(mean_radiance(scene, 1), is_rgb(vec3(2, 4, 6), 1e-5f));
}

TEST(Lights, TheSkyIsBlueAndItsSunIsWhereItIsPut) {
    Scene scene = scene_from(R"(
        camera = { position = [0, 0, 0], target = [1, 1, 0], fov = 0.5 }
        environment = { type = "sky", sun_elevation = 45, sun_azimuth = 60, rotation = 30 })");
    EXPECT_GT(mean_radiance(scene, 1).g, 1000);
    scene.cameras[0].target = {-1, 1, 0};
    const vec3 sky = mean_radiance(scene, 1);
    EXPECT_TRUE(sky.r > 0 && sky.r < sky.g && sky.g < sky.b && sky.b < 1);
}

/// The error of one sample, relative to the mean.
double relative_noise(const Scene& scene) {
    const FloatImage image = render(scene, {128, 128}, 1);
    const double mean = mean_of(image).g;
    double squares = 0;
    for (const vec4& pixel : image.pixels) squares += std::pow(pixel.g / mean - 1, 2);
    return std::sqrt(squares / static_cast<double>(image.pixels.size()));
}

TEST(Lights, TenThousandLampsAreLittleNoisierThanTheFewNearby) {
    const auto noise_under = [](int side) {
        Scene scene = lit_floor(square_lamp);
        const uint32_t lamp = scene.instances[1].mesh;
        scene.instances.pop_back();
        for (int i = 0; i < side * side; ++i) {
            const vec2 place = 2.0f * (vec2(i % side, i / side) - 0.5f * (side - 1)) + vec2(0.6f, 0.3f);
            scene.instances.push_back(
                {lamp, glm::scale(glm::translate(mat4(1), {place.x, 1, place.y}), {0.05f, -1, 0.05f})});
        }
        return relative_noise(scene);
    };
    // Picking among all 10,000 alike would give a noise of about 40.
    const double few = noise_under(5), many = noise_under(101);
    EXPECT_LT(many, 1.5 * few);
    fmt::print("the noise of one sample: {:.2f} under 25 lamps, {:.2f} under 10,201\n", few, many);
}

TEST(Lights, AllTechniquesConvergeOnVeachsScene) {
    SKIP_WITHOUT_DATA();
    const Scene scene = load_scene(data_file("bench/veach-mis.glb"));
    constexpr int runs = 16;
    const ivec2 size(12, 8);
    const int samples = test_context().device().is_gpu ? 1 << 19 : 1 << 12;
    Renderer renderer(test_context(), scene, default_strategy(), {}, {});
    const double brightest =
        std::ranges::max(scene.materials, {}, [](const Material& m) { return m.emission.g; }).emission.g;
    struct Estimate {
        double mean = 0, squares = 0;
        double variance() const { return (squares - mean * mean) / (runs - 1); }
    };
    const auto estimate = [&](Sampling sampling) {
        std::vector<Estimate> pixels(size.x * size.y);
        for (uint32_t run = 0; run < runs; ++run) {
            View view = view_of(scene, size);
            view.trace = {.bounces = 1, .seed = run + runs * static_cast<uint32_t>(sampling), .sampling = sampling};
            render_still(renderer, view, samples);
            const FloatImage image = renderer.read_radiance();
            for (size_t i = 0; i < pixels.size(); ++i) {
                pixels[i].mean += image.pixels[i].g / runs;
                pixels[i].squares += std::pow(image.pixels[i].g, 2) / runs;
            }
        }
        return pixels;
    };
    const std::vector<Estimate> mis = estimate(Sampling::mis);
    for (const Sampling alone : {Sampling::lights, Sampling::bsdf}) {
        const std::vector<Estimate> other = estimate(alone);
        double total = 0, difference = 0;
        for (size_t i = 0; i < mis.size(); ++i) {
            // BSDF sampling finds the smallest lamp so seldom that the runs may not show its variance. That is
            // Poisson's.
            const double unseen = alone == Sampling::bsdf ? mis[i].mean * brightest / runs / samples : 0;
            const double error = std::sqrt(mis[i].variance() + other[i].variance() + unseen);
            EXPECT_NEAR(other[i].mean, mis[i].mean, 0.01 * mis[i].mean + 6 * error)
                << name_of(alone) << ", pixel " << i;
            total += mis[i].mean;
            difference += other[i].mean - mis[i].mean;
        }
        EXPECT_NEAR(difference / total, 0, 0.02) << name_of(alone);
    }
}

}  // namespace
}  // namespace rayscope::test
