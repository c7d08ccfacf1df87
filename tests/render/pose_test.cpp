// The vertices and instances that the device poses, against those that the host packs for the same pose.

#include <random>

#include "fixture.hpp"
#include "render/scene_updater.hpp"
#include "scene/transforms.hpp"

namespace rayscope::test {
namespace {

template <class Element>
std::vector<Element> read_back(const SceneArray<Element>& array, Queue& queue) {
    std::vector<Element> elements(array.device.bytes / sizeof(Element));
    queue.read("read back", array.device, std::as_writable_bytes(std::span(elements)));
    queue.finish();
    return elements;
}

/// The larger difference between the two coordinates of packed directions.
int steps_apart(uint32_t a, uint32_t b) {
    const auto apart = [&](int shift) {
        return std::abs(static_cast<int16_t>(a >> shift) - static_cast<int16_t>(b >> shift));
    };
    return std::max(apart(0), apart(16));
}

class DevicePose : public testing::Test {
protected:
    float number() { return std::uniform_real_distribution<float>(-1, 1)(random); }
    vec3 point() { return {number(), number(), number()}; }
    std::vector<vec3> points(size_t count) {
        std::vector<vec3> all(count);
        std::ranges::generate(all, [&] { return point(); });
        return all;
    }

    /// It shears, and mirrors half of the time.
    mat4 transform(float scale) {
        const mat3 linear = mat3(1) + 0.25f * mat3{point(), point(), point()};
        return compose(scale * point(), linear, scale * vec3(number() < 0 ? -1 : 1, 2, 0.5));
    }

    void upload(uint64_t copied_triangles) {
        options.movers = movers_of(scene);
        options.copied_triangles = copied_triangles;
        on_device = upload_scene(test_context(), scene, options);
        updater.emplace(scene, on_device, frame);
    }

    void expect_as_on_the_host(const SceneChanges& changes) {
        updater->follow(scene, changes);
        Scene posed = scene;
        pose_vertices(posed);
        const DeviceScene expected = upload_scene(test_context(), posed, options);
        const auto vertices = read_back(on_device.arrays.vertices, frame.queue);
        const auto expected_vertices = read_back(expected.arrays.vertices, frame.queue);
        for (size_t i = 0; i < vertices.size(); ++i) {
            const gpu::Vertex &actual = vertices[i], &wanted = expected_vertices[i];
            ASSERT_LE(glm::distance(actual.position, wanted.position), 1e-4f * glm::length(wanted.position)) << i;
            ASSERT_LE(steps_apart(actual.normal, wanted.normal), 2) << i;
            ASSERT_LE(steps_apart(actual.tangent, wanted.tangent), 2) << i;
            ASSERT_EQ(actual.tangent & 1, wanted.tangent & 1) << i;
        }
        const auto instances = read_back(on_device.arrays.instances, frame.queue);
        const auto expected_instances = read_back(expected.arrays.instances, frame.queue);
        for (size_t i = 0; i < instances.size(); ++i) {
            EXPECT_EQ(instances[i].handedness, expected_instances[i].handedness);
            for (int row = 0; row < 3; ++row) {
                const vec4 actual = instances[i].to_object[row], wanted = expected_instances[i].to_object[row];
                EXPECT_TRUE(instances[i].to_world[row] == expected_instances[i].to_world[row]);
                EXPECT_THAT(actual, is_rgb(vec3(wanted), 4e-7f * glm::length(vec3(wanted)))) << i;
                EXPECT_NEAR(actual.w, wanted.w, 2e-6) << i;
            }
        }
        frame.staging.end_frame();
    }

    std::mt19937 random{4};
    Scene scene = scene_from(R"(
        material.brushed = { metallic = 1, anisotropy = 0.5 }
        object = { shape = "torus", detail = 8, material = "brushed", grid = { count = [8, 1, 1], step = 3 } })");
    RenderOptions options = shared_kernels;
    DeviceScene on_device;
    FrameState frame{test_context(), 1};
    std::optional<SceneUpdater> updater;
};

TEST_F(DevicePose, OfInstancesAtAnyScale) {
    for (const uint64_t copied_triangles : {0, 1'000'000}) {
        upload(copied_triangles);
        for (const float scale : {1.0f, 1e-10f, 1e9f}) {
            for (Instance& instance : scene.instances) instance.transform = transform(scale);
            expect_as_on_the_host({.instances = {0, 1, 2, 3, 4, 5, 6, 7}});
        }
    }
}

TEST_F(DevicePose, OfMorphTargetsAndEightJointsForEachVertex) {
    const Geometry& geometry = scene.geometries[0];
    const size_t count = geometry.positions.size();
    Rig rig{geometry.positions, geometry.normals, geometry.tangents};
    rig.targets = {{points(count)}, {points(count), points(count), points(count)}, {{}, points(count)}};
    rig.influences.resize(2);
    for (auto& [joints, weights] : rig.influences) {
        for (uint32_t i = 0; i < count; ++i) {
            // A joint without weight need not exist, and some vertices have no weight at all.
            joints.emplace_back(i % 3, 1000, (i + 1) % 3, random() % 3);
            weights.push_back(i % 7 == 0 ? vec4(0) : vec4(1.5f + number(), 0, 0.1f, 0.05f));
        }
    }
    Animation& animation = scene.animation;
    animation.transforms.assign(3, glm::dmat4(1));
    animation.skins = {{{0, 1, 2}, std::vector(3, mat4(1))}};
    animation.deformations = {{0, std::make_shared<Rig>(rig), 0, {0, 0, 0}, {}, 100}};
    upload(0);
    for (const float mirror : {1.0f, -1.0f}) {
        for (glm::dmat4& joint : animation.transforms) {
            joint = compose(point(), mat3(1) + 0.25f * mat3{point(), point(), point()}, {mirror, 2, 1});
        }
        animation.deformations[0].morph_weights = {mirror > 0 ? 0 : 0.7f, -0.3f, 0.2f};
        expect_as_on_the_host({.pose = true});
    }
}

}  // namespace
}  // namespace rayscope::test
