// The kernels on tiny pictures, for Oclgrind to interpret. It reports races, stray accesses and divergent barriers on
// standard error, and each test fails if it does.

#include "../render/fixture.hpp"
#include "import/volumes.hpp"
#include "render/kernel_library.hpp"
#include "render/ray_caster.hpp"
#include "scene/transforms.hpp"

namespace rayscope::test {
namespace {

Scene a_bit_of_everything() {
    Scene scene = scene_from(R"(
        render.bounces = 4
        camera = { position = [0, 3, 3], fov = 50, aperture = 0.05 }
        light = [{ type = "spot", position = [0, 3, 0] }, { type = "directional", angular_radius = 5 }]
        material.floor = { clearcoat = 1, sheen_color = 0.5, anisotropy = 0.5 }
        material.glass = { transmission = 1, solid = true, attenuation_color = 0.5, attenuation_distance = 1 }
        material.lamp = { emission = 4, opacity = 0.5, clearcoat = 1, transmission = 0.5, roughness = 0 }
        object = [{ shape = "quad", size = 4, material = "floor" },
                  { shape = "sphere", detail = 8, radius = 0.6, translate = [-1, 0.6, 0], material = "glass" },
                  { shape = "box", size = 0.6, material = "lamp", grid = { count = [2, 1, 1], step = 1 } }])");
    scene.environment.source = FloatImage(8, 4, vec4(0.5));
    scene.images.emplace_back(ByteImage(5, 3, {128, 128, 255, 200}));
    for (Material& material : scene.materials) material.texture(TextureSlot::base_color).emplace();
    return scene;
}

KernelSources kernels_for_oclgrind() {
    TextFiles files = read_kernel_sources().files;
    // The albedo tables' quadrature would take the interpreter hours.
    std::string& tables = files.at("entry/albedo_tables.cl");
    constexpr std::string_view points = "#define POINTS ";
    tables.replace(tables.find(points), points.size(), "#define POINTS 1 // ");
    // Oclgrind 21.10 reads past a scalar that goes with a vector of integers.
    files.at("shared/types.h")
        .insert(0, R"(
        #define AS(a, b) (__typeof__((a) + (a)))(b)
        #define min(a, b) min(a, AS(a, b))
        #define max(a, b) max(a, AS(a, b))
        #define clamp(a, b, c) clamp(a, AS(a, b), AS(a, c))
        )"
                   "\n");
    return {files};
}

/// The kernels take other ways on a CPU, and Oclgrind's device can stand for either kind.
class Simulated : public testing::TestWithParam<std::string_view> {
protected:
    Simulated() {
        testing::internal::CaptureStderr();
        options.kernel_sources = kernels_for_oclgrind();
    }

    ~Simulated() override { EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::IsEmpty()); }

    static Device device() {
        Device device = test_context().device();
        device.is_cpu = GetParam() == "cpu";
        return device;
    }

    FloatImage picture_of(Renderer& renderer) const {
        EXPECT_EQ(render_still(renderer, view, 2).dropped_samples, 0);
        return renderer.read_radiance();
    }

    const Context context{device()};
    const Strategy usual = strategy_for(context.device());
    Scene scene = a_bit_of_everything();
    View view = view_of(scene, {17, 13});
    RenderOptions options{.all_features = true, .copied_triangles = 0};
};

TEST_P(Simulated, EveryStrategyAndLayer) {
    Renderer renderer(context, scene, usual, view.trace, options);
    view.region = {{3, 2}, {13, 9}};
    const FloatImage expected = picture_of(renderer);
    for (const Axis& axis : strategy_axes()) {
        for (size_t value = 0; value < axis.values.size(); ++value) {
            const Strategy strategy = changed(usual, std::array{Choice{&axis, value}});
            if (strategy == usual || !objection_to(strategy, context.device()).empty()) continue;
            renderer.set_method({strategy});
            EXPECT_TRUE(same_image(picture_of(renderer), expected)) << axis.name << '=' << axis.values[value];
        }
    }
    renderer.set_method({usual});
    view.trace.integrator = Integrator::preview;
    for (size_t layer = 0; layer < names_of(Layer{}).size(); ++layer) {
        view.trace.layer = static_cast<Layer>(layer);
        EXPECT_GT(max_component(vec3(mean_of(picture_of(renderer)))), 0) << layer;
    }
}

TEST_P(Simulated, MediaAndTheRareMaterials) {
    scene.fog.scattering = vec3(0.1f);
    for (Material& material : scene.materials) {
        material.volume = material.name == "lamp";
        material.scattering = vec3(1);
        if (material.name != "floor") continue;
        std::tie(material.subsurface, material.subsurface_radius, material.blend_with) = std::tuple(0.2f, vec3(1), 1);
        material.base_color = vec3(0.3f);
        material.texture(TextureSlot::bump).emplace();
    }
    const auto grid = std::make_shared<Grid>(Grid::filling_unit_cube({3, 1, 1}, std::array{0.0f, 4.0f, 1.0f}));
    scene.instances.push_back(
        {import::add_volume_mesh(scene, {.volume = true, .scattering = vec3(1), .density_grid = grid})});
    Renderer renderer(context, scene, usual, view.trace, options);
    EXPECT_GT(max_component(vec3(mean_of(picture_of(renderer)))), 0);
}

TEST_P(Simulated, DenoisingRefittingPickingAndExposing) {
    options.movers = movers_of(scene);
    view.denoises = true;
    Renderer renderer(context, scene, usual, view.trace, options);
    renderer.set_view(view);
    for (const float height : {0.1f, 0.2f, 0.3f}) {
        move_instance(scene, 2, compose({0, height, 0}, mat3(1), vec3(1)));
        renderer.update(scene, {.instances = {2}});
        renderer.submit({.display = DisplaySettings{.auto_exposure = true}, .pick = ivec2(8, 6)});
        EXPECT_EQ(renderer.wait().picked.value().surface.value().instance, 2);
    }
    for (size_t map = 0; map < names_of(ToneMap{}).size(); ++map) {
        EXPECT_GT(renderer.read_picture({.tone_map = static_cast<ToneMap>(map)}).at(8, 6).r, 0);
    }
}

TEST_P(Simulated, TheNetworkWithItsHistoryAndUpscaling) {
    view.denoises = view.upscales = view.is_live = true;
    view.denoiser = Denoiser::network;
    view.trace.guiding = false;
    Renderer renderer(context, scene, usual, view.trace, options);
    for (int frame = 0; frame < 2; ++frame) {
        view.camera.position.x += 0.1f;
        renderer.set_view(view);
        add_samples(renderer, 1);
        EXPECT_GT(mean_of(renderer.read_radiance()).x, 0);
    }
}

TEST_P(Simulated, GuidingAndANoiseLevel) {
    scene = scene_from(R"(
        render.bounces = 1
        camera.position = [0.3, 0.2, 0.5]
        light = { type = "point", position = [0, 0.5, 0] }
        object = { shape = "box", size = 2 })");
    view = view_of(scene, {17, 5});
    view.is_live = true;
    Renderer renderer(context, scene, usual, view.trace, options);
    renderer.set_view(view);
    for (int frame = 0; frame < 2; ++frame) {
        renderer.submit({});
        EXPECT_EQ(std::ranges::count(renderer.wait().times.stages, "guide update", &StageTime::name), 1);
    }
    view.is_live = false;
    view.noise_level = 0.05f;
    EXPECT_GE(render_still(renderer, view, 20).samples, 16);
}

TEST_P(Simulated, TheBuilderOnSeveralWorkGroups) {
    scene = scene_from(
        R"(object = [{ shape = "sphere", detail = 36 }, { shape = "quad", size = 9, rotate = [9, 40, 0] }])");
    RayCaster caster(context, scene, options, Builder::device);
    const GivenRay ray{.origin = {0, 9, 0}, .direction = {0, -1, 0}};
    EXPECT_EQ(caster.cast({&ray, 1}, usual, false).hits[0].t,
              RayCaster(context, scene, options).cast({&ray, 1}, usual, false).hits[0].t);
}

TEST_P(Simulated, GivenRays) {
    RayCaster caster(context, scene, options);
    const std::vector<GivenRay> rays(70, {.origin = {0.1, 1, 1.5}, .direction = {0, -1, 0}});
    for (const bool coherent : {true, false}) {
        EXPECT_FLOAT_EQ(caster.cast(rays, usual, coherent).hits.back().t, 1);
        EXPECT_GT(caster.count_work(rays, usual, coherent).pairs, 0);
    }
}

INSTANTIATE_TEST_SUITE_P(As, Simulated, testing::Values("cpu", "gpu"));

}  // namespace
}  // namespace rayscope::test
