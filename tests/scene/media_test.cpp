#include "scene/media.hpp"

#include <random>

#include "support/files.hpp"

namespace rayscope::test {
namespace {

TEST(Grids, MajorantsBoundTheirCellsAndGapsAreAsWideAsTheyCanBe) {
    std::mt19937 random(1);
    Grid grid(ivec3(-20), ivec3(17, 9, 25), mat4(1));
    std::vector<std::pair<ivec3, float>> voxels;
    for (int i = 0; i < 12; ++i) {
        const ivec3 index = ivec3(random() % 38, random() % 30, random() % 46) - 20;
        grid.set(index, voxels.emplace_back(index + 21, 1 + i).second);
    }
    grid.finish();
    const ivec3 counts = grid.cell_counts();
    for (int i = 0; i < std::ssize(grid.cells()); ++i) {
        const ivec3 corner = 4 * ivec3(i % counts.x, i / counts.x % counts.y, i / counts.x / counts.y);
        float highest = 0, nearest = infinity;
        for (const auto& [voxel, value] : voxels) {
            const float outside = max_component(glm::max(corner - voxel, voxel - corner - 4));
            if (outside <= 0) highest = std::max(highest, value);
            nearest = std::min(nearest, std::ceil(outside / 4));
        }
        ASSERT_EQ(grid.cells()[i].majorant, highest > 0 ? highest : 1 - nearest) << i;
    }
}

TEST(Grids, ThoseBeyondTheLimitAreRefusedAtOnce) {
    EXPECT_THAT([] { Grid(ivec3(0), ivec3(4000), mat4(1)); }, fails_with("4001x4001x4001", "limit"));
    EXPECT_THAT([] { Grid(ivec3(INT32_MIN), ivec3(INT32_MAX), mat4(1)); }, fails_with("limit"));
    EXPECT_THAT([] { Grid::filling_unit_cube({2, 2, 2}, std::vector<float>(7)); }, fails_with("7 values"));
}

}  // namespace
}  // namespace rayscope::test
