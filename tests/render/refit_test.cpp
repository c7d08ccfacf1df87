// The BVH of a scene that moves: refitting it, noticing that it is spoilt, and replacing it.

#include <future>

#include "fixture.hpp"
#include "render/scene_updater.hpp"
#include "scene/transforms.hpp"

namespace rayscope::test {
namespace {

TEST(Refit, GivesAFlatBoxItsMargin) {
    Scene scene = scene_from("object.shape = 'quad'");
    RenderOptions options = shared_kernels;
    options.movers = {.instances = {0}};
    DeviceScene on_device = upload_scene(test_context(), scene, options);
    FrameState frame(test_context(), 1);

    move_instance(scene, 0, compose({0, 1024, 0}, mat3(1), vec3(1)));
    SceneUpdater updater(scene, on_device, frame);
    updater.follow(scene, {.pose = true});
    updater.refitter().fit(on_device.trees->latest(Builder::host));
    gpu::FullNode root{};
    frame.queue.read("read back", on_device.arrays.full_nodes.device, std::as_writable_bytes(std::span(&root, 1)));
    frame.queue.finish();
    EXPECT_THAT(root.planes[2].x, testing::AllOf(testing::Lt(1024), testing::Gt(1023.99f)));
    EXPECT_THAT(root.planes[3].x, testing::AllOf(testing::Gt(1024), testing::Lt(1024.01f)));
}

/// A field of spheres that change places. The parameter says whether they are copied into world space.
class SpoiltTree : public testing::TestWithParam<bool> {
protected:
    SpoiltTree() {
        options.movers = Movers();
        options.copied_triangles = GetParam() ? 1'000'000 : 0;
        renderer.emplace(test_context(), scene, default_strategy(), scene.settings.trace, options);
    }

    void shuffle(uint32_t stride) {
        const std::vector<Instance> before = scene.instances;
        SceneChanges changes;
        for (uint32_t i = 0; i < before.size(); ++i) {
            scene.instances[i].transform = before[size_t{i} * stride % before.size()].transform;
            scene.instances[i].transform[3].y += 0.01f * static_cast<float>(i % 5);
            changes.instances.push_back(i);
        }
        renderer->update(scene, changes);
    }

    FloatImage shown(Layer layer) {
        View view = view_of(scene, {48, 48});
        view.trace.layer = layer;
        render_still(*renderer, view, 1);
        return renderer->read_radiance();
    }

    float mean_steps() { return mean_of(shown(Layer::cost)).x; }
    testing::AssertionResult has_the_right_hits() {
        return same_image(shown(Layer::depth), render(scene, {48, 48}, 1));
    }

    Scene scene = scene_from(R"(
        render.layer = "depth"
        camera = { position = [7.5, 9, 7.5], target = [7.5, 0, 7.5], up = [0, 0, -1], orthographic_height = 16 }
        object = { shape = "sphere", detail = 8, radius = 0.4, grid = { count = [16, 1, 16], step = 1 } })");
    RenderOptions options = shared_kernels;
    std::optional<Renderer> renderer;
};

TEST_P(SpoiltTree, IsRebuiltOnTheDevice) {
    const float fresh = mean_steps();
    shuffle(1);
    EXPECT_TRUE(has_the_right_hits());
    EXPECT_FALSE(renderer->tree_repair(true)) << "a slight motion spoils nothing";
    for (const uint32_t stride : {37, 91}) {
        shuffle(stride);
        EXPECT_GT(mean_steps(), 2 * fresh);
        const auto repair = renderer->tree_repair(false);
        ASSERT_TRUE(repair);
        repair();
        EXPECT_LT(mean_steps(), 1.5f * fresh);
        EXPECT_TRUE(has_the_right_hits());
        EXPECT_FALSE(renderer->tree_repair(false));
    }
    const auto at_rest = renderer->tree_repair(true);
    ASSERT_EQ(static_cast<bool>(at_rest), GetParam()) << "the host builds the tree of world space again";
    if (at_rest) at_rest();
    EXPECT_TRUE(has_the_right_hits());
    EXPECT_FALSE(renderer->tree_repair(true));
}

TEST_P(SpoiltTree, ThatWasBuiltWhileTheSceneMovedIsRefitted) {
    auto building = std::async(std::launch::async, [&] { renderer->prepare_tree(Builder::device); });
    do {
        shuffle(37);
        shown(Layer::depth);
    } while (building.wait_for(std::chrono::seconds(0)) != std::future_status::ready);
    building.get();
    for (const Builder builder : {Builder::device, Builder::host, Builder::device}) {
        shuffle(91);
        shown(Layer::depth);
        Strategy strategy = default_strategy();
        strategy.builder = builder;
        renderer->set_method({strategy});
        EXPECT_EQ(renderer->accumulated_samples(), 1) << "the samples are kept";
        EXPECT_TRUE(has_the_right_hits()) << name_of(builder);
    }
}

INSTANTIATE_TEST_SUITE_P(Spheres, SpoiltTree, testing::Bool());

}  // namespace
}  // namespace rayscope::test
