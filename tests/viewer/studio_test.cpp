// A product visualiser's jobs, in the real window.

#include "core/files.hpp"
#include "fixture.hpp"
#include "image/io.hpp"
#include "import/load.hpp"
#include "scene/staging.hpp"

namespace rayscope::test {
namespace {

double mean_difference(const ByteImage& a, const ByteImage& b) {
    double sum = 0;
    for (size_t i = 0; i < a.pixels.size(); ++i)
        sum += max_component(glm::abs(Color(a.pixels[i]) - Color(b.pixels.at(i))));
    return sum / a.pixels.size();
}

class StudioWindow : public ViewerWindow {
protected:
    /// Makes an edit that runs in the background.
    void add(const std::string& entry, const std::string& row) {
        widgets.click("Add/" + entry);
        widgets.wait_for(row);
        widgets.wait_for_rest();
    }

    void render(const std::string& file) {
        widgets.type_into("   width", "96");
        widgets.type_into("   height", "64");
        widgets.choose("Quality", "draft, 16 samples");
        widgets.type_into("File name", file);
        widgets.click("Start");
        ASSERT_TRUE(says("rendered " + (folder / file).string()));
    }

    Scene saved_scene(const std::string& file) {
        widgets.wait_for_rest();
        widgets.click("File/Save");
        EXPECT_TRUE(says("saved /", ++saves_));
        return load_scene(folder / file);
    }

private:
    int saves_ = 0;
};

TEST_F(StudioWindow, AModelBecomesAProductShotAndATurntable) {
    SKIP_WITHOUT_DATA();
    copy(data_file("gltf/MaterialsVariantsShoe/glTF"), folder.path());
    rename(folder / "MaterialsVariantsShoe.gltf", folder / "shoe.gltf");
    launch({folder.write("empty.toml", "version = 1"), "--spp", "1", "--no-denoise", "--set", "kernels=general"});
    ASSERT_TRUE(says("first frame"));
    widgets.click("File/Open…");
    widgets.click("shoe.gltf");
    widgets.wait_for("show shoe");
    widgets.click("Lighting");
    widgets.choose("Environment", "studio");
    add("Floor", "show floor");
    add("Rectangular light", "rectangular light 1");

    const vec4 picture = widgets.wait_for("picture");
    widgets.click_at(0.5f * vec2(picture.x + picture.z, picture.y + picture.w) + vec2(0, 50));
    widgets.wait_for("Variant");
    widgets.drag("move Y", {0, -40});
    widgets.choose("Variant", "street");
    widgets.wait_for_rest();

    widgets.click("Render…");
    render("still.png");
    widgets.choose("Kind", "turntable");
    desktop.xdotool("keydown ctrl");
    widgets.click("   one turn");
    desktop.xdotool("keyup ctrl");
    widgets.type("0.25");
    render("turn.mp4");
    EXPECT_GT(file_size(folder / "turn.mp4"), 1000);
    widgets.click("File/Save");
    widgets.type("shot");
    ASSERT_TRUE(says("saved /"));

    const Scene saved = load_scene(folder / "shot.toml");
    EXPECT_EQ(saved.objects.at(0).variant, "street");
    EXPECT_EQ(saved.area_lights.size(), 1);
    EXPECT_GT(framing_bounds(saved).min.y, *ground_height(saved) + 0.005f) << "the gizmo has lifted it";

    launch({folder / "shot.toml", "--spp", "1", "--no-denoise", "--set", "kernels=general"});
    widgets.wait_for("show floor");
    widgets.click("Render…");
    render("again.png");
    const ByteImage still = read_byte_image(folder / "still.png");
    EXPECT_EQ(ivec2(still.width, still.height), ivec2(96, 64));
    EXPECT_GT(mean_difference(still, ByteImage(96, 64, still.at(0, 0))), 10) << "it is not just a backdrop";
    EXPECT_LT(mean_difference(still, read_byte_image(folder / "again.png")), 0.05);
}

TEST_F(StudioWindow, ObjectsAreAddedCopiedHiddenDroppedAndDeletedAndAllOfItIsUndone) {
    start({"--set", "kernels=general", "--no-denoise"});
    add("Sphere", "show sphere");
    widgets.choose("Preset", "gold");
    widgets.drag("move Y", {0, -50});
    EXPECT_GT(saved_scene("squares.toml").instances.at(5).transform[3].y, -0.6f);
    widgets.click("Edit/Drop to the floor");
    widgets.click("Edit/Duplicate");
    widgets.wait_for_rest();
    widgets.click("Edit/Hide or show");
    const Scene scene = saved_scene("squares.toml");
    ASSERT_EQ(scene.objects.size(), 7);
    ASSERT_EQ(scene.instances.size(), 6);
    EXPECT_NEAR(scene.instances[5].transform[3].y, -0.7f, 1e-5f) << "it is 0.6 high, and the squares end at -1";
    EXPECT_EQ(scene.materials[scene.meshes[scene.instances[5].mesh].parts[0].material].metallic, 1);

    widgets.click("Edit/Delete");
    EXPECT_EQ(saved_scene("squares.toml").objects.size(), 6);
    // The view moved back to show the sphere, and saving that view was a step too.
    for (int step = 0; step < 8; ++step) widgets.click("Edit/Undo");
    widgets.click("View/Reset the view");
    saved_scene("squares.toml");
    EXPECT_EQ(read_file(folder / "squares.toml"), squares_scene());
}

TEST_F(StudioWindow, KeysWaitForTheEditBeforeThem) {
    start({"--set", "kernels=general", "--no-denoise"});
    add("Box", "show box");
    widgets.hover("picture");
    // GLFW takes two presses of a key in the same millisecond for one.
    desktop.xdotool("key --delay 0 ctrl+d sleep 0.002 key --delay 0 ctrl+d Delete");
    widgets.wait_for_no("move X");
    EXPECT_EQ(saved_scene("squares.toml").objects.size(), 7);
}

TEST_F(StudioWindow, ALightIsDraggedByItsMarker) {
    start({"--set", "kernels=general", "--no-denoise"});
    add("Point light", "point light 1");
    const vec3 before = saved_scene("squares.toml").lights.at(0).position;
    desktop.xdotool("key Escape");
    widgets.wait_for_no("move X");
    widgets.drag("light 1 marker", {100, 0});
    const vec3 step = saved_scene("squares.toml").lights.at(0).position - before;
    const vec4 picture = widgets.wait_for("picture");
    // The camera is at z = 1, and its field of view is 90 degrees.
    EXPECT_LT(glm::distance(step, vec3(100 * 2 * (1 - before.z) / (picture.w - picture.y), 0, 0)), 1e-4f);
}

TEST_F(StudioWindow, LightsAreHiddenByTheirBoxesAndShownByTheMenu) {
    start({"--set", "kernels=general", "--no-denoise"});
    add("Point light", "point light 1");
    add("Round light", "round light 1");
    widgets.click("show point light 1");
    widgets.click("show round light 1");
    const Scene dark = saved_scene("squares.toml");
    EXPECT_TRUE(dark.lights.at(0).is_hidden && dark.area_lights.at(0).is_hidden);
    widgets.click("Edit/Hide or show");
    const Scene lit = saved_scene("squares.toml");
    EXPECT_TRUE(lit.lights.at(0).is_hidden);
    EXPECT_FALSE(lit.area_lights.at(0).is_hidden) << "it is selected, because it was added last";
}

TEST_F(StudioWindow, ThePicturesSettingsAreUndoneAndDroppedByAReload) {
    start({"--set", "kernels=general", "--no-denoise"});
    widgets.click("Picture");
    widgets.click("Transparent");
    widgets.click("Auto exposure");
    widgets.click("Edit/Undo");
    const Settings settings = saved_scene("squares.toml").settings;
    EXPECT_TRUE(settings.trace.transparent_background);
    EXPECT_FALSE(settings.display.auto_exposure);

    widgets.click("Auto exposure");
    widgets.click("File/Reload");
    ASSERT_TRUE(says("reloaded"));
    EXPECT_FALSE(saved_scene("squares.toml").settings.display.auto_exposure);
}

TEST_F(StudioWindow, ClosingTheColourPickerKeepsTheSelection) {
    start();
    widgets.click_at({400, 150});
    const vec4 row = widgets.wait_for("Base colour"), picture = widgets.wait_for("picture");
    widgets.click_at({878, row.y + 8});
    widgets.click_at({3, picture.y + 30});  // on the sky
    widgets.click("Measure/Restart the sampling");
    widgets.click("Lighting");
    widgets.click("Selection");
    EXPECT_TRUE(widgets.find("move X"));
}

}  // namespace
}  // namespace rayscope::test
