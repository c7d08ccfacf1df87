// OpenVDB and NanoVDB files.

#include <numeric>

#include "core/files.hpp"
#include "fixture.hpp"

namespace rayscope::test {
namespace {

using Vdb = Loading;

/// Both files hold the same two grids, whose voxels are 0.5 apart. The density is 2 in the voxels from 8 to 15 along
/// each axis, and 5 at (-3, 0, 1). The flame is 4 at the origin.
TEST_F(Vdb, GridsKeepTheirValuesAndTheirPlace) {
    for (const char* name : {"block.vdb", "block.nvdb"}) {
        const Scene scene = load_scene(project_file("tests/import/files") / name);
        const Material& material = scene.materials.at(0);
        const auto voxels = material.density_grid->voxels();
        EXPECT_EQ(std::accumulate(voxels.begin(), voxels.end(), 0.0f), 2 * 512 + 5) << name;
        EXPECT_EQ(material.emission_grid->peak(), 4) << name;
        EXPECT_THAT(scene, spans({-2, -0.5f, -0.5f}, vec3(8))) << name;

        const std::string whole = read_file(project_file("tests/import/files") / name);
        expect_refusal(name, whole.substr(0, 100), "");
    }
    expect_refusal("a.vdb", "hello", "neither an OpenVDB nor a NanoVDB file");
}

TEST_F(Vdb, ASceneFileChangesTheCloudsMedium) {
    SKIP_WITHOUT_DATA();
    copy(data_file("volumes/wdas_cloud/wdas_cloud_sixteenth.vdb"), folder / "cloud.vdb");
    const Scene scene = load("a.toml", R"(version = 1
        object.model = "cloud.vdb"
        override = { model = "cloud.vdb", material = "volume", scattering = 4, asymmetry = 0.8 })");
    EXPECT_EQ(scene.materials.at(0).scattering, vec3(4));
    EXPECT_NEAR(scene.materials[0].density_grid->peak(), 1, 0.01);
}

}  // namespace
}  // namespace rayscope::test
