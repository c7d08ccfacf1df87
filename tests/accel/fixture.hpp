#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "accel/bvh.hpp"
#include "accel/pairing.hpp"

/// Generated geometry, and a plain traversal on the host that shares no code with the kernels.
namespace rayscope::test {

/// Gives the same numbers with every standard library, which the standard's distributions do not.
class Random {
public:
    explicit Random(uint32_t seed) : engine_(seed) {}

    /// From 0 to 1.
    float number() { return static_cast<float>(engine_() >> 8) * 0x1p-24f; }
    size_t index(size_t count) { return engine_() % count; }
    vec3 point(const Box& box) { return box.min + box.size() * vec3{number(), number(), number()}; }
    vec3 direction();

private:
    std::mt19937 engine_;
};

struct TriangleMesh {
    std::vector<vec3> positions;
    std::vector<uvec3> triangles;

    /// Adds a triangle with three new vertices.
    void add(vec3 a, vec3 b, vec3 c);
};

/// A grid of `side` by `side` squares over hills, in which neighbouring triangles share their vertices.
TriangleMesh terrain(int side);

/// Separate triangles in the unit cube, whose sides are about `size` long.
TriangleMesh triangle_soup(int count, float size, uint32_t seed = 1);

/// Long, thin, slanted triangles among small ones, which is the case that spatial splits are for.
TriangleMesh beams_among_clutter();

/// Dense clumps of very different sizes, which a top-down build divides badly and reinsertion repairs.
TriangleMesh clumps();

/// Who builds a tree. The last two run the device's builder, in its forms for a CPU and for a GPU.
enum class BuiltBy { host, device, device_as_gpu };

struct TestBvh : Bvh {
    LargeVector<gpu::Instance> instances;
};

/// The input of build_bvh, together with the pairs that it points to.
struct TestScene {
    TestScene() = default;
    explicit TestScene(const TriangleMesh& mesh) { add(mesh, 0); }

    void add(const TriangleMesh& mesh, uint32_t group, uint32_t kind = CHILD_PAIR);
    TestBvh build(BuiltBy builder = BuiltBy::host) const;

    /// The groups as the builders take them. `moves` may have an entry for each pair.
    std::vector<LeafGroup> leaf_groups(const std::vector<bool>& moves = {}) const;

    /// What an unused child refers to.
    uint32_t filler() const { return CHILD_PAIR | static_cast<uint32_t>(pairs.size() - 1); }

    std::vector<gpu::TrianglePair> pairs{gpu::TrianglePair{}};
    std::vector<std::vector<uint32_t>> groups{{}};
    std::vector<Placement> placements;
};

/// A terrain in world space, under rotated, scaled and mirrored instances of two meshes.
TestScene instanced_scene();

inline bool is_node(uint32_t child) {
    return child < CHILD_PAIR;
}

inline bool is_instance(uint32_t child) {
    return child >= CHILD_INSTANCE;
}

/// One leaf for each pairing, and then one with no area.
LargeVector<gpu::TrianglePair> leaves_of(const TriangleMesh& mesh, std::span<const Pairing> pairings);

/// The box of an unused child is empty.
Box child_box(const gpu::FullNode& node, int child);
Box child_box(const gpu::CompressedNode& node, int child);

Box node_box(const gpu::FullNode& node);
bool contains(const Box& outer, const Box& inner);

struct Ray {
    glm::dvec3 origin, direction;
};

/// The distance to the nearest hit on any pair of any instance, found without a tree. Infinite for a miss.
double brute_force(const TestScene& scene, const Ray& ray);

struct Traversal {
    double distance = infinity;
    int node_visits = 0;
    int pair_visits = 0;
};

/// Finds the nearest hit, visiting each node's children from the nearest to the farthest.
Traversal traverse(const TestScene& scene, const TestBvh& bvh, const Ray& ray, bool compressed = false);

}  // namespace rayscope::test
