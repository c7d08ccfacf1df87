#include "fixture.hpp"

namespace rayscope::test {
namespace {

const RenderOptions with_denoiser{.all_features = true, .movers = Movers(), .denoises = true};

/// Lit only by way of the ceiling, so that one sample is mostly noise.
Scene dim_room(const std::string& more = "") {
    return scene_from(R"(
        render.bounces = 3
        camera = { position = [0, 1, 1.9], target = [0, 0.8, 0], fov = 70 }
        light = { type = "spot", position = [1, 1.2, -1], direction = [0, 1, 0], intensity = 20 }
        material.red.base_color = [0.7, 0.1, 0.1]
        material.mirror = { base_color = 1, metallic = 1, roughness = 0 }
        object = [{ shape = "box", size = [4, 2.4, 4], translate = [0, 1.2, 0] },
                  { shape = "box", size = 0.7, translate = [-0.4, 0.35, 0], material = "red" },)" +
                      more + "]");
}

/// The mean absolute error, as a share of the reference's mean.
double error_of(const FloatImage& image, const FloatImage& reference) {
    FloatImage errors = image;
    for (size_t i = 0; i < errors.pixels.size(); ++i)
        errors.pixels[i] = glm::abs(image.pixels[i] - reference.pixels[i]);
    return mean_component(mean_of(errors)) / mean_component(mean_of(reference));
}

class Denoising : public testing::TestWithParam<Denoiser> {
protected:
    /// The network was trained on larger pictures than the filter needs.
    static int scale() { return GetParam() == Denoiser::network ? 2 : 1; }

    void open(Scene source) {
        scene = std::move(source);
        view = view_of(scene, scale() * ivec2(96, 64));
        view.denoises = true;
        view.denoiser = GetParam();
        view.is_live = true;
        view.trace.guiding = false;
        renderer.emplace(test_context(), scene, default_strategy(), view.trace, with_denoiser);
    }

    FloatImage frame(float undenoised_share = 0) {
        renderer->set_view(view);
        renderer->submit({.undenoised_share = undenoised_share});
        renderer->wait();
        return renderer->read_radiance();
    }

    FloatImage after_sliding() {
        for (int step = 0; step < 24; ++step) {
            view.camera.position.x += 0.02f;
            frame();
        }
        return renderer->read_radiance();
    }

    FloatImage raw(int samples) {
        View plain = view;
        plain.denoises = false;
        render_still(*renderer, plain, samples);
        return renderer->read_radiance();
    }

    /// The same samples as the denoised view takes, whose random numbers differ from those of a plain one.
    FloatImage film_of(int samples) {
        renderer->set_view(view);
        renderer->restart();
        renderer->submit({.samples = samples, .undenoised_share = 1});
        renderer->wait();
        return renderer->read_radiance();
    }

    Scene scene;
    View view;
    std::optional<Renderer> renderer;
};

TEST_P(Denoising, OneSampleInMotionBeatsSixteenRawOnesAndKeepsTheLight) {
    open(dim_room());
    const FloatImage denoised = after_sliding(), reference = raw(512);
    EXPECT_LT(error_of(denoised, reference), error_of(raw(16), reference));
    EXPECT_LT(error_of(denoised, reference), 0.9 * error_of(frame(), reference)) << "which has no history";
    EXPECT_NEAR(mean_component(mean_of(denoised)) / mean_component(mean_of(reference)), 1, 0.05);
}

TEST_P(Denoising, AShiftedLensKeepsItsHistory) {
    open(dim_room());
    view.camera.shift = {0.5f, -0.5f};
    const FloatImage denoised = after_sliding(), reference = raw(512);
    const double factor = GetParam() == Denoiser::filter ? 0.5 : 0.9;
    EXPECT_LT(error_of(denoised, reference), factor * error_of(frame(), reference)) << "which has no history";
}

TEST_P(Denoising, AMirrorKeepsTheEdgesOfWhatItShows) {
    open(dim_room(
        R"({ shape = "quad", size = [3.9, 2.3], rotate = [90, 0, 0], translate = [0, 1.2, -1], material = "mirror" })"));
    const FloatImage denoised = after_sliding(), reference = raw(256);
    // The red box and its image are the only pixels with little green.
    const auto is_red = [](vec4 pixel) { return pixel.g < 0.4f * pixel.r; };
    int red = 0, mistaken = 0;
    for (size_t i = 0; i < reference.pixels.size(); ++i) {
        red += is_red(reference.pixels[i]);
        mistaken += is_red(reference.pixels[i]) != is_red(denoised.pixels[i]);
    }
    EXPECT_GT(red, 400);
    EXPECT_LT(mistaken, red / 8);
}

TEST_P(Denoising, AMovedObjectLeavesNoGhost) {
    open(dim_room());
    for (int step = 0; step < 8; ++step) frame();
    const ivec2 on_the_box = scale() * ivec2(38, 46);
    const auto redness = [&](const FloatImage& image) {
        const vec4 pixel = image.at(on_the_box.x, on_the_box.y);
        return pixel.r / pixel.g;
    };
    ASSERT_GT(redness(frame()), 4);
    scene.instances[1].transform[3].x += 1.5f;
    renderer->update(scene, {.instances = {1}});
    EXPECT_LT(redness(frame()), 1.5);
}

TEST_P(Denoising, GivesWayToTheFilmExactly) {
    open(dim_room());
    for (int step = 0; step < 3; ++step) frame();
    const FloatImage last = frame(1);
    EXPECT_TRUE(same_image(last, film_of(4)));
}

TEST_P(Denoising, ExtraLayersChangeNothingAndAreNotFiltered) {
    open(dim_room());
    render_still(*renderer, view, 3);
    const FloatImage alone = renderer->read_radiance();
    view.extra_layers = {Layer::albedo};
    render_still(*renderer, view, 3);
    EXPECT_TRUE(renderer->read_radiance().pixels == alone.pixels);

    const FloatImage albedo = renderer->read_layer(Layer::albedo).mean;
    film_of(3);
    EXPECT_TRUE(renderer->read_layer(Layer::albedo).mean.pixels == albedo.pixels);
}

TEST_P(Denoising, LeavesAUniformPictureAloneThroughChangesOfSize) {
    open(scene_from("camera.position = [0, 0, 1]\nenvironment = { type = 'color', color = [0.2, 0.5, 3] }"));
    for (const ivec2 size : {ivec2(17, 13), ivec2(1, 1), ivec2(40, 9), ivec2(8, 8)}) {
        view.size = size;
        EXPECT_THAT(frame().pixels, testing::Each(is_rgb(vec3(0.2, 0.5, 3), 1e-4)));
    }
}

class NetworkInMotion : public Denoising {
protected:
    /// What is left of a change to the scene after four frames, as a share of the change, in the pixels where that is
    /// large.
    double trace_after(const std::function<void()>& change, const SceneChanges& changes) {
        // The pixels are chosen and weighted by renders of their own. With a single pair, the fireflies that the change
        // happens to add or remove would count as a trace, however long ago it was.
        const auto two_renders = [&] {
            std::array<FloatImage, 2> both;
            for (const int i : {1, 0}) {
                view.trace.seed = i;
                both[i] = raw(64);
            }
            return both;
        };
        const auto [before, other_before] = two_renders();
        const auto step = [&] {
            view.camera.position.x += 1e-5f;
            return frame();
        };
        for (int i = 0; i < 32; ++i) step();
        change();
        renderer->update(scene, changes);
        for (int i = 0; i < 3; ++i) step();
        const FloatImage shown = step();
        const auto [after, other_after] = two_renders();
        double left = 0, whole = 0;
        for (size_t i = 0; i < shown.pixels.size(); ++i) {
            const float weight = other_before.pixels[i].y - other_after.pixels[i].y;
            if (std::abs(weight) < 0.2f * (other_before.pixels[i].y + other_after.pixels[i].y)) continue;
            left += (shown.pixels[i].y - after.pixels[i].y) * weight;
            whole += (before.pixels[i].y - after.pixels[i].y) * weight;
        }
        return left / whole;
    }

    /// The box is above the view, which shows only its shadow.
    void open_lit_room() {
        open(scene_from(R"(
            render.bounces = 3
            camera = { position = [0, 1.2, 1.5], target = [0, 0, 0], fov = 45 }
            light = [{ type = "point", position = [0, 2.3, 0], intensity = 8 },
                     { type = "point", position = [1.5, 1.5, 1.5], intensity = 1 }]
            object = [{ shape = "box", size = [4, 2.4, 4], translate = [0, 1.2, 0] },
                      { shape = "box", size = 0.25, translate = [-0.15, 1.5, 0] }])"));
    }
};

TEST_P(NetworkInMotion, ALightThatIsSwitchedOffLeavesLittleTrace) {
    open_lit_room();
    EXPECT_LT(trace_after([&] { scene.lights[0].intensity = vec3(0); }, {.lights = true}), 0.1);
}

TEST_P(NetworkInMotion, TheShadowOfAMovedBoxFades) {
    open_lit_room();
    EXPECT_LT(trace_after([&] { scene.instances[1].transform[3].x += 0.3f; }, {.instances = {1}}), 0.1);
}

TEST_P(NetworkInMotion, UpscalingResolvesStripesThatTheTracedPixelsCannot) {
    // Each stripe and each gap is one pixel of the full size wide.
    open(scene_from(R"(
        camera = { position = [0, 5, 0], up = [0, 0, -1], orthographic_height = 32 }
        environment = { type = "color", color = 1 }
        material.dark = { base_color = 0.2, specular = 0 }
        material.light = { base_color = 0.8, specular = 0 }
        object = [{ shape = "quad", size = [1, 40], translate = [-23.5, 0, 0], material = "dark", grid = { count = [24, 1, 1], step = 2 } },
                  { shape = "quad", size = [1, 40], translate = [-22.5, 0, 0], material = "light", grid = { count = [24, 1, 1], step = 2 } }])"));
    view.size = {48, 32};
    view.upscales = true;
    FloatImage picture;
    for (int i = 0; i < 16; ++i) {
        view.camera.position.y += 0.01f;
        picture = frame();
    }
    std::array<double, 2> columns{};
    for (size_t i = 0; i < picture.pixels.size(); ++i) columns[i % 2] += picture.pixels[i].x / (24 * 32);
    // Plain enlarging would give 0.5 in both.
    EXPECT_NEAR(columns[0] + columns[1], 0.2 + 0.8, 0.05);
    EXPECT_GT(columns[1] - columns[0], 0.6 * (0.8 - 0.2));

    view.size = {47, 31};
    renderer->set_view(view);
    renderer->submit({.display = DisplaySettings{.auto_exposure = true}, .pick = ivec2(46, 30)});
    const Picked picked = renderer->wait().picked.value();
    EXPECT_EQ(picked.value, renderer->read_radiance().at(46, 30));
    EXPECT_EQ(renderer->read_picture({}).pixels.size(), 47 * 31);
}

INSTANTIATE_TEST_SUITE_P(, NetworkInMotion, testing::Values(Denoiser::network));
INSTANTIATE_TEST_SUITE_P(, Denoising, testing::Values(Denoiser::network, Denoiser::filter),
                         [](const auto& test) { return std::string(name_of(test.param)); });

}  // namespace
}  // namespace rayscope::test
