// What happens in the real window while kernels or a scene are being built.

#include "core/files.hpp"
#include "fixture.hpp"

namespace rayscope::test {
namespace {

class Building : public ViewerWindow {
protected:
    Building() {
        environment = {"OPENCL_LAYERS=" RAYSCOPE_TEST_LAYER, "LAYER_HOLD=clCreateCommandQueue hold"};
        write_display_kernels(display);
    }

    void write_display_kernels(const std::string& text) { folder.write("kernels/entry/display.cl", text); }

    void swap_red_and_blue() {
        const std::string shown = "tone_map(exposure * color,";
        write_display_kernels(
            std::string(display).replace(display.find(shown), shown.size(), "tone_map(exposure * color.zyx,"));
    }

    void hold_builds() { folder.write("hold", ""); }
    void release_builds() { remove(folder / "hold"); }

    /// The load stops where the new renderer creates its queue.
    void start_loading_another_scene() {
        hold_builds();
        desktop.drop(cyan_scene);
        ASSERT_TRUE(says("holding a call"));
    }

    const std::string display = read_file(project_file("kernels/entry/display.cl"));
    const std::filesystem::path cyan_scene = folder.write("cyan.toml", squares_scene("[0, 1, 1]"));
};

TEST_F(Building, KeepsTheLastGoodKernelsAndThePreviousOnesAsSideA) {
    start_without_overlay({"--kernels", folder / "kernels"});

    write_display_kernels(display + "\nnot_a_type broken;\n");
    ASSERT_TRUE(says("not_a_type"));
    EXPECT_TRUE(window_comes_to([](Picture p) { return !shows(p, {0.97, 0.96}, purple); })) << "the log is shown";
    desktop.xdotool("key c");
    ASSERT_TRUE(window_shows({0.4, 0.2}, yellow));
    desktop.xdotool("key c");

    swap_red_and_blue();
    ASSERT_TRUE(window_shows({0.4, 0.2}, blue));
    desktop.xdotool("key space");
    EXPECT_TRUE(window_shows({0.4, 0.2}, red));
}

TEST_F(Building, TheGuideStartsOnceItsKernelsAreBuiltInTheBackground) {
    // The edit makes guided paths see green in place of the room's red.
    std::string shading = read_file(project_file("kernels/integrators/integrators.h"));
    const std::string end = "    if (IS_GUIDED && !IS_TRAINING && guide->view.is_cache) {";
    shading.insert(shading.find(end), "if (IS_GUIDED) result->radiance = result->radiance.yxz;\n");
    folder.write("kernels/integrators/integrators.h", shading);
    const auto room = folder.write("room.toml", R"(version = 1
        render.tone_map = "none"
        camera.position = [0, 0, 0.5]
        material.wall = { base_color = 0, specular = 0, emission = [1, 0, 0], double_sided = true }
        object = { shape = "box", size = 2, material = "wall" })");
    launch({room, "--kernels", folder / "kernels", "--no-denoise", "--size", "640x480", "--spp", "1000000"});
    ASSERT_TRUE(window_shows({0.99, 0.5}, red));
    EXPECT_TRUE(window_comes_to([](Picture p) { return p.at(p.width - 4, p.height / 2).g > 30; }));
}

TEST_F(Building, AKernelEditDuringALoadBecomesSideB) {
    start_without_overlay({"--kernels", folder / "kernels"});
    start_loading_another_scene();
    swap_red_and_blue();
    release_builds();
    ASSERT_TRUE(window_shows({0.99, 0.5}, yellow));
    desktop.xdotool("key space");
    EXPECT_TRUE(window_shows({0.99, 0.5}, cyan));
}

TEST_F(Building, AnImageDroppedDuringTheFirstLoadLightsThatScene) {
    const vec3 white(1e3f);
    folder.write("white.pfm", "PF\n1 1\n-1\n" + std::string(reinterpret_cast<const char*>(&white), sizeof white));
    environment.back() = "LAYER_HOLD=clBuildProgram hold";
    hold_builds();
    launch({folder.write("squares.toml", squares_scene())});
    ASSERT_TRUE(says("holding a call"));
    ASSERT_TRUE(window_comes_to([](Picture) { return true; }));
    desktop.drop(folder / "white.pfm");
    release_builds();
    hide_panels();
    EXPECT_TRUE(window_comes_to([](Picture p) {
        return shows(p, {0.99, 0.5}, Color(255)) && shows(p, {0.6, 0.4}, green);
    }));
}

TEST_F(Building, AChangeWhileTheDeviceOpensIsReloaded) {
    environment.back() = "LAYER_HOLD=clCreateContext hold";
    hold_builds();
    launch({folder.write("squares.toml", squares_scene())});
    ASSERT_TRUE(says("holding a call"));
    desktop.xdotool("sleep 0.5");
    folder.write("squares.toml", read_file(cyan_scene));
    desktop.xdotool("sleep 0.1");
    release_builds();
    hide_panels();
    EXPECT_TRUE(window_shows({0.99, 0.5}, cyan));
}

TEST_F(Building, ClosingWaitsForTheOutcomeOfASave) {
    start_without_overlay();
    start_loading_another_scene();
    desktop.xdotool("key ctrl+s");
    ASSERT_TRUE(says("will be saved when the scene is ready"));
    desktop.ask_to_close();
    desktop.xdotool("sleep 0.5");
    release_builds();
    EXPECT_TRUE(says("squares.toml was not saved"));
    EXPECT_EQ(program->exit_status(), 0);
}

TEST_F(Building, ASaveWaitsForALoadToBeCancelled) {
    start_without_overlay();
    start_loading_another_scene();
    desktop.xdotool("click 5 key ctrl+s");
    ASSERT_TRUE(says("will be saved when the scene is ready"));
    EXPECT_EQ(read_file(folder / "squares.toml"), squares_scene());
    desktop.xdotool("key Escape");
    ASSERT_TRUE(says("saved /"));
    EXPECT_NE(read_file(folder / "squares.toml"), squares_scene());
}

TEST_F(Building, AWaitingSaveNeverWritesTheNextSceneOverTheLast) {
    start_without_overlay();
    start_loading_another_scene();
    desktop.xdotool("key ctrl+s");
    ASSERT_TRUE(says("will be saved when the scene is ready"));
    release_builds();
    EXPECT_TRUE(says("was not saved: its scene has been replaced"));
    EXPECT_TRUE(window_shows({0.99, 0.5}, cyan));
    EXPECT_EQ(read_file(folder / "squares.toml"), squares_scene());
}

}  // namespace
}  // namespace rayscope::test
