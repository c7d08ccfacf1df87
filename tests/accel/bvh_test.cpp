#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <map>
#include <set>

#include "accel/refit_plan.hpp"
#include "fixture.hpp"
#include "scene/transforms.hpp"
#include "shared/compression.h"

namespace rayscope::test {
namespace {

/// Checks all that the kernels assume of a BVH.
class StructureCheck {
public:
    StructureCheck(const TestScene& scene, const TestBvh& bvh)
        : scene_(scene), bvh_(bvh), visits_(bvh.full_nodes.size()) {}

    void run() {
        ASSERT_EQ(bvh_.compressed_nodes.size(), bvh_.full_nodes.size());
        ASSERT_EQ(bvh_.instances.size(), scene_.placements.size() + 1);
        std::map<uint32_t, uint32_t> roots{{0, bvh_.instances[0].root}};
        std::vector<uint32_t> instances;
        for (uint32_t i = 0; i < scene_.placements.size(); ++i) {
            const uint32_t group = scene_.placements[i].group, root = bvh_.instances[i + 1].root;
            EXPECT_EQ(roots.try_emplace(group, root).first->second, root) << "instances of a group share its tree";
            instances.push_back(CHILD_INSTANCE | (i + 1));
        }
        for (const auto& [group, root] : roots) check_tree(root, scene_.groups[group]);
        if (!scene_.placements.empty()) check_tree(0, instances);
        EXPECT_EQ(std::ranges::count(visits_, 1), std::ssize(visits_)) << "each node is in one tree, once";
    }

private:
    void check_tree(uint32_t root, std::vector<uint32_t> expected_leaves) {
        leaves_.clear();
        // A visit to a node leaves up to three of its children on the stack.
        EXPECT_LE(3 * check_node(root), TREE_STACK_SIZE);
        std::ranges::sort(expected_leaves);
        std::ranges::sort(leaves_);
        // Spatial splits put a pair into several leaves, but not without limit.
        EXPECT_LE(leaves_.size(), 2 * expected_leaves.size() + 64);
        leaves_.erase(std::unique(leaves_.begin(), leaves_.end()), leaves_.end());
        EXPECT_TRUE(leaves_ == expected_leaves) << "the tree at " << root << " holds exactly its group's leaves";
    }

    /// Returns the number of nodes on the longest way down.
    int check_node(uint32_t index) {
        ++visits_.at(index);
        const gpu::FullNode& node = bvh_.full_nodes[index];
        const gpu::CompressedNode& compressed = bvh_.compressed_nodes[index];
        EXPECT_TRUE(compressed.children == node.children);
        int depth = 0;
        for (int i = 0; i < 4; ++i) {
            const uint32_t child = node.children[i];
            const Box box = child_box(node, i);
            if (box.empty()) {
                EXPECT_EQ(child, scene_.filler());
                continue;
            }
            EXPECT_TRUE(contains(child_box(compressed, i), box)) << "node " << index;
            if (!is_node(child)) {
                check_leaf(child, box);
                continue;
            }
            EXPECT_TRUE(contains(box, node_box(bvh_.full_nodes.at(child)))) << "node " << index;
            // The tree of the geometry in world space hangs in the tree of the instances, and is checked by itself.
            if (child != bvh_.instances[0].root && visits_.at(child) == 0) depth = std::max(depth, check_node(child));
        }
        return depth + 1;
    }

    void check_leaf(uint32_t leaf, const Box& box) {
        leaves_.push_back(leaf);
        EXPECT_TRUE(glm::all(glm::greaterThan(box.size(), vec3(0)))) << "even a flat leaf's box has a thickness";
        if (!is_instance(leaf)) return;
        const uint32_t instance = leaf & CHILD_INDEX, root = bvh_.instances.at(instance).root;
        const mat4& transform = scene_.placements.at(instance - 1).transform;
        EXPECT_TRUE(contains(box, transform_box(transform, node_box(bvh_.full_nodes.at(root)))));
    }

    const TestScene& scene_;
    const TestBvh& bvh_;
    std::vector<int> visits_;
    std::vector<uint32_t> leaves_;
};

/// Aims at a random point of a random triangle, from nearby or from afar, so that every scale of the scene is tried.
Ray ray_towards_geometry(const TestScene& scene, Random& random) {
    const size_t instance = random.index(scene.placements.size() + 1);
    const Placement placement = instance == 0 ? Placement() : scene.placements[instance - 1];
    const std::vector<uint32_t>& leaves = scene.groups[placement.group];
    if (leaves.empty()) return {random.direction(), random.direction()};
    const gpu::TrianglePair& pair = scene.pairs[leaves[random.index(leaves.size())] & CHILD_INDEX];
    const glm::dvec3 a = corner_of(pair, 0), b = corner_of(pair, 1), c = corner_of(pair, 2);
    const glm::dvec3 on_edge = glm::mix(b, c, random.number()), local = glm::mix(on_edge, a, random.number());
    const glm::dvec3 target = glm::dmat4(placement.transform) * glm::dvec4(local, 1), direction = random.direction();
    const double distance = max_component(box_of(pair).size()) * std::pow(100.0, random.number());
    return {target - distance * direction, direction};
}

/// Checks the tree's structure, and compares its hits with those that trying every pair gives.
void check_bvh(const TestScene& scene, const TestBvh& bvh, int ray_count) {
    StructureCheck(scene, bvh).run();
    if (testing::Test::HasFailure()) return;
    Random random(5);
    for (int i = 0; i < ray_count; ++i) {
        const Ray ray = ray_towards_geometry(scene, random);
        const double expected = brute_force(scene, ray);
        for (const bool compressed : {false, true}) {
            const double distance = traverse(scene, bvh, ray, compressed).distance;
            // An instance's inverse transform is rounded to floats.
            const double tolerance = scene.placements.empty() ? 0 : 1e-4;
            ASSERT_TRUE(distance == expected || std::abs(distance - expected) <= tolerance)
                << "ray " << i << " hits at " << distance << " instead of " << expected;
        }
    }
}

std::string bytes_of(const Bvh& bvh) {
    return {reinterpret_cast<const char*>(bvh.full_nodes.data()), std::span(bvh.full_nodes).size_bytes()};
}

class Builders : public testing::TestWithParam<BuiltBy> {
protected:
    static void expect_sound_bvh(const TestScene& scene, int ray_count = 1000) {
        check_bvh(scene, scene.build(GetParam()), ray_count);
    }
};

INSTANTIATE_TEST_SUITE_P(Bvh, Builders, testing::Values(BuiltBy::host, BuiltBy::device, BuiltBy::device_as_gpu));

TEST_P(Builders, OfVeryFewTriangles) {
    for (int count = 0; count <= 9; ++count) expect_sound_bvh(TestScene(triangle_soup(count, 0.3f)), 50);
}

TEST_P(Builders, OfASurface) {
    expect_sound_bvh(TestScene(terrain(40)));
}

TEST_P(Builders, OfOverlappingTriangles) {
    expect_sound_bvh(TestScene(triangle_soup(1000, 0.4f)));
    expect_sound_bvh(TestScene(clumps()), 300);
}

TEST_P(Builders, WithSpatialSplits) {
    expect_sound_bvh(TestScene(beams_among_clutter()), 500);
    TriangleMesh beams = beams_among_clutter();
    beams.triangles.erase(beams.triangles.begin(), beams.triangles.end() - 300);
    expect_sound_bvh(TestScene(beams), 5000);
}

TEST_P(Builders, AtAnyScaleAndDistanceFromTheOrigin) {
    for (const auto& [scale, offset] : {std::pair(1e-12f, 0.0f), {1e11f, 0.0f}, {1.0f, 3e4f}, {1e6f, -9e11f}}) {
        TriangleMesh mesh = triangle_soup(400, 0.3f);
        for (vec3& position : mesh.positions) position = scale * position + offset;
        expect_sound_bvh(TestScene(mesh), 300);
    }
}

TEST_P(Builders, OfFlatCoincidentAndDegenerateTriangles) {
    TriangleMesh flat = terrain(20), copies, points;
    for (vec3& position : flat.positions) position.y = 0;
    for (int i = 0; i < 3000; ++i) {
        copies.add({0, 0, 0}, {1, 0, 1}, {0, 1, 1});
        points.add(vec3(i % 2), vec3(i % 2), vec3(i % 2));
    }
    for (const TriangleMesh& mesh : {flat, copies, points}) expect_sound_bvh(TestScene(mesh), 100);
}

TEST_P(Builders, OfInstances) {
    TestScene scene = instanced_scene();
    expect_sound_bvh(scene);
    scene.groups[0].clear();
    expect_sound_bvh(scene, 300);
    scene.groups[2].clear();
    expect_sound_bvh(scene, 300);
}

TEST(Bvh, OfSoManyLeavesThatItIsBuiltInClusters) {
    const TestScene scene(triangle_soup(1'010'000, 0.003f));
    check_bvh(scene, scene.build(), 20);
}

TEST_P(Builders, OfManyGroups) {
    TestScene scene;
    for (uint32_t group = 1; group <= 700; ++group) {
        scene.add(triangle_soup(static_cast<int>(1 + group % 7), 0.3f, group), group);
        scene.placements.push_back({group, compose(vec3(group % 30, 0, group / 30), mat3(1), vec3(1))});
    }
    expect_sound_bvh(scene, 100);
}

TEST_P(Builders, GiveTheSameNodesEveryTime) {
    TestScene scene = instanced_scene();
    scene.add(triangle_soup(20'000, 0.02f), 0);
    scene.add(beams_among_clutter(), 0);
    EXPECT_TRUE(bytes_of(scene.build(GetParam())) == bytes_of(scene.build(GetParam())));
}

TEST_P(Builders, StaysWithinTheStackWhereTheHeuristicMakesAChain) {
    // Each triangle is much larger than all the smaller ones together, so the cheapest tree splits off one at a time.
    TriangleMesh mesh;
    TestScene instances;
    instances.add(triangle_soup(1, 0.3f), 1);
    for (float size = 1e-15f; size < 1e11f; size *= 1.3f) {
        mesh.add({size, 0, 0}, {0, size, 0}, {0, 0, size});
        instances.placements.push_back({1, mat3(std::max(size, 1e-11f))});
    }
    expect_sound_bvh(TestScene(mesh), 300);
    expect_sound_bvh(instances, 0);
}

TEST(Bvh, IsTheSameWithAnyNumberOfThreads) {
    TestScene scene = instanced_scene();
    scene.add(triangle_soup(20'000, 0.02f), 0);
    scene.add(beams_among_clutter(), 0);
    const tbb::global_control more_than_the_cores(tbb::global_control::max_allowed_parallelism, 8);
    const auto nodes_with = [&](int threads) {
        return bytes_of(tbb::task_arena(threads).execute([&] { return scene.build(); }));
    };
    const std::string serial = nodes_with(1);
    EXPECT_TRUE(nodes_with(3) == serial);
    EXPECT_TRUE(nodes_with(8) == serial);
}

TEST(Bvh, AnInstanceHoldsBothTransformsAndItsHandedness) {
    const mat4 mirror({0, 2, 0, 0}, {4, 0, 0, 0}, {0, 0, 1, 0}, {1, 2, 3, 1});
    const auto instances = make_instances(std::array{Placement{8, mirror, 7}});
    const gpu::Instance& instance = instances.at(1);
    EXPECT_TRUE(instance.to_world[0] == vec4(0, 4, 0, 1));
    EXPECT_TRUE(instance.to_object[0] == vec4(0, 0.5, 0, -1));
    EXPECT_EQ(instance.handedness, -1);
    EXPECT_EQ(instance.root, 9);
    EXPECT_EQ(instance.first_triangle, 7);
    EXPECT_EQ(instances[0].handedness, 1);
}

TEST(Compression, GrowsEachBoxByLittleMoreThanAStep) {
    Random random(6);
    for (int trial = 0; trial < 20'000; ++trial) {
        const float size = std::pow(10.0f, 24 * random.number() - 14);
        const vec3 center = trial % 2 == 0 ? vec3(0) : 100 * size * random.direction();
        const int used = 1 + trial % 4;
        gpu::FullNode node{};
        for (int child = 0; child < 4; ++child) {
            Box box;
            for (int i = 0; i < 2 && child < used; ++i) box.grow(center + size * random.direction());
            for (int axis = 0; axis < 3; ++axis) {
                node.planes[2 * axis][child] = box.min[axis];
                node.planes[2 * axis + 1][child] = box.max[axis];
            }
        }
        const gpu::CompressedNode compressed = gpu::compress(&node);
        const vec3 allowed = node_box(node).size() * (1.1f / 255) + 1e-6f * (glm::abs(center) + size);
        for (int child = 0; child < used; ++child) {
            const Box exact = child_box(node, child), rounded = child_box(compressed, child);
            ASSERT_TRUE(contains(rounded, exact)) << "trial " << trial;
            ASSERT_TRUE(contains({exact.min - allowed, exact.max + allowed}, rounded)) << "trial " << trial;
        }
        for (int child = used; child < 4; ++child) ASSERT_TRUE(child_box(compressed, child).empty()) << trial;
    }
}

/// Some of a scene's pairs and instances, and which boxes their motion changes.
struct Motion {
    const TestBvh& bvh;
    std::vector<bool> pairs, instances;

    bool moves(uint32_t child) const {
        const uint32_t index = child & CHILD_INDEX;
        if (is_instance(child)) return instances[index] || moves(bvh.instances[index].root);
        return is_node(child) ? moving_children(index) != 0 : pairs[index];
    }

    uint32_t moving_children(uint32_t node) const {
        uint32_t mask = 0;
        for (int i = 0; i < 4; ++i) mask |= moves(bvh.full_nodes[node].children[i]) ? 1 << i : 0;
        return mask;
    }
};

/// The plan must list exactly the boxes that change, and each node only after the nodes that its boxes enclose.
void expect_sound_plan(const TestScene& scene, const Motion& motion) {
    const TestBvh& bvh = motion.bvh;
    std::vector<glm::uvec4> children(bvh.full_nodes.size());
    std::ranges::transform(bvh.full_nodes, children.begin(), &gpu::FullNode::children);
    const RefitPlan plan = plan_refit(children, scene.leaf_groups(motion.pairs), scene.placements,
                                      {motion.instances.begin() + 1, motion.instances.end()});

    std::set<uint32_t> done;
    uint32_t begin = 0;
    for (const uint32_t end : plan.level_ends) {
        ASSERT_LT(begin, end);
        const auto level = std::span(plan.entries).subspan(begin, end - begin);
        for (const gpu::RefitEntry& entry : level) {
            EXPECT_NE(entry.changing, 0);
            EXPECT_EQ(entry.changing, motion.moving_children(entry.node));
            for (int i = 0; i < 4; ++i) {
                const uint32_t child = children[entry.node][i];
                const uint32_t below = is_instance(child) ? bvh.instances[child & CHILD_INDEX].root : child;
                EXPECT_TRUE(!is_node(below) || !motion.moves(below) || done.contains(below));
            }
        }
        for (const gpu::RefitEntry& entry : level) EXPECT_TRUE(done.insert(entry.node).second);
        begin = end;
    }
    EXPECT_EQ(begin, plan.entries.size());
    for (uint32_t node = 0; node < children.size(); ++node) EXPECT_EQ(done.contains(node), motion.moves(node));
}

TEST(RefitPlan, ListsTheBoxesAboveWhatMovesFromTheBottomUp) {
    const TestScene scene = instanced_scene();
    const TestBvh bvh = scene.build();
    Random random(7);
    for (const auto& [pair_share, instance_share] :
         {std::pair(0.0f, 0.0f), {0, 0.2f}, {0.01f, 0}, {0.1f, 0.1f}, {1, 1}}) {
        Motion motion{bvh, std::vector<bool>(scene.pairs.size()), std::vector<bool>(bvh.instances.size())};
        for (size_t i = 0; i + 1 < scene.pairs.size(); ++i) motion.pairs[i] = random.number() < pair_share;
        for (size_t i = 1; i < bvh.instances.size(); ++i) motion.instances[i] = random.number() < instance_share;
        expect_sound_plan(scene, motion);
    }
}

}  // namespace
}  // namespace rayscope::test
