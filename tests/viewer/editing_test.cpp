// Tests of editing, opening and saving in the real window.

#include "core/files.hpp"
#include "fixture.hpp"

namespace rayscope::test {
namespace {

using testing::HasSubstr;

/// A point within the green square that the gizmo does not cover.
constexpr vec2 on_green{0.55, 0.4};

bool is_dimmed_by_a_dialog(Picture picture) {
    return picture.at(5, 5).r < 110;
}

class Editing : public ViewerWindow {
protected:
    /// The window grows by the editor's width, so that the picture stays as it was.
    void select_the_green_square() {
        desktop.xdotool("windowsize %1 1215 600 key Tab");
        widgets.wait_for("Selection");
        ASSERT_TRUE(window_comes_to([](Picture p) { return p.width == 900 && shows_squares(p); }));
        widgets.click_at({480, 200});
        widgets.wait_for("Position");
    }

    void start_dragging_it() { widgets.drag("Position", {200, 0}, false); }

    void drag_it_away() {
        start_dragging_it();
        ASSERT_TRUE(window_shows(on_green, black)) << "the unlit back of the yellow square shows";
        widgets.press(false);
    }

    void type_in_the_dialog(const std::string& keys, const std::string& words) {
        desktop.xdotool("key " + keys);
        widgets.type(words);
    }
};

TEST_F(Editing, SelectsEditsUndoesSavesAndReopens) {
    start_without_overlay();
    select_the_green_square();
    drag_it_away();
    desktop.xdotool("key ctrl+z");
    ASSERT_TRUE(window_shows(on_green, green));
    desktop.xdotool("key ctrl+shift+z");
    ASSERT_TRUE(window_shows(on_green, black));

    desktop.xdotool("key Tab mousemove 300 300 click 5");
    type_in_the_dialog("ctrl+shift+s", "edited");
    ASSERT_TRUE(says("saved /"));
    desktop.xdotool("key F12");
    ASSERT_TRUE(says("rayscope-001.png"));
    EXPECT_EQ(read_file(folder / "squares.toml"), squares_scene());

    launch({folder / "edited.toml"});
    hide_panels();
    ASSERT_TRUE(window_shows(on_green, black));
    EXPECT_TRUE(window_comes_to([](Picture p) {
        return shows(p, {0.81, 0.75}, purple) && shows(p, {0.78, 0.75}, grey);
    })) << "it opens with the view that was saved";
}

TEST_F(Editing, TakesAShortcutInTheFrameAfterTypingEnds) {
    environment = {"LD_PRELOAD=" RAYSCOPE_SLOW_DISPLAY};
    start_without_overlay();
    desktop.xdotool("key ctrl+shift+s");
    ASSERT_TRUE(window_comes_to(is_dimmed_by_a_dialog));
    desktop.xdotool("key o t h e r Return");
    ASSERT_TRUE(window_comes_to(std::not_fn(is_dimmed_by_a_dialog)));
    desktop.xdotool("key F12");
    EXPECT_TRUE(says("rayscope-001.png"));
}

TEST_F(Editing, AsksBeforeItQuitsWithUnsavedEdits) {
    start_without_overlay();
    select_the_green_square();
    drag_it_away();
    desktop.ask_to_close();
    ASSERT_TRUE(window_comes_to(is_dimmed_by_a_dialog));
    desktop.xdotool("sleep 0.3 key Escape");
    ASSERT_TRUE(window_shows({0.01, 0.01}, purple));
    desktop.xdotool("key ctrl+s");
    ASSERT_TRUE(says("saved /"));
    desktop.ask_to_close();
    EXPECT_EQ(program->exit_status(), 0);
    EXPECT_NE(read_file(folder / "squares.toml"), squares_scene());
}

TEST_F(Editing, SavingNeitherFliesNorStoresTheSampleLimit) {
    start_without_overlay({"--spp", "2"});
    desktop.xdotool("keydown ctrl keydown s keyup ctrl");
    ASSERT_TRUE(says("saved /"));
    desktop.xdotool("sleep 0.5 keyup s key ctrl+s");
    ASSERT_TRUE(says("saved /", 2));
    EXPECT_EQ(read_file(folder / "squares.toml"), squares_scene());
}

TEST_F(Editing, AsksBeforeItSavesOverAChangedFile) {
    start_without_overlay();
    select_the_green_square();
    drag_it_away();
    const std::string changed = squares_scene("[0, 1, 1]");
    folder.write("squares.toml", changed);
    type_in_the_dialog("ctrl+s", "mine");
    ASSERT_TRUE(says("saved /"));
    EXPECT_EQ(read_file(folder / "squares.toml"), changed);
}

TEST_F(Editing, ALostDeviceLosesNoEdits) {
    // The first move is the first to copy a buffer.
    environment = {"OPENCL_LAYERS=" RAYSCOPE_TEST_LAYER, "LAYER_FAIL=clEnqueueCopyBuffer -5 1"};
    start_without_overlay();
    select_the_green_square();
    widgets.hover("Position");
    widgets.press(true);
    desktop.xdotool("mousemove_relative 100 0");
    EXPECT_EQ(program->exit_status(), 1);
    EXPECT_THAT(program->output(), HasSubstr("squares-recovered-1.toml"));
    EXPECT_THAT(read_file(folder / "squares-recovered-1.toml"), testing::Not(HasSubstr("translate = [0.5, 0.5, 0]")));
    EXPECT_THAT(read_file(folder / "squares.toml"), HasSubstr("translate = [0.5, 0.5, 0]"));
}

TEST_F(Editing, ReloadsAChangedFileAndKeepsTheView) {
    start_without_overlay();
    desktop.xdotool("key c");
    ASSERT_TRUE(window_shows({0.4, 0.4}, yellow));
    folder.write("squares.toml", "version = [");
    ASSERT_TRUE(says("squares.toml:1"));
    folder.write("squares.toml", squares_scene("[0, 1, 1]"));
    EXPECT_TRUE(window_comes_to([](Picture p) { return shows(p, {0.99, 0.5}, cyan) && shows(p, {0.4, 0.4}, yellow); }));
}

TEST_F(Editing, OpensAFileByNameAndRemembersItAndTheWindow) {
    folder.write("cyan.toml", squares_scene("[0, 1, 1]"));
    start_without_overlay();
    type_in_the_dialog("ctrl+o", "cyan.toml");
    ASSERT_TRUE(window_shows({0.99, 0.5}, cyan));
    desktop.xdotool("windowsize %1 700 500");
    ASSERT_TRUE(window_comes_to([](Picture p) { return p.width == 700; }));
    desktop.ask_to_close();
    ASSERT_EQ(program->exit_status(), 0);
    EXPECT_THAT(read_file(folder / "rayscope/viewer.json"), HasSubstr((folder / "cyan.toml").string()));

    launch({folder.write("plain.toml", "version = 1\nenvironment = { type = 'color', color = 1e3 }")});
    EXPECT_TRUE(window_comes_to([](Picture p) {
        return p.width == 700 && shows(p, {0.2, 0.2}, Color(255));
    })) << "with the panel still hidden";
}

TEST_F(Editing, ADoubleClickInTheSaveDialogReplacesNothing) {
    folder.write("another.toml", "precious");
    start_without_overlay();
    desktop.xdotool("key ctrl+shift+s");
    for (int i = 0; i < 2; ++i) widgets.click("another.toml");
    EXPECT_EQ(read_file(folder / "another.toml"), "precious");
    for (int i = 0; i < 2; ++i) widgets.click("Save");
    EXPECT_TRUE(says("another.toml")) << "the click has chosen it, and Save replaces it after a warning";
}

TEST_F(Editing, OrbitsAboutADoubleClickAndFocusesOnAShiftClick) {
    start_without_overlay();
    desktop.xdotool("mousemove 300 150 keydown shift click 1 keyup shift");
    EXPECT_TRUE(says("focused at 1;"));
    // A slow machine may take the two clicks for single ones.
    EXPECT_TRUE(window_comes_to([&](Picture p) {
        const bool is_centred = shows(p, {0.45, 0.45}, blue) && shows(p, {0.55, 0.55}, blue);
        if (!is_centred) desktop.xdotool("mousemove 300 450 click --repeat 2 --delay 60 1 sleep 1");
        return is_centred;
    }));
}

TEST_F(Editing, PicksInAFramebufferOfTwiceTheWindowsSize) {
    environment = {"LD_PRELOAD=" RAYSCOPE_DENSE_DISPLAY};
    start_without_overlay();
    // Near the squares' edges, so that a cursor that is scaled either way misses once.
    desktop.xdotool("mousemove 160 200 keydown shift click 1 keyup shift");
    ASSERT_TRUE(says("focused at 1;"));
    desktop.xdotool("mousemove 740 200 keydown shift click 1 keyup shift");
    EXPECT_TRUE(says("focused at 1;", 2));
}

TEST_F(Editing, AShortcutBetweenTwoRedrawsDoesNotLeaveControlHeld) {
    start_without_overlay({"--no-denoise"});
    select_the_green_square();
    program->send(SIGSTOP);
    desktop.xdotool("key ctrl+s");
    program->send(SIGCONT);
    ASSERT_TRUE(says("saved /"));
    // With Ctrl, the press would start typing a number.
    drag_it_away();
}

TEST_F(Editing, PlaysACameraPath) {
    launch({folder.write("path.toml", squares_scene() + R"(
        [[path]]
        time = 0
        position = [0, 0, -1]
        [[path]]
        time = 60
        position = [0, 0, -1])")});
    ASSERT_TRUE(window_shows(on_green, green));
    desktop.xdotool("mousemove 700 300 key k");
    EXPECT_TRUE(window_shows(on_green, yellow));
}

/// The layer holds up each new renderer for as long as the file `hold` exists, which keeps background work running.
class EditingInTheMeantime : public Editing {
protected:
    void SetUp() override {
        environment = {"OPENCL_LAYERS=" RAYSCOPE_TEST_LAYER, "LAYER_HOLD=clCreateCommandQueue hold"};
        start_without_overlay({"--no-denoise"});
        select_the_green_square();
        folder.write("hold", "");
    }

    void release_builds() { remove(folder / "hold"); }

    static constexpr vec2 on_sky{0.01, 0.5};
};

TEST_F(EditingInTheMeantime, AnEditDuringARebuildReachesTheNewRendererAndStaysUnsaved) {
    // A scene's first environment map needs other kernels, and so a new renderer.
    const vec3 radiance(0.216f);
    const std::string pixel(reinterpret_cast<const char*>(&radiance), sizeof radiance);
    desktop.drop(folder.write("grey.pfm", "PF\n1 1\n-1\n" + pixel));
    ASSERT_TRUE(says("holding a call"));
    desktop.xdotool("key ctrl+s");
    ASSERT_TRUE(says("saved /"));
    widgets.drag("Position", {200, 0});
    EXPECT_TRUE(window_shows(on_sky, purple)) << "the old renderer is still in use";

    release_builds();
    ASSERT_TRUE(window_comes_to([](Picture p) { return shows(p, on_sky, grey) && shows(p, on_green, black); }));
    const std::string saved = read_file(folder / "squares.toml");
    EXPECT_THAT(saved, testing::AllOf(HasSubstr("grey.pfm"), HasSubstr("translate = [0.5, 0.5, 0]")));
    desktop.ask_to_close();
    EXPECT_TRUE(window_comes_to(is_dimmed_by_a_dialog));
}

TEST_F(EditingInTheMeantime, AsksAboutAnEditDuringALoadBeforeItSwitchesScenes) {
    desktop.drop(folder.write("cyan.toml", squares_scene("[0, 1, 1]")));
    ASSERT_TRUE(says("holding a call"));
    drag_it_away();
    release_builds();
    widgets.click("Save");
    EXPECT_TRUE(window_comes_to([](Picture p) { return shows(p, on_sky, cyan) && shows(p, on_green, green); }));
    EXPECT_THAT(read_file(folder / "squares.toml"), testing::Not(HasSubstr("translate = [0.5, 0.5, 0]")));
}

TEST_F(EditingInTheMeantime, AnEditDuringAReloadIsKept) {
    folder.write("squares.toml", squares_scene("[0, 1, 1]"));
    ASSERT_TRUE(says("holding a call"));
    drag_it_away();
    release_builds();
    ASSERT_TRUE(says("the scene was not reloaded"));
    EXPECT_TRUE(window_comes_to([](Picture p) { return shows(p, on_sky, purple) && shows(p, on_green, black); }));
    desktop.xdotool("key ctrl+r");
    EXPECT_TRUE(window_comes_to([](Picture p) { return shows(p, on_sky, cyan) && shows(p, on_green, green); }));
}

}  // namespace
}  // namespace rayscope::test
