// A renderer that follows a scene's changes, against one that is built for the changed scene.

#include "fixture.hpp"
#include "import/load.hpp"
#include "scene/transforms.hpp"

namespace rayscope::test {
namespace {

class Following : public testing::Test {
protected:
    void open(Scene source, uint64_t copied_triangles = RenderOptions().copied_triangles) {
        scene = std::move(source);
        if (scene.cameras.empty()) scene.cameras = {framing_camera(bounds_of(scene), 1)};
        options.movers = movers_of(scene);
        options.copied_triangles = copied_triangles;
        renderer.emplace(test_context(), scene, default_strategy(), scene.settings.trace, options);
        before = picture(1);
    }

    FloatImage picture(int samples) {
        render_still(*renderer, view_of(scene, size), samples);
        return renderer->read_radiance();
    }

    /// Also that the change shows at all.
    void expect_as_rebuilt(const SceneChanges& changes) {
        ASSERT_TRUE(renderer->can_follow(scene));
        renderer->update(scene, changes);
        pose_vertices(scene);
        const FloatImage followed = picture(1);
        EXPECT_GE(agreeing_share(followed, render(scene, size, 1, options)), least_agreement);
        EXPECT_LT(agreeing_share(followed, std::exchange(before, followed)), 0.98);
    }

    Picked pick(ivec2 pixel) {
        renderer->submit({.samples = 0, .pick = pixel});
        return renderer->wait().picked.value();
    }

    RenderOptions options = shared_kernels;
    ivec2 size{64, 64};
    double least_agreement = same_image_share;
    Scene scene;
    std::optional<Renderer> renderer;
    FloatImage before;
};

Scene three_tori() {
    return scene_from(R"(
        render.bounces = 2
        camera = { position = [0, 6, 0], up = [0, 0, -1], orthographic_height = 8 }
        environment.type = "sky"
        light = { type = "point", position = [0, 3, 0], intensity = 30 }
        material.gold = { base_color = [1, 0.8, 0.3], metallic = 1, roughness = 0.4 }
        material.lamp.emission = [4, 2, 1]
        object = [{ shape = "quad", size = 7, translate = [0, -1, 0] },
                  { shape = "torus", material = "gold", grid = { count = [3, 1, 1], step = 2.6 }, translate = [-2.6, 0, 0] },
                  { shape = "box", translate = [2, 0, 2.5], material = "lamp" }])");
}

TEST_F(Following, AnimatedModelsHaveTheHitsOfARebuild) {
    SKIP_WITHOUT_DATA();
    least_agreement = 1;
    for (const std::string name : {"CesiumMan", "BoxAnimated", "AnimatedMorphCube"}) {
        SCOPED_TRACE(name);
        Scene model = load_scene(data_file("gltf") / name / "glTF-Binary" / (name + ".glb"));
        model.settings.trace.layer = Layer::depth;
        open(std::move(model));
        for (const float share : {0.1f, 0.3f, 0.95f}) {
            pose_without_vertices(scene, share * duration_of(scene));
            expect_as_rebuilt({.pose = true});
        }
    }
}

TEST_F(Following, MovedInstancesAndLampsWhetherCopiedOrShared) {
    for (const uint64_t copied_triangles : {0, 1'000'000}) {
        SCOPED_TRACE(copied_triangles);
        open(three_tori(), copied_triangles);
        move_instance(scene, 2, compose({0.5, 1, -2.5}, mat3(0, 1, 0, -1, 0, 0, 0, 0, 1), {-1, 2, 1}));
        expect_as_rebuilt({.instances = {2}});
        move_instance(scene, 4, compose({-2, 0, 2}, mat3(1), {1.5, 1, 1}));
        expect_as_rebuilt({.instances = {4}});
    }
}

TEST_F(Following, MaterialsLightsAndTheEnvironment) {
    open(three_tori());
    for (Material& material : scene.materials) material.base_color = {0.1, 0.3, 0.9};
    expect_as_rebuilt({.materials = true});
    scene.lights.push_back({.type = LightType::spot, .intensity = vec3(90), .position = {1, 4, 1}});
    expect_as_rebuilt({.lights = true});
    scene.environment.source = Sky{.sun_elevation = 10};
    expect_as_rebuilt({.environment_map = true});
    scene.environment.source = vec3(0.5);
    expect_as_rebuilt({.environment_map = true});
}

TEST_F(Following, ANewEmitterNeedsANewRenderer) {
    open(three_tori());
    for (Material& material : scene.materials) material.emission = vec3(1);
    EXPECT_FALSE(renderer->can_follow(scene));
}

TEST_F(Following, PickingNamesTheInstanceThePointAndThePixelsValue) {
    for (const uint64_t copied_triangles : {0, 1'000'000}) {
        open(three_tori(), copied_triangles);
        const Picked lamp = pick({48, 52});
        EXPECT_EQ(lamp.surface.value().instance, 4);
        EXPECT_EQ(scene.materials[lamp.surface->material].name, "lamp");
        EXPECT_THAT(lamp.surface->position, is_rgb(vec3(2.0625, 0.5, 2.5625), 1e-4));
        EXPECT_THAT(lamp.value, is_rgb(before.at(48, 52), 1e-5));
        EXPECT_EQ(pick({11, 39}).surface.value().instance, 1);
        EXPECT_EQ(pick({52, 39}).surface.value().instance, 3);
        EXPECT_FALSE(pick({1, 1}).surface);
    }
}

}  // namespace
}  // namespace rayscope::test
