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

}  // namespace
}  // namespace rayscope::viewer
