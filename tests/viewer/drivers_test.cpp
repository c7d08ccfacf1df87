#include "core/files.hpp"
#include "fixture.hpp"

namespace rayscope::test {
namespace {

/// The viewer on a driver that tests/layer disguises, and on Mesa's OpenGL, which under Xvfb shares with no GPU.
class DisguisedDriver : public ViewerWindow {
protected:
    DisguisedDriver() { environment = {"OPENCL_LAYERS=" RAYSCOPE_TEST_LAYER, "__GLX_VENDOR_LIBRARY_NAME=mesa"}; }
};

TEST_F(DisguisedDriver, FallsBackToCopyAndSaysWhy) {
    start_without_overlay({"--set", "present=gl-sharing"});
    EXPECT_THAT(program->output(),
                testing::ContainsRegex("presents by copy; no external-memory: .+; no gl-sharing: .+"));
}

TEST_F(DisguisedDriver, SharesTexturesByTheRules) {
    environment.emplace_back("LAYER_GL=same");
    environment.emplace_back("LAYER_COUNTS=counts.txt");
    start_without_overlay();
    EXPECT_TRUE(says("presents by gl-sharing"));
    desktop.xdotool("windowsize %1 1001 333");
    ASSERT_TRUE(window_comes_to([](Picture p) { return p.width == 1001 && shows_squares(p); }));
    desktop.xdotool("key c");
    ASSERT_TRUE(window_shows({0.6, 0.4}, yellow));
    desktop.drop(folder.write("cyan.toml", squares_scene("[0, 1, 1]")));
    ASSERT_TRUE(window_shows({0.99, 0.5}, cyan));
    desktop.ask_to_close();
    ASSERT_EQ(program->exit_status(), 0) << program->output();
    EXPECT_THAT(read_file(folder / "counts.txt"), testing::HasSubstr("clEnqueueReleaseGLObjects"));
}

TEST_F(DisguisedDriver, TestsOneWayToPresentAgainstAnother) {
    environment.emplace_back("LAYER_GL=same");
    start_without_overlay({"--b", "present=copy"});
    ASSERT_TRUE(says("presents by gl-sharing"));
    desktop.xdotool("key minus key minus key t");
    ASSERT_TRUE(says("times as long as A"));
    EXPECT_THAT(program->output(), testing::Not(testing::HasSubstr("Both sides are the same code")));
}

TEST_F(DisguisedDriver, CopiesWhenOpenGlRunsOnAnotherGpu) {
    environment.emplace_back("LAYER_GL=other");
    start_without_overlay();
    EXPECT_THAT(program->output(), testing::ContainsRegex("presents by copy;.*cannot be shared with this device"));
}

TEST_F(DisguisedDriver, CopiesWithoutGlxAsOnWayland) {
    environment.emplace_back("LAYER_GL=same");
    environment.emplace_back("LD_PRELOAD=" RAYSCOPE_NO_GLX);
    start_without_overlay();
    EXPECT_THAT(program->output(), testing::ContainsRegex("presents by copy;.*does not use GLX"));
}

TEST_F(DisguisedDriver, CopiesWhenSharingFailsItsTrial) {
    environment.emplace_back("LAYER_GL=same");
    environment.emplace_back("LAYER_FAIL=clCreateFromGLTexture -60 1");
    start_without_overlay();
    EXPECT_THAT(program->output(), testing::ContainsRegex("presents by copy;.*cannot share the OpenGL texture"));
}

TEST_F(DisguisedDriver, SaysThatTheDeviceWasLost) {
    environment.emplace_back("LAYER_FAIL=cl@(Enqueue*|Wait*|Finish|Flush) -5 300");
    launch({folder.write("squares.toml", squares_scene()), "--spp", "1000000"});
    EXPECT_EQ(program->exit_status(), 1);
    EXPECT_THAT(program->output(), testing::HasSubstr("was lost"));
}

TEST_F(DisguisedDriver, SkipsFramesWhileItHasNoPixels) {
    environment.emplace_back("LAYER_HOLD=clEnqueueNDRangeKernel hold");
    start_without_overlay({"--spp", "1000000", "--no-denoise"});
    desktop.set_minimised(true);
    // A drop waits for the viewer's answer, so between two of them its loop has turned.
    for (int i = 0; i < 2; ++i) desktop.drop(folder / "absent.toml");
    folder.write("hold", "");
    desktop.xdotool("sleep 1");
    ASSERT_THAT(program->output(), testing::Not(testing::HasSubstr("holding a call")));
    remove(folder / "hold");
    desktop.set_minimised(false);
    desktop.xdotool("windowsize %1 1001 333");
    EXPECT_TRUE(window_comes_to([](Picture p) { return p.width == 1001 && shows(p, {0.65, 0.1}, green); }));
}

TEST_F(DisguisedDriver, AnswersAClickThatComesWhileAnEditIsBuilt) {
    environment.emplace_back("LAYER_HOLD=clBuildProgram hold");
    start({"--set", "kernels=general", "--no-denoise"});
    widgets.wait_for_rest();
    folder.write("hold", "");
    widgets.click("Add/Floor");
    widgets.wait_for("   reflections");
    const vec4 picture = widgets.wait_for("picture");
    widgets.click_at(glm::mix(vec2(picture), vec2(picture.z, picture.w), 0.3f));
    remove(folder / "hold");
    widgets.wait_for_no("   reflections");
    widgets.wait_for("Metallic");
}

TEST_F(ViewerWindow, FillsAWindowOfTwiceTheDensity) {
    desktop.set_dpi(192);
    start_without_overlay();
    desktop.xdotool("mousemove 450 300 mousedown 2 mousemove 600 450 mouseup 2");
    EXPECT_TRUE(window_comes_to([](Picture p) {
        return shows(p, {0.65, 0.73}, red) && shows(p, {0.68, 0.77}, grey);
    })) << "the point under the cursor follows it";
}

}  // namespace
}  // namespace rayscope::test
