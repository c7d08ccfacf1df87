#include "viewer/work/document.hpp"

#include <glm/gtx/transform.hpp>

#include "import/load.hpp"
#include "support/files.hpp"
#include "viewer/pacing.hpp"
#include "viewer/preferences.hpp"

namespace rayscope::viewer {
namespace {

TEST(Document, ADragIsOneEditAndUndoingItLeavesNothingToSave) {
    Document document({}, load_default_scene());
    const Material original = document.scene().materials[0];
    Material material = original;
    for (const float roughness : {0.11f, 0.22f, 0.33f}) {
        material.roughness = roughness;
        document.set_material(0, material);
    }
    EXPECT_TRUE(document.has_unsaved_edits());
    EXPECT_EQ(document.changes(), SceneChanges{.materials = true});
    EXPECT_EQ(document.undo(), "the material");
    EXPECT_EQ(document.scene().materials[0], original);
    EXPECT_FALSE(document.has_unsaved_edits());
    EXPECT_EQ(document.undo(), "");
    document.redo();
    EXPECT_EQ(document.scene().materials[0].roughness, 0.33f);
}

TEST(Document, AMoveOfAnAnimatedInstanceIsUndoneAtAnyTime) {
    SKIP_WITHOUT_DATA();
    Document document({}, load_scene(test::data_file("gltf/BoxAnimated/glTF-Binary/BoxAnimated.glb")));
    const mat4& transform = document.scene().instances[1].transform;
    document.set_transform(1, glm::translate(vec3(5, 0, 0)) * transform);
    document.set_time(2);
    EXPECT_LT(glm::distance(vec3(transform[3]), vec3(5, 2.52, 0)), 1e-5);
    document.undo();
    EXPECT_LT(glm::distance(vec3(transform[3]), vec3(0, 2.52, 0)), 1e-5);
}

TEST(Pacing, ShrinksThePictureToTheTargetAndNeverEnlargesIt) {
    Pacing pacing(1);
    pacing.record({1000, 500}, 1, 120);
    EXPECT_EQ(pacing.size_for({1000, 500}, 1, 30), ivec2(500, 250));
    EXPECT_EQ(pacing.size_for({1000, 500}, 1, 33), ivec2(500, 250));
    EXPECT_EQ(pacing.size_for({1000, 500}, 4, 30), ivec2(250, 125));
    EXPECT_EQ(pacing.size_for({1000, 500}, 1, 500), ivec2(1000, 500));
}

TEST(Preferences, Version1OpensAndANewerFileIsLeftAlone) {
    const test::TemporaryFolder folder;
    State state;
    const Preferences known(folder.write("1.json", R"({"version": 1, "recent": ["/a/b.glb"], "window": [800, 600],
        "panels": {"timings": false, "editor": true, "opencl": false}})"),
                            state);
    EXPECT_EQ(known.window_size, ivec2(800, 600));
    EXPECT_THAT(known.recent_files, testing::ElementsAre("/a/b.glb"));
    EXPECT_TRUE(state.shows_editor && !state.shows_overlay);

    const std::string newer = R"({"version": 2})";
    Preferences(folder.write("2.json", newer), state).store(state);
    EXPECT_EQ(read_file(folder / "2.json"), newer);
}

}  // namespace
}  // namespace rayscope::viewer
