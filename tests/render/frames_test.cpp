// Strategies, the film, and the way from it to a picture.

#include <random>

#include "compute/tracing.hpp"
#include "core/files.hpp"
#include "fixture.hpp"
#include "render/waves.hpp"

namespace rayscope::test {
namespace {

Scene small_scene() {
    return scene_from(R"(
        render.bounces = 5
        camera = { position = [0, 2, 5], target = [0, 0.5, 0] }
        environment.type = "sky"
        material.gold = { base_color = [1, 0.8, 0.3], metallic = 1, roughness = 0.3 }
        material.lamp.emission = 4
        object = [{ shape = "quad", size = 6 },
                  { shape = "torus", translate = [-1, 0.5, 0], material = "gold" },
                  { shape = "box", translate = [1, 0.6, 0], material = "lamp" }])");
}

FloatImage picture_of(Renderer& renderer, const View& view, int samples = 1) {
    render_still(renderer, view, samples);
    return renderer.read_radiance();
}

bool is_valid(const std::vector<Choice>& choices) {
    return objection_to(changed(default_strategy(), choices), test_context().device()).empty();
}

/// Each value of each axis on its own, and a seeded sample of pairs.
std::vector<std::vector<Choice>> strategy_matrix() {
    std::vector<Choice> singles;
    for (const Axis& axis : strategy_axes()) {
        for (size_t value = 0; value < axis.values.size(); ++value) {
            if (value != axis.get(default_strategy()) && is_valid({{&axis, value}})) singles.push_back({&axis, value});
        }
    }
    std::vector<std::vector<Choice>> matrix;
    matrix.reserve(singles.size());
    for (const Choice& single : singles) matrix.push_back({single});
    for (std::mt19937 random(3); matrix.size() < singles.size() + 4;) {
        const Choice a = singles[random() % singles.size()], b = singles[random() % singles.size()];
        if (a.axis != b.axis && is_valid({a, b})) matrix.push_back({a, b});
    }
    return matrix;
}

TEST(Strategies, AllGiveTheSameImageAtAwkwardSizes) {
    const Scene scene = small_scene();
    Renderer renderer(test_context(), scene, default_strategy(), scene.settings.trace);
    for (const ivec2 size : {ivec2(1, 1), ivec2(17, 13), ivec2(1921, 1081)}) {
        View view = view_of(scene, size);
        if (size.x > 100) view.trace.bounces = 1;
        renderer.set_method({default_strategy()});
        const FloatImage expected = picture_of(renderer, view);
        ASSERT_EQ(std::ranges::count(expected.pixels, 1, &vec4::w), size.x * size.y) << "every pixel is written";
        for (const std::vector<Choice>& choices : strategy_matrix()) {
            // Another seed first, so that a pixel that is left out cannot keep the right value.
            View other = view;
            other.trace = {.bounces = 0, .seed = 9, .transparent_background = true};
            picture_of(renderer, other);
            renderer.set_method({strategy_for(test_context().device(), choices)});
            const FloatImage image = picture_of(renderer, view);
            EXPECT_TRUE(same_image(image, expected)) << size.x << ": " << describe(choices);
            EXPECT_EQ(std::ranges::count(image.pixels, 1, &vec4::w), size.x * size.y);
        }
    }
}

TEST(Strategies, EachRegionIsThatRectangleOfTheFullImage) {
    const Scene scene = small_scene();
    Renderer renderer(test_context(), scene, default_strategy(), scene.settings.trace);
    View view = view_of(scene, {301, 203});
    view.trace.bounces = 2;
    const FloatImage whole = picture_of(renderer, view, 2);
    for (const Pipeline pipeline : {Pipeline::wavefront, Pipeline::megakernel}) {
        for (size_t way = 0; way < names_of(RegionWay{}).size(); ++way) {
            Strategy strategy = default_strategy();
            strategy.pipeline = pipeline;
            strategy.region = static_cast<RegionWay>(way);
            renderer.set_method({strategy});
            for (const Region region :
                 {Region{{45, 3}, {256, 191}}, Region{{300, 202}, {1, 1}}, Region{{0, 70}, {17, 13}}}) {
                view.region = region;
                FloatImage expected(region.size.x, region.size.y);
                for (int i = 0; i < std::ssize(expected.pixels); ++i) {
                    expected.pixels[i] =
                        whole.at(region.origin.x + i % region.size.x, region.origin.y + i / region.size.x);
                }
                EXPECT_TRUE(same_image(picture_of(renderer, view, 2), expected)) << name_of(strategy.region);
            }
        }
    }
}

TEST(Strategies, AShownRegionLeavesThePictureAroundIt) {
    const Scene scene = small_scene();
    Renderer renderer(test_context(), scene, default_strategy(), scene.settings.trace);
    const auto shown_for = [&](uint32_t seed, std::optional<Region> region) {
        View view = view_of(scene, {70, 50});
        view.trace.seed = seed;
        view.region = region;
        ByteImage picture(70, 50);
        renderer.set_view(view);
        renderer.submit({1, DisplaySettings(), read_into(picture)});
        renderer.wait();
        return picture;
    };
    for (const char* way : {"region=offset", "region=aligned", "region=mask", "region=crop"}) {
        renderer.set_method({strategy_for(test_context().device(), std::array{parse_choice(way)})});
        const ByteImage inside = shown_for(1, {}), outside = shown_for(2, {}),
                        both = shown_for(1, Region{{37, 9}, {21, 30}});
        int wrong = 0;
        for (int i = 0; i < 70 * 50; ++i) {
            const bool is_inside = i % 70 >= 37 && i % 70 < 58 && i / 70 >= 9 && i / 70 < 39;
            wrong += glm::distance(vec4(both.pixels[i]), vec4((is_inside ? inside : outside).pixels[i])) > 2;
        }
        EXPECT_LE(wrong, 3) << way;
    }
}

TEST(Strategies, ARegionKeepsTheWholePicturesExposureAcrossRestarts) {
    const Scene scene = scene_from(R"(
        render.bounces = 0
        camera = { position = [0, 0, 1], fov = 90 }
        environment = { type = "color", color = 4 }
        material.dim = { base_color = 0, emission = 0.5 }
        object = { shape = "quad", size = 0.5, rotate = [90, 0, 0], material = "dim" })");
    Renderer renderer(test_context(), scene, default_strategy(), scene.settings.trace, shared_kernels);
    View view = view_of(scene, {64, 64});
    const auto shown_centre = [&] {
        ByteImage picture(64, 64);
        renderer.set_view(view);
        renderer.restart();
        renderer.submit({1, DisplaySettings{.auto_exposure = true}, read_into(picture)});
        renderer.wait();
        return picture.at(32, 32).r;
    };
    const int in_whole = shown_centre();
    view.region = Region{{28, 28}, {8, 8}};
    // An A/B test sets the view anew for each run.
    for (int run = 0; run < 3; ++run, ++view.trace.seed) EXPECT_EQ(shown_centre(), in_whole) << run;
}

TEST(Strategies, MaskingATinyRegionKeepsLaunchesBounded) {
    const View view{.size = {4096, 4096}, .region = Region{{0, 0}, {1, 1}}};
    for (const WaveLaunch& wave : plan_waves(view, {.region = RegionWay::mask}, 1 << 21, 0, 4))
        EXPECT_EQ(wave.pixels.items[2], 1);
}

TEST(Waves, ShrinkOnASlowGpuAndGrowOnAFastOne) {
    WaveLimit limit({.is_gpu = true, .shares_host_memory = true, .global_memory = uint64_t{8} << 30});
    EXPECT_EQ(limit.paths(), 1 << 16);
    const auto settle = [&](double ms_per_path) {
        for (int frame = 0; frame < 3; ++frame) limit.record(limit.paths(), limit.paths() * ms_per_path);
        return limit.paths() * ms_per_path;
    };
    EXPECT_EQ(settle(1e-6), (1 << 19) * 1e-6);
    limit.record(32, 5);
    EXPECT_EQ(limit.paths(), 1 << 19) << "a tiny wave changes nothing";
    for (const double ms_per_path : {1e-3, 5e-3, 1e-3})
        EXPECT_THAT(settle(ms_per_path), testing::AllOf(testing::Gt(25), testing::Le(100)));
    settle(1e-6);
    EXPECT_LE(limit.paths() * 5e-3, 300) << "the costly view may come back";
}

TEST(Waves, StillFillAGpuThatOtherProgramsKeepBusyAndGrowBack) {
    WaveLimit limit({.is_gpu = true, .compute_units = 132, .global_memory = uint64_t{80} << 30});
    for (int frame = 0; frame < 20; ++frame) limit.record(limit.paths(), 400);
    EXPECT_EQ(limit.paths(), 1 << 17);
    limit.record(limit.paths(), 0.2);
    EXPECT_EQ(limit.paths(), 1 << 21);
}

TEST(Waves, OfAnySizeGiveTheSameBatch) {
    const Scene scene = small_scene();
    View view = view_of(scene, {200, 150});
    view.trace.guiding = false;
    view.batch = {view.camera, view.camera, view.camera};
    view.batch[1].position.x += 1;
    view.batch[2].position.y += 1;
    std::vector<std::vector<float>> pictures;
    for (const bool is_integrated : {false, true}) {
        Device device = gpu_form_context().device();
        device.shares_host_memory = is_integrated;
        Renderer renderer(Context(device), scene, strategy_for(device), view.trace);
        render_still(renderer, view, 1);
        auto& values = pictures.emplace_back(3 * 200 * 150 * 4);
        renderer.queue().read("read back", renderer.pack_layer({Layer::picture, LayerFormat::Form::rgba}, {}),
                              std::as_writable_bytes(std::span(values)));
        renderer.queue().finish();
    }
    EXPECT_GT(plan_waves(view, {}, 1 << 16, 0, 1).size(), 1);
    EXPECT_TRUE(pictures[0] == pictures[1]);
}

TEST(Strategies, InvalidCombinationsSayWhy) {
    const auto choosing = [](const Device& device, const char* first, const char* second) {
        return [=] { strategy_for(device, std::array{parse_choice(first), parse_choice(second)}); };
    };
    const Device gpu{.name = "Card", .is_gpu = true, .max_group_size = 64};
    EXPECT_THAT(choosing(gpu, "camera=value", "upload=blocking"), fails_with("writes no buffer"));
    EXPECT_THAT(choosing(gpu, "camera=value", "lanes=packet"), fails_with("Card is not a CPU"));
    EXPECT_THAT(choosing(gpu, "camera=value", "warps=vote"), fails_with("sub-groups"));
    EXPECT_THAT(choosing(gpu, "camera=value", "workgroup=128"), fails_with("64"));
}

TEST(Strategies, CamerasSwitchBetweenFramesWithNothingMadeAndNothingLost) {
    const Scene scene = small_scene();
    Renderer renderer(test_context(), scene, default_strategy(), scene.settings.trace);
    const FloatImage expected = picture_of(renderer, view_of(scene, {17, 13}), 1000);
    renderer.submit({1, DisplaySettings{.auto_exposure = true}});
    renderer.restart();
    Strategy strategy = default_strategy();
    for (size_t route = 0; route < names_of(strategy.camera).size(); ++route) {
        strategy.camera = static_cast<CameraRoute>(route);
        renderer.prepare({strategy}, renderer.view());
    }
    reset_api_summary();
    for (size_t frame = 0; frame < 1000; ++frame) {
        strategy.camera = static_cast<CameraRoute>(frame % names_of(strategy.camera).size());
        renderer.set_method({strategy});
        renderer.submit({1, DisplaySettings{.auto_exposure = true}});
        if (renderer.frames_in_flight() < Renderer::max_frames_in_flight) continue;
        const FrameReport report = renderer.wait();
        EXPECT_EQ(report.times.stages.at(0).name, "camera upload");
        EXPECT_EQ(report.times.stages[0].on_host, report.strategy.camera == CameraRoute::value);
    }
    EXPECT_EQ(objects_created(api_summary()), 0);
    EXPECT_EQ(renderer.accumulated_samples(), 1000);
    EXPECT_TRUE(same_image(renderer.read_radiance(), expected));
}

TEST(Frames, EachInFlightKeepsItsOwnCamera) {
    const Scene scene = small_scene();
    Renderer renderer(test_context(), scene, default_strategy(), scene.settings.trace);
    std::vector<ByteImage> pictures(Renderer::max_frames_in_flight, ByteImage(32, 32));
    std::vector<View> views(pictures.size(), view_of(scene, {32, 32}));
    for (size_t i = 0; i < views.size(); ++i) {
        views[i].camera.position.x += i;
        renderer.set_view(views[i]);
        renderer.submit({4, DisplaySettings(), read_into(pictures[i])});
    }
    while (renderer.frames_in_flight() > 0) renderer.wait();
    for (size_t i = 0; i < views.size(); ++i) {
        render_still(renderer, views[i], 4);
        EXPECT_TRUE(renderer.read_picture({}).pixels == pictures[i].pixels) << i;
    }
}

TEST(Frames, SamplesDependOnlyOnSeedPixelAndIndex) {
    const Scene scene = small_scene();
    Renderer renderer(test_context(), scene, default_strategy(), scene.settings.trace);
    View view = view_of(scene, {41, 30});
    const FloatImage whole = picture_of(renderer, view, 6);

    renderer.restart();
    for (const int samples : {1, 3, 2}) renderer.submit({samples});
    while (renderer.frames_in_flight() > 0) renderer.wait();
    EXPECT_EQ(agreeing_share(renderer.read_radiance(), whole, 0), 1) << "however frames divide them";

    FloatImage halves = picture_of(renderer, view, 3);
    view.first_sample = 3;
    const FloatImage second = picture_of(renderer, view, 3);
    for (size_t i = 0; i < halves.pixels.size(); ++i) halves.pixels[i] = (halves.pixels[i] + second.pixels[i]) / 2.0f;
    EXPECT_EQ(agreeing_share(halves, whole, 1e-5f), 1);

    view.first_sample = 0;
    view.trace.seed = 1;
    EXPECT_LT(agreeing_share(picture_of(renderer, view, 6), whole), 0.5);
}

TEST(Frames, LayersRenderedTogetherEqualEachAloneAndShareTheirCameraRays) {
    const Scene scene = small_scene();
    Renderer renderer(test_context(), scene, default_strategy(), scene.settings.trace);
    View together = view_of(scene, {41, 30});
    together.region = Region{{3, 5}, {30, 20}};
    together.trace.transparent_background = true;
    const uint64_t picture_rays = render_still(renderer, together, 3).rays;
    together.extra_layers = {Layer::albedo, Layer::depth, Layer::normal};
    for (const char* way : {"region=crop", "region=offset"}) {
        renderer.set_method({strategy_for(test_context().device(), std::array{parse_choice(way)})});
        EXPECT_EQ(render_still(renderer, together, 3).rays, picture_rays);
        std::map<Layer, LayerImage> images;
        for (const Layer layer : together.layers()) images[layer] = renderer.read_layer(layer);
        for (const auto& [layer, image] : images) {
            View alone = together;
            alone.extra_layers.clear();
            alone.trace.layer = layer;
            EXPECT_TRUE(picture_of(renderer, alone, 3).pixels == image.mean.pixels) << way << ' ' << name_of(layer);
            EXPECT_EQ(renderer.read_layer(layer).dropped, image.dropped);
        }
    }
}

TEST(Frames, RefuseASceneThatIsNotValid) {
    Scene scene = small_scene();
    scene.meshes[0].parts[0].material = 99;
    EXPECT_THAT([&] { render(scene, {1, 1}, 1); }, fails_with("99"));
}

TEST(Frames, CountTheirRays) {
    // In a closed room that is lit from inside, each bounce has a shadow ray and a next ray. The last ray is traced
    // only if it could find light, which it never can from a point.
    Scene scene = scene_from(R"(
        render.bounces = 3
        camera.position = [0.1, 0.1, 0.1]
        light = { type = "point", position = [0, 0, 0] }
        material.wall.specular = 0
        object = { shape = "box", material = "wall" })");
    for (const Pipeline pipeline : {Pipeline::megakernel, Pipeline::wavefront}) {
        for (const int sky : {0, 1}) {
            scene.environment.source = vec3(sky);
            Renderer renderer(test_context(), scene, {.pipeline = pipeline}, scene.settings.trace);
            EXPECT_EQ(render_still(renderer, view_of(scene, {17, 13}), 5).rays, 17 * 13 * 5 * (2 * 3 + sky));
        }
    }
}

TEST(Frames, ASampleThatIsNotFiniteIsDroppedAndCounted) {
    const TemporaryFolder folder;
    std::string text = read_file(project_file("kernels/entry/megakernel.cl"));
    const std::string store = "samples[index] =";
    text.insert(text.find(store) + store.size(),
                "wave.first_sample + index / (path_count(wave) / wave.samples) == 37 ? NAN :");
    folder.write("entry/megakernel.cl", text);

    const Scene scene = scene_from("camera.position = [0, 0, 1]\nenvironment = { type = 'color', color = 0.5 }");
    Renderer renderer(test_context(), scene, {.pipeline = Pipeline::megakernel}, {},
                      {
                          .kernel_folder = folder.path(),
                      });
    EXPECT_EQ(render_still(renderer, view_of(scene, {3, 2}), 100).dropped_samples, 6);
    EXPECT_EQ(mean_of(renderer.read_radiance()), vec4(0.5f, 0.5f, 0.5f, 1));
    EXPECT_EQ(renderer.read_picture({.tone_map = ToneMap::none}).at(0, 0).g, 188);
}

}  // namespace
}  // namespace rayscope::test
