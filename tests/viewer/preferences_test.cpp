#include "viewer/preferences.hpp"

#include "core/files.hpp"
#include "support/files.hpp"

namespace rayscope::viewer {
namespace {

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

TEST(Preferences, KeepTheRenderPanelsChoices) {
    const test::TemporaryFolder folder;
    State before, after;
    before.render = {.size = {300, 200}, .samples = 16, .denoises = false, .file = "a.png"};
    Preferences(folder / "viewer.json", before).store(before);
    const Preferences reopened(folder / "viewer.json", after);
    EXPECT_THAT(after.render, testing::FieldsAre(ivec2(300, 200), 16, false, 10, false, false, 4, ""));
}

}  // namespace
}  // namespace rayscope::viewer
