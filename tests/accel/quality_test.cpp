#include "fixture.hpp"
#include "import/load.hpp"
#include "support/files.hpp"

// A worse tree gives the same pictures, only more slowly, so no other test would notice it. These tests hold the
// builder to the quality that it has reached. After improving the builder, lower the figures to those that the failures
// print.
namespace rayscope::test {
namespace {

struct Quality {
    /// The cost by the surface area heuristic: the expected number of nodes and pairs whose boxes a random line meets,
    /// given that it meets the root's box.
    double sah_cost = 0;

    /// The mean number of nodes and pairs that a ray visits to find its nearest hit. As after a diffuse bounce, the
    /// rays leave random surfaces in random directions.
    double visits = 0;
};

Quality measure_quality(const TestScene& scene, BuiltBy builder) {
    const TestBvh bvh = scene.build(builder);
    const Box bounds = node_box(bvh.full_nodes[0]);
    Quality quality{.sah_cost = 1};
    for (const gpu::FullNode& node : bvh.full_nodes) {
        for (int i = 0; i < 4; ++i) quality.sah_cost += child_box(node, i).half_area() / bounds.half_area();
    }
    constexpr int ray_count = 20'000;
    Random random(9);
    for (int i = 0; i < ray_count; ++i) {
        const gpu::TrianglePair& pair = scene.pairs[random.index(scene.pairs.size() - 1)];
        const vec3 center = (corner_of(pair, 0) + corner_of(pair, 1) + corner_of(pair, 2)) / 3.0f;
        const vec3 direction = random.direction();
        const Traversal traversal =
            traverse(scene, bvh, {center + 1e-5f * glm::length(bounds.size()) * direction, direction});
        quality.visits += static_cast<double>(traversal.node_visits + traversal.pair_visits) / ray_count;
    }
    return quality;
}

void expect_quality(const TriangleMesh& mesh, Quality expected) {
    // The build is deterministic. The margin is for compilers and processors that round differently. A result that is
    // much better fails too, because it would leave room for a later loss to pass unnoticed.
    const TestScene scene(mesh);
    const Quality quality = measure_quality(scene, BuiltBy::host);
    constexpr double worse = 1.005, better = 0.98;
    using testing::AllOf, testing::Ge, testing::Le;
    EXPECT_THAT(quality.sah_cost, AllOf(Le(worse * expected.sah_cost), Ge(better * expected.sah_cost)));
    EXPECT_THAT(quality.visits, AllOf(Le(worse * expected.visits), Ge(better * expected.visits)));
    // The device's tree varies with the device's rounding, because one merge that goes the other way changes many more.
    EXPECT_LE(measure_quality(scene, BuiltBy::device).visits, 1.6 * expected.visits);
}

/// All triangles of a public scene, in world space.
TriangleMesh public_scene(const std::string& name) {
    const Scene scene = load_scene(data_file("bench") / name);
    TriangleMesh mesh;
    for (const Instance& instance : scene.instances) {
        for (const Part& part : scene.meshes[instance.mesh].parts) {
            const Geometry& geometry = scene.geometries[part.geometry];
            const auto corner = [&](uint32_t i) { return transform_point(instance.transform, geometry.positions[i]); };
            for (const uvec3& t : geometry.triangles) mesh.add(corner(t.x), corner(t.y), corner(t.z));
        }
    }
    return mesh;
}

TEST(TreeQuality, Terrain) {
    expect_quality(terrain(100), {.sah_cost = 11.35, .visits = 13.69});
}

TEST(TreeQuality, BeamsAmongClutter) {
    expect_quality(beams_among_clutter(), {.sah_cost = 28.39, .visits = 22.86});
}

TEST(TreeQuality, Clumps) {
    expect_quality(clumps(), {.sah_cost = 11.2, .visits = 17.36});
}

TEST(TreeQuality, Sponza) {
    SKIP_WITHOUT_DATA();
    expect_quality(public_scene("sponza.glb"), {.sah_cost = 30.36, .visits = 21.7});
}

TEST(TreeQuality, Classroom) {
    SKIP_WITHOUT_DATA();
    expect_quality(public_scene("classroom.glb"), {.sah_cost = 2.075, .visits = 19.24});
}

TEST(TreeQuality, Staircase) {
    SKIP_WITHOUT_DATA();
    expect_quality(public_scene("staircase2.glb"), {.sah_cost = 6.737, .visits = 16.92});
}

TEST(TreeQuality, Dragon) {
    SKIP_WITHOUT_DATA();
    expect_quality(public_scene("dragon_vrip_res2.ply"), {.sah_cost = 21.75, .visits = 23.49});
}

}  // namespace
}  // namespace rayscope::test
