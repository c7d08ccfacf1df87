#include "core/files.hpp"
#include "fixture.hpp"
#include "image/io.hpp"
#include "import/load.hpp"

namespace rayscope::test {
namespace {

using testing::HasSubstr;

TEST_F(ViewerWindow, ShowsTheSceneUprightAndQuitsOnEscape) {
    start_without_overlay();
    EXPECT_EQ(desktop.window_pixels().width, 900);
    EXPECT_TRUE(says("first frame on screen after"));
    desktop.xdotool("key Escape");
    EXPECT_EQ(program->exit_status(), 0);
}

TEST_F(ViewerWindow, QuitsWhenClosed) {
    start();
    desktop.ask_to_close();
    EXPECT_EQ(program->exit_status(), 0);
}

TEST_F(ViewerWindow, FailsOnABadFirstScene) {
    launch({folder.write("bad.toml", "version = [")});
    EXPECT_EQ(program->exit_status(), 1);
    EXPECT_THAT(program->output(), HasSubstr("bad.toml"));
}

TEST_F(ViewerWindow, OrbitsAndResets) {
    start_without_overlay();
    desktop.xdotool("mousemove 150 300 mousedown 1 mousemove 750 300 mouseup 1");
    ASSERT_TRUE(window_shows({0.6, 0.4}, yellow));
    desktop.xdotool("key r");
    EXPECT_TRUE(window_comes_to(shows_squares));
}

TEST_F(ViewerWindow, PansDolliesAndLooks) {
    start_without_overlay();
    desktop.xdotool("mousemove 450 300 mousedown 2 mousemove 600 450 mouseup 2");
    ASSERT_TRUE(window_comes_to([](Picture p) { return shows(p, {0.65, 0.73}, red) && shows(p, {0.68, 0.77}, grey); }));
    desktop.xdotool("key r");
    ASSERT_TRUE(window_comes_to(shows_squares));
    desktop.xdotool("click --repeat 5 --delay 1 4");
    ASSERT_TRUE(window_shows({0.99, 0.25}, green));
    desktop.xdotool("mousemove 450 300 mousedown 3 mousemove 350 400 mouseup 3");
    EXPECT_TRUE(window_shows({0.55, 0.45}, blue));
}

TEST_F(ViewerWindow, FliesWhileAKeyIsHeld) {
    start_without_overlay();
    desktop.xdotool("keydown d");
    ASSERT_TRUE(window_shows({0.7, 0.25}, purple));
    desktop.xdotool("keyup d key ctrl+s");
    ASSERT_TRUE(says("saved /"));
    const vec3 position = load_scene(folder / "squares.toml").cameras[0].position;
    EXPECT_GT(position.x, 0.3f);
    EXPECT_EQ(vec2(position.y, position.z), vec2(0, 1));
}

TEST_F(ViewerWindow, FramesAllOfAnAnimation) {
    SKIP_WITHOUT_DATA();
    const auto model = data_file("gltf/BoxAnimated/glTF-Binary/BoxAnimated.glb");
    launch(
        {folder.write("box.toml", fmt::format("version = 1\nobject.model = '{}'", model.string())), "--size", "90x60"});
    ASSERT_TRUE(says("first frame"));
    desktop.xdotool("mousemove 5 5 key ctrl+s");
    ASSERT_TRUE(says("saved /"));
    // The outer box reaches down to -0.5, and the inner one rises to 2.52 and turns over there.
    EXPECT_THAT(load_scene(folder / "box.toml").cameras.at(0).target.y, testing::FloatNear(1.3f, 0.1f));
}

TEST_F(ViewerWindow, CyclesTheCameras) {
    start_without_overlay();
    desktop.xdotool("key c");
    ASSERT_TRUE(window_shows({0.6, 0.4}, yellow));
    desktop.xdotool("key c");
    EXPECT_TRUE(window_comes_to(shows_squares));
}

TEST_F(ViewerWindow, RendersOnlyADraggedRectangle) {
    for (const std::string strategy : {"region=offset", "region=crop"}) {
        start_without_overlay({"--set", strategy, "--spp", "1000000"});
        desktop.xdotool("keydown ctrl mousemove 500 100 mousedown 1 mousemove 700 250 mouseup 1 keyup ctrl");
        ASSERT_TRUE(window_comes_to([](Picture p) { return !is_near(p.at(600, 100), green) && shows_squares(p); }))
            << "its frame is drawn";
        desktop.xdotool("key c");
        ASSERT_TRUE(window_comes_to([](Picture p) {
            return shows(p, {0.3, 0.7}, yellow) && shows(p, {0.7, 0.3}, yellow);
        })) << "a new view is whole";
        desktop.xdotool("keydown ctrl click 1 keyup ctrl");
        EXPECT_TRUE(window_comes_to([](Picture p) { return is_near(p.at(600, 100), yellow); }));
    }
}

TEST_F(ViewerWindow, TestsAAgainstB) {
    start_without_overlay({"--b", "camera=constant"});
    desktop.xdotool("key minus key minus key t");
    EXPECT_TRUE(says("times as long as A"));
    EXPECT_TRUE(says("Both sides are the same code"));

    desktop.xdotool("windowsize %1 800 600 key h key j");
    widgets.wait_for("Strategy");
    widgets.move_to({400, 5});
    const vec4 result = widgets.wait_for("instruments");
    EXPECT_TRUE(result.x >= 0 && result.z <= 800 && result.w <= 600) << "it fits in a small window";
    desktop.xdotool("key Escape");
    widgets.wait_for_no("instruments");
    widgets.click("Details");
    EXPECT_FALSE(program->has_ended());
}

TEST_F(ViewerWindow, KeepsItsPictureDuringATest) {
    // Out of focus, the edge between the green square and the grey one changes with every sample.
    start({"--no-denoise", "--spp", "8", "--aperture", "0.1", "--focus", "0.5"});
    hide_panels();
    // A screenshot waits for those samples.
    desktop.xdotool("key F12");
    ASSERT_TRUE(says("rayscope-001.png"));
    const ByteImage finished = read_byte_image(folder / "rayscope-001.png");
    const auto is_finished = [&](Picture p) {
        bool is_same = p.width == finished.width;
        for (int x = 600; is_same && x < 700; ++x) is_same = is_near(p.at(x, 300), Color(finished.at(x, 300)));
        return is_same;
    };
    ASSERT_TRUE(window_comes_to(is_finished));
    desktop.xdotool("key t");
    int changed = 0;
    ASSERT_TRUE(window_comes_to([&](Picture p) {
        changed += !is_finished(p);
        return program->output().find("times as long as A") != std::string::npos;
    }));
    EXPECT_EQ(changed, 0);
}

TEST_F(ViewerWindow, FollowsAResize) {
    start_without_overlay();
    desktop.xdotool("windowsize %1 1 1");
    ASSERT_TRUE(window_comes_to([](Picture p) { return p.width == 1; }));
    desktop.xdotool("windowsize %1 1001 333");
    EXPECT_TRUE(window_comes_to([](Picture p) { return p.width == 1001 && p.height == 333 && shows_squares(p); }));
}

TEST_F(ViewerWindow, SavesScreenshotsWithoutOverwriting) {
    const auto taken = folder.write("rayscope-001.png", "taken");
    start();
    desktop.xdotool("key F12");
    ASSERT_TRUE(says("rayscope-002.png"));
    const ByteImage picture = read_byte_image(folder / "rayscope-002.png");
    const vec4 area = widgets.wait_for("picture");
    EXPECT_EQ(vec2(picture.width, picture.height), vec2(area.z - area.x, area.w - area.y))
        << "whatever the render scale";
    EXPECT_TRUE(shows(picture, {0.4, 0.4}, red) && shows(picture, {0.6, 0.6}, grey));
    EXPECT_EQ(read_file(taken), "taken");

    desktop.xdotool("key shift+F12");
    ASSERT_TRUE(says("rayscope-003.png"));
    const ByteImage window = read_byte_image(folder / "rayscope-003.png");
    EXPECT_EQ(window.width, 900);
    EXPECT_TRUE(shows(window, {0.45, 0.25}, green));
    EXPECT_FALSE(shows(window, {0.99, 0.5}, purple)) << "the editor lies there";
}

TEST_F(ViewerWindow, OpensADroppedFileButKeepsTheSceneAfterABadOne) {
    start_without_overlay();
    desktop.drop(folder.write("bad %s%n.toml", "version = [").replace_filename("bad%20%25s%25n.toml"));
    ASSERT_TRUE(says("bad %s%n.toml"));
    EXPECT_TRUE(window_comes_to([](Picture p) { return !shows(p, {0.95, 0.96}, purple); })) << "the error is shown";
    desktop.xdotool("key c");
    ASSERT_TRUE(window_shows({0.6, 0.4}, yellow));

    desktop.drop(folder.write("cyan.toml", squares_scene("[0, 1, 1]")));
    EXPECT_TRUE(window_comes_to([](Picture p) { return shows(p, {0.99, 0.5}, cyan) && shows(p, {0.6, 0.4}, green); }));
}

}  // namespace
}  // namespace rayscope::test
