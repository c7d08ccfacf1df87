// Most tests share one build of the kernels that has every feature. These tests run the kernels as users get them: with
// only the scene's features, and in the form for a GPU as well as that for a CPU.

#include <fmt/format.h>

#include "core/files.hpp"
#include "fixture.hpp"
#include "import/load.hpp"
#include "import/volumes.hpp"
#include "render/features.hpp"
#include "render/waves.hpp"

namespace rayscope::test {
namespace {

Scene scene_with(const std::string& rest) {
    return scene_from(R"(
        render.bounces = 4
        camera = { position = [0, 2, 4], target = [0, 0.4, 0] }
        object = [{ shape = "quad", size = 6, material = "floor" },
                  { shape = "sphere", detail = 12, radius = 0.6, translate = [-0.8, 0.7, 0], material = "ball" },
                  { shape = "box", size = 0.5, translate = [0.5, 0.4, 0], material = "box", grid = { count = [2, 1, 1], step = 0.8 } }]
        )" + rest);
}

void add_texture(Scene& scene, const std::string& material, TextureSlot slot) {
    ByteImage image(4, 4, {128, 128, 255, 255});
    image.at(1, 2) = {200, 60, 200, 30};
    scene.images.emplace_back(image);
    std::ranges::find(scene.materials, material, &Material::name)->texture(slot) = {
        .image = static_cast<uint32_t>(scene.images.size() - 1)};
}

struct Specialisation {
    Scene scene;
    bool has_instances = false;
};

std::vector<Specialisation> specialisations() {
    Scene diffuse = scene_with(R"(
        light = { type = "point", position = [0, 3, 1], intensity = 10 }
        material = { floor.specular = 0, ball = { specular = 0, sheen_color = 0.8 }, box = { specular = 0, unlit = true } })");
    for (Geometry& geometry : diffuse.geometries) geometry.colors.assign(geometry.positions.size(), {1, 0.5, 0.2, 1});

    Scene glass = scene_with(R"(
        environment.type = "sky"
        material.floor = { clearcoat = 1, iridescence = 1 }
        material.ball = { transmission = 1, roughness = 0, solid = true, attenuation_color = 0.5, attenuation_distance = 1, dispersion = 2 }
        material.box = { opacity = 0.7, transmission = 0.9, roughness = 0 })");
    add_texture(glass, "floor", TextureSlot::base_color);
    add_texture(glass, "box", TextureSlot::base_color);

    Scene textured = scene_with(R"(
        material.floor = { metallic = 1, roughness = 0.3, anisotropy = 0.7 }
        material.ball = { transmission = 1, roughness = 0.2 }
        material.box = { emission = 4, clearcoat = 1, opacity = 0.5 })");
    add_texture(textured, "floor", TextureSlot::normal);
    add_texture(textured, "box", TextureSlot::emission);
    textured.images.back() = FloatImage(2, 2, {0.5f, 1, 2, 1});
    glass.environment.backdrop = {Backdrop::Kind::blurred};
    std::ranges::find(textured.materials, "floor", &Material::name)->shadow_catcher = true;

    Scene misty = scene_with(R"(
        environment = { type = "color", color = 1 }
        fog.scattering = 0.1
        material.floor = { diffuse_transmission = 0.3, varnished = true, blend_with = "ball" }
        material.ball = { subsurface = 1, subsurface_radius = 0.2 }
        material.box = { volume = true, scattering = 3 })");
    add_texture(misty, "floor", TextureSlot::bump);
    const auto grid = std::make_shared<Grid>(Grid::filling_unit_cube({2, 1, 1}, std::array{0.0f, 4.0f}));
    misty.instances.push_back(
        {import::add_volume_mesh(misty, {.volume = true, .scattering = vec3(1), .density_grid = grid})});
    return {{diffuse}, {glass, true}, {textured}, {misty}};
}

RenderOptions options_for(const Specialisation& specialisation, bool all_features = false) {
    return {.all_features = all_features,
            .copied_triangles = specialisation.has_instances ? 0 : RenderOptions().copied_triangles};
}

TEST(SpecialisedKernels, TheseScenesTurnEachFeatureBothOnAndOff) {
    std::map<std::string, std::set<int>> values;
    for (const auto& [scene, has_instances] : specialisations()) {
        for (const auto& [name, is_on] : features_of(scene, has_instances)) values[name].insert(is_on);
    }
    for (const auto& [name, seen] : values) EXPECT_EQ(seen.size(), 2) << name;
}

TEST(SpecialisedKernels, GiveWhatTheGeneralOnesDoAndCompileWithoutWarnings) {
    const CapturedLog log;
    for (const Specialisation& each : specialisations()) {
        const FloatImage general = render(each.scene, {64, 64}, 1, options_for(each, true));
        EXPECT_GT(max_component(mean_of(general)), 0.01);
        Renderer renderer(test_context(), each.scene, default_strategy(), each.scene.settings.trace, options_for(each));
        for (const Kernels kernels : {Kernels::specialised, Kernels::general}) {
            Strategy strategy = default_strategy();
            strategy.kernels = kernels;
            renderer.set_method({strategy});
            render_still(renderer, view_of(each.scene, {64, 64}), 1);
            EXPECT_TRUE(same_image(renderer.read_radiance(), general)) << name_of(kernels);
        }
    }
    EXPECT_EQ(log.text(), "");
}

TEST(SpecialisedKernels, GiveWhatTheGeneralOnesDoForARealScene) {
    SKIP_WITHOUT_DATA();
    Scene scene = load_scene(data_file("bench/bathroom.glb"));
    scene.settings.trace.bounces = 2;
    EXPECT_TRUE(same_image(render(scene, {64, 64}, 1, {}), render(scene, {64, 64}, 1)));
}

TEST(QuickStart, ShowsADraftUntilTheKernelsAreCompiled) {
    // No other test has this mix of features, so its specialised kernels are in no cache.
    const Scene scene = scene_from(R"(
        camera = { position = [0, 1, 0], up = [0, 0, 1], orthographic_height = 1 }
        material.card = { base_color = 0.5, sheen_color = 0.1, anisotropy = 0.5 }
        object = { shape = "quad", size = 6, material = "card" })");
    // No cache has this file.
    const TemporaryFolder folder;
    RenderOptions options{.kernel_sources = read_kernel_sources(), .starts_quickly = true, .may_draft = true};
    options.kernel_sources->files.at("integrators/integrators.h") += "// " + folder.path().string() + "\n";
    Renderer cold(test_context(), scene, default_strategy(), scene.settings.trace, options);
    ASSERT_TRUE(cold.view().is_draft);
    View view = view_of(scene, {8, 8});
    view.is_draft = true;
    render_still(cold, view, 1);
    EXPECT_THAT(mean_of(cold.read_radiance()), is_rgb(vec3(0.35), 1e-4));

    Strategy general = default_strategy();
    general.kernels = Kernels::general;
    const Renderer first(test_context(), scene_from("object.shape = 'box'"), general, scene.settings.trace);
    const Renderer warm(test_context(), scene, default_strategy(), scene.settings.trace,
                        {.starts_quickly = true, .may_draft = true});
    EXPECT_FALSE(warm.view().is_draft);
    EXPECT_EQ(warm.method().strategy.kernels, Kernels::general);
}

/// The kernels, with the traversal of secondary rays in warps of 32 that are emulated through `lane_values`.
KernelSources with_emulated_warps(std::vector<uint32_t>& lane_values) {
    KernelSources sources = read_kernel_sources();
    sources.files.at("entry/secondary_rays.cl")
        .insert(0, fmt::format("#define LANE_VALUES {}\n{}", fmt::ptr(lane_values.data()),
                               read_file(project_file("tests/render/emulated_warps.h"))));
    return sources;
}

TEST(GpuForm, OfTheKernelsGivesTheSameImage) {
    const Specialisation glass = specialisations()[1];
    const View view = view_of(glass.scene, {61, 43});
    const FloatImage expected = render(glass.scene, view.size, 2, options_for(glass));
    const Context& context = gpu_form_context();
    const CapturedLog log;
    Renderer renderer(context, glass.scene, strategy_for(context.device()), view.trace, options_for(glass));
    const uint64_t rays = render_still(renderer, view, 2).rays;
    EXPECT_TRUE(same_image(renderer.read_radiance(), expected));
    EXPECT_EQ(log.text(), "");

    // On a CPU without sub-groups, a warp is a single work-item, and so the code that refills idle lanes has not run
    // yet.
    if (!test_context().device().is_cpu || renderer.method().strategy.warps == Warps::vote) return;
    const Strategy in_groups_of_32{.workgroup = Workgroup::of_32};
    std::vector<uint32_t> lane_values(stream_range(context.device(), in_groups_of_32, SIZE_MAX).items[0]);
    renderer.set_method({in_groups_of_32, renderer.load_kernels(with_emulated_warps(lane_values))});
    EXPECT_EQ(render_still(renderer, view, 2).rays, rays);
    EXPECT_TRUE(same_image(renderer.read_radiance(), expected));
}

}  // namespace
}  // namespace rayscope::test
