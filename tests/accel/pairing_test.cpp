#include "fixture.hpp"

namespace rayscope::test {
namespace {

std::vector<Pairing> pairings_of(const TriangleMesh& mesh) {
    return pair_triangles(mesh.positions, mesh.triangles);
}

TriangleMesh without_shared_vertices(const TriangleMesh& mesh) {
    TriangleMesh separate;
    for (const uvec3& t : mesh.triangles) separate.add(mesh.positions[t.x], mesh.positions[t.y], mesh.positions[t.z]);
    return separate;
}

/// Each triangle must be in exactly one pair, and must have its own corners there, in their own winding.
void expect_same_triangles(const TriangleMesh& mesh, const std::vector<Pairing>& pairings) {
    std::vector<int> uses(mesh.triangles.size());
    const auto leaves = leaves_of(mesh, pairings);
    for (const Pairing& pairing : pairings) {
        const gpu::TrianglePair& pair = leaves[&pairing - pairings.data()];
        const auto holds = [&](uint32_t first_corner, uvec3 corners_in_pair) {
            const uvec3 triangle = mesh.triangles.at(first_corner / 3);
            ++uses[first_corner / 3];
            bool same = true;
            for (int i = 0; i < 3; ++i) {
                same &= corner_of(pair, corners_in_pair[i]) == mesh.positions[triangle[(first_corner + i) % 3]];
            }
            return same;
        };
        ASSERT_TRUE(holds(pairing[0], {0, 1, 2}));
        ASSERT_TRUE(pairing[1] == NONE ? corner_of(pair, 3) == corner_of(pair, 2) : holds(pairing[1], {3, 2, 1}));
    }
    EXPECT_EQ(std::ranges::count(uses, 1), std::ssize(uses));
}

TEST(Pairing, JoinsTheHalvesOfEachSquare) {
    // There are more triangles than one thread pairs.
    TriangleMesh mesh = terrain(200);
    for (vec3& position : mesh.positions) position.y = 0;
    const std::vector<Pairing> pairings = pairings_of(mesh);
    expect_same_triangles(mesh, pairings);
    EXPECT_EQ(pairings.size(), 200 * 200);
}

TEST(Pairing, MatchesEdgesByPosition) {
    const TriangleMesh mesh = terrain(30);
    expect_same_triangles(mesh, pairings_of(mesh));
    EXPECT_LT(pairings_of(mesh).size(), 0.51 * mesh.triangles.size());
    EXPECT_EQ(pairings_of(without_shared_vertices(mesh)), pairings_of(mesh));
}

TEST(Pairing, LeavesUnsuitableNeighboursAlone) {
    const std::vector<vec3> square{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}};
    EXPECT_EQ(pairings_of({square, {{0, 1, 2}, {3, 2, 1}}}).size(), 1);
    EXPECT_EQ(pairings_of({square, {{0, 1, 2}, {3, 1, 2}}}).size(), 2) << "the windings disagree";
    const std::vector<vec3> corner{{9, 0, 0}, {0, 0, 0}, {0, 1, 0}, {0, 0, 9}};
    EXPECT_EQ(pairings_of({corner, {{0, 1, 2}, {3, 2, 1}}}).size(), 2) << "the common box is too large";
    EXPECT_THAT(pairings_of({}), testing::IsEmpty());
}

TEST(Pairing, KeepsEveryTriangleOfATangledMesh) {
    // With so few vertices, many triangles share an edge, repeat each other, or have no area.
    Random random(8);
    TriangleMesh mesh{triangle_soup(3, 1).positions};
    for (int i = 0; i < 2000; ++i) mesh.triangles.emplace_back(random.point({vec3(0), vec3(8.99f)}));
    expect_same_triangles(mesh, pairings_of(mesh));
}

TEST(Pairing, SeparatesPairsThatCouldOpenWhenTheirVerticesMove) {
    const TriangleMesh shared = terrain(10), separate = without_shared_vertices(shared);
    std::vector<Pairing> pairings = pairings_of(shared);
    separate_loose_pairs(shared.triangles, pairings);
    EXPECT_EQ(pairings, pairings_of(shared));
    separate_loose_pairs(separate.triangles, pairings);
    EXPECT_EQ(pairings.size(), separate.triangles.size());
    expect_same_triangles(separate, pairings);
}

}  // namespace
}  // namespace rayscope::test
