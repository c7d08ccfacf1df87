// Guided renders, against unguided ones and against each other. samplers_test.cpp checks the guided densities.

#include "fixture.hpp"
#include "import/load.hpp"

namespace rayscope::test {
namespace {

/// A picture of this size is guided from sample 64 on.
constexpr ivec2 small_size(48, 48);
constexpr uint32_t late_sample = 256;

double brightness(vec4 pixel) {
    return mean_component(vec3(pixel));
}

/// The variance of a pixel, from two pictures that differ only in their seeds.
double variance_between(const FloatImage& a, const FloatImage& b) {
    double sum = 0;
    for (size_t i = 0; i < a.pixels.size(); ++i) sum += std::pow(brightness(a.pixels[i] - b.pixels[i]), 2) / 2;
    return sum / static_cast<double>(a.pixels.size());
}

bool has_stage(const FrameReport& report, std::string_view name) {
    return std::ranges::count(report.times.stages, name, &StageTime::name) > 0;
}

class Guiding : public testing::Test {
protected:
    void open(Scene source) {
        scene = std::move(source);
        view = view_of(scene, small_size);
        view.first_sample = late_sample;
        // The guide's kernels take long to build with every feature. With these additions, most tests share one build.
        scene.materials.push_back({.emission = vec3(1)});
        scene.lights.push_back({.intensity = vec3(0)});
        const RenderOptions options{.movers = Movers()};
        renderer.emplace(test_context(), scene, default_strategy(), view.trace, options);
    }

    /// The camera does not see the slit itself, whose edges have noise of another kind.
    void open_slit_room() { open(load_scene(project_file("scenes/slit.toml"))); }

    FloatImage picture(int samples) {
        render_still(*renderer, view, samples);
        return renderer->read_radiance();
    }

    std::array<FloatImage, 2> two_pictures(int samples, bool guiding) {
        std::array<FloatImage, 2> pictures;
        view.trace.guiding = guiding;
        for (uint32_t seed = 0; seed < pictures.size(); ++seed) {
            view.trace.seed = seed;
            pictures[seed] = picture(samples);
        }
        return pictures;
    }

    /// Expects the same light in each quarter of the picture, and returns the guided variance over the unguided one.
    double compare_with_unguided(int samples) {
        const auto guided = two_pictures(samples, true), plain = two_pictures(samples, false);
        for (int quarter = 0; quarter < 4; ++quarter) {
            const ivec2 size = small_size / 2, corner = ivec2(quarter % 2, quarter / 2) * size;
            double difference = 0, squares = 0;
            for (int i = 0; i < size.x * size.y; ++i) {
                const ivec2 at = corner + ivec2(i % size.x, i / size.x);
                for (size_t seed = 0; seed < guided.size(); ++seed) {
                    const double step = brightness(guided[seed].at(at.x, at.y) - plain[seed].at(at.x, at.y));
                    difference += step;
                    squares += step * step;
                }
            }
            EXPECT_LT(std::abs(difference), 4 * std::sqrt(squares)) << "in quarter " << quarter;
        }
        return variance_between(guided[0], guided[1]) / variance_between(plain[0], plain[1]);
    }

    FrameReport frame(const FrameRequest& request = {}) {
        renderer->set_view(view);
        renderer->submit(request);
        return renderer->wait();
    }

    /// The variance of a single live sample, after the given number of frames.
    double live_variance(int frames) {
        for (int i = 0; i < frames; ++i) frame();
        std::array<FloatImage, 2> pictures;
        for (FloatImage& each : pictures) {
            view.first_sample += 1000;
            frame({.samples = 8});
            each = renderer->read_radiance();
        }
        return variance_between(pictures[0], pictures[1]);
    }

    Scene scene;
    View view;
    std::optional<Renderer> renderer;
};

/// A closed box with a wall across it. Each half has a lamp, and the camera sees only the half at +z.
Scene two_rooms() {
    return scene_from(R"(
        render.bounces = 2
        camera = { position = [0, 0, 3.5], target = [0, -1, 0], fov = 60 }
        light = [{ type = "point", position = [0, 0.5, 2], intensity = 1 },
                 { type = "point", position = [0, 0.5, -1], intensity = 100 }]
        material.wall = { base_color = 0.3, specular = 0 }
        object = [{ shape = "box", size = [4, 2, 8], material = "wall" },
                  { shape = "box", size = [5, 3, 0.1], material = "wall" }])");
}

TEST_F(Guiding, FindsASlitWithoutChangingThePicture) {
    open_slit_room();
    EXPECT_LT(compare_with_unguided(64), 0.5);
}

TEST_F(Guiding, LearnsWhichLampIsHidden) {
    open(two_rooms());
    EXPECT_LT(compare_with_unguided(16), 0.05);
}

TEST_F(Guiding, KeepsThePictureWithEveryKindOfLightAndMaterial) {
    open(scene_from(R"(
        camera = { position = [0, 0.2, 1.9], target = [0, -0.5, 0], fov = 60 }
        environment.type = "sky"
        light = [{ type = "spot", position = [1, 0.9, 0], intensity = 3 },
                 { type = "directional", direction = [0.3, -1, -0.2], angular_radius = 10 }]
        material.wall = { base_color = [0.8, 0.6, 0.5], roughness = 0.6 }
        material.pane = { transmission = 1, roughness = 0, base_color = 0.9 }
        material.glass = { transmission = 1, solid = true, roughness = 0.3 }
        material.metal = { metallic = 1, roughness = 0.5, clearcoat = 1, clearcoat_roughness = 0.3 }
        material.lamp.emission = [2, 3, 4]
        object = [{ shape = "quad", size = 4, translate = [0, -1, 0], material = "wall" },
                  { shape = "box", size = [4, 2, 0.1], translate = [0, 0, -2], grid = { count = [1, 1, 2], step = 4 }, material = "wall" },
                  { shape = "box", size = [0.1, 2, 4], translate = [-2, 0, 0], grid = { count = [2, 1, 1], step = 4 }, material = "wall" },
                  { shape = "quad", size = 4, translate = [0, 1, 0], material = "pane" },
                  { shape = "sphere", radius = 0.4, translate = [-0.5, -0.6, 0], material = "glass" },
                  { shape = "sphere", radius = 0.4, translate = [0.5, -0.6, 0], material = "metal" },
                  { shape = "box", size = 0.2, translate = [-1.5, 0.5, 1], grid = { count = [4, 1, 1], step = 1 }, material = "lamp" }])"));
    ASSERT_TRUE(has_stage(frame(), "guide training"));
    EXPECT_NE(compare_with_unguided(64), 1);
}

TEST_F(Guiding, KeepsAGlowingRoomAtItsClosedForm) {
    open(scene_from(R"(
        render.bounces = 3
        camera = { position = [0.3, 0.2, 0.5], fov = 80 }
        material.wall = { base_color = 0.5, specular = 0, emission = 1, double_sided = true }
        object = { shape = "box", size = 2, material = "wall" })"));
    EXPECT_THAT(mean_of(picture(32)), is_rgb(vec3(1 + 0.5 + 0.25 + 0.125), 0.006));
    EXPECT_TRUE(has_stage(frame({.samples = 64}), "guide update"));
}

TEST_F(Guiding, DependsOnlyOnTheSamplesIndex) {
    open_slit_room();
    view.first_sample = 0;
    const FloatImage whole = picture(100);
    EXPECT_EQ(picture(100).pixels, whole.pixels);

    // The later part comes first, on a renderer that has seen nothing else.
    open_slit_room();
    view.first_sample = 75;
    FloatImage sum = picture(25);
    view.first_sample = 0;
    const FloatImage start = picture(75);
    for (size_t i = 0; i < sum.pixels.size(); ++i) sum.pixels[i] = 0.25f * sum.pixels[i] + 0.75f * start.pixels[i];
    EXPECT_EQ(agreeing_share(sum, whole), 1);

    open_slit_room();
    view.first_sample = 0;
    view.region = {{13, 7}, {10, 9}};
    const FloatImage part = picture(100);
    for (int i = 0; i < 90; ++i) ASSERT_EQ(part.pixels[i], whole.at(13 + i % 10, 7 + i / 10)) << i;
}

TEST_F(Guiding, GivesTheSameImageInBothPipelines) {
    open_slit_room();
    const FloatImage expected = picture(2);
    Strategy other = default_strategy();
    other.pipeline = other.pipeline == Pipeline::wavefront ? Pipeline::megakernel : Pipeline::wavefront;
    renderer->set_method({other});
    view.first_sample = 0;
    picture(65);  // the guide starts again, with the other strategy in use
    view.first_sample = late_sample;
    EXPECT_TRUE(same_image(picture(2), expected));
}

TEST_F(Guiding, LeavesShortRendersAndModelsInTheOpenAlone) {
    const auto is_unchanged = [&](int samples) {
        return two_pictures(samples, true)[0].pixels == two_pictures(samples, false)[0].pixels;
    };
    open_slit_room();
    EXPECT_FALSE(is_unchanged(1));
    view.first_sample = 0;
    EXPECT_TRUE(is_unchanged(16));

    open(scene_from(R"(
        environment = { type = "color", color = 1 }
        camera.position = [0, 2, 3]
        object = [{ shape = "quad", size = 8, translate = [0, -0.5, 0] }, { shape = "torus" }])"));
    EXPECT_TRUE(is_unchanged(1));
}

TEST_F(Guiding, ALiveViewKeepsWhatItLearnedAndFollowsAnEdit) {
    open(two_rooms());
    view.is_live = true;
    view.trace.guiding = false;
    const double unguided = live_variance(0);
    view.trace.guiding = true;
    EXPECT_LT(live_variance(30), 0.05 * unguided);
    view.camera.position.x += 0.2f;
    EXPECT_LT(live_variance(0), 0.05 * unguided) << "after the camera has moved";

    // The hidden lamp moves to the other side of the visible one, so the two change places in the light BVH.
    scene.lights[1].position.z = 4.5f;
    renderer->update(scene, {.lights = true});
    EXPECT_GT(live_variance(0), 0.05 * unguided) << "what was learned is wrong now";
    EXPECT_LT(live_variance(28), 0.05 * unguided) << "30 frames after the edit, which is half a second";
}

TEST_F(Guiding, ALiveViewNeverWaitsUnlessItMay) {
    open_slit_room();
    view.is_live = true;
    int builds = 0;
    FrameReport report;
    for (int i = 0; i < 5; ++i) {
        report = frame({.may_wait = false});
        if (!report.build_missing_kernels) continue;
        EXPECT_FALSE(has_stage(report, "guide update"));
        report.build_missing_kernels();
        ++builds;
    }
    EXPECT_EQ(builds, 2) << "the probe's kernel, and then the others";
    EXPECT_TRUE(has_stage(report, "guide update"));
}

TEST_F(Guiding, TheCacheGivesManyBouncesForFewRays) {
    open(scene_from(R"(
        render.bounces = 8
        camera = { position = [0.3, 0.2, 0.5], fov = 80 }
        material.wall = { base_color = [0.8, 0.5, 0.2], specular = 0, emission = 1, double_sided = true }
        object = { shape = "box", size = 2, material = "wall" })"));
    view.is_live = view.denoises = true;
    view.trace.guiding = false;
    const uint64_t plain_rays = frame().rays;
    view.trace.guiding = true;
    FrameReport report;
    for (int i = 0; i < 40; ++i) {
        view.camera.position.x += 1e-3f;
        report = frame();
    }
    EXPECT_LT(report.rays, 0.6 * static_cast<double>(plain_rays));
    const vec3 albedo(0.8f, 0.5f, 0.2f), geometric_series = (1.0f - glm::pow(albedo, vec3(9))) / (1.0f - albedo);
    EXPECT_THAT(vec3(mean_of(renderer->read_radiance())) / geometric_series, is_rgb(vec3(1), 0.04))
        << "any number of bounces would give 1.15";
}

}  // namespace
}  // namespace rayscope::test
