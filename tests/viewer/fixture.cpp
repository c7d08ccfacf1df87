#include "fixture.hpp"

namespace rayscope::test {

namespace {

/// It is empty unless the edges lie within the image.
ByteImage part_of(const ByteImage& whole, glm::ivec4 edges) {
    if (edges.z > whole.width || edges.w > whole.height) return {};
    ByteImage part(edges.z - edges.x, edges.w - edges.y);
    for (int y = 0; y < part.height; ++y) std::copy_n(&whole.at(edges.x, edges.y + y), part.width, &part.at(0, y));
    return part;
}

}  // namespace

std::string squares_scene(std::string_view sky) {
    std::string scene = fmt::format(R"(version = 1
render = {{ size = [900, 600], samples = 4, bounces = 0, tone_map = "none" }}
camera = [{{ position = [0, 0, 1], fov = 90 }}, {{ position = [0, 0, -1], fov = 90 }}]
environment = {{ type = "color", color = {} }}
)",
                                    sky);
    const auto add_square = [&](vec3 center, float size, float tilt, std::string_view emission) {
        const size_t name = scene.size();
        scene += fmt::format(R"([material.m{0}]
base_color = 0
emission = {1}
[[object]]
shape = "quad"
size = {2}
rotate = [{3}, 0, 0]
translate = [{4}, {5}, {6}]
material = "m{0}"
)",
                             name, emission, size, tilt, center.x, center.y, center.z);
    };
    add_square({-0.5, 0.5, 0}, 1, 90, "[1, 0, 0]");
    add_square({0.5, 0.5, 0}, 1, 90, "[0, 1, 0]");
    add_square({-0.5, -0.5, 0}, 1, 90, "[0, 0, 1]");
    add_square({0.5, -0.5, 0}, 1, 90, "0.216");
    add_square({0, 0, -0.01}, 1.98f, -90, "[1, 1, 0]");
    return scene;
}

bool is_near(const glm::u8vec4& pixel, Color color, int tolerance) {
    return max_component(glm::abs(Color(pixel) - color)) <= tolerance;
}

bool shows(Picture picture, vec2 position, Color color) {
    const ivec2 pixel = position * vec2(picture.width - 1, picture.height - 1);
    return !picture.pixels.empty() && is_near(picture.at(pixel.x, pixel.y), color);
}

bool shows_squares(Picture picture) {
    const auto at = [&](float x, float y, Color color) {
        return shows(picture, {0.5f + 0.5f * x * picture.height / picture.width, 0.5f - 0.5f * y}, color);
    };
    return !picture.pixels.empty() && std::ranges::all_of(std::array{0.04f, 0.96f}, [&](float d) {
        return at(-d, d, red) && at(d, d, green) && at(-d, -d, blue) && at(d, -d, grey) && at(-1.04f, d, purple) &&
               at(1.04f, -d, purple);
    });
}

void ViewerWindow::launch(std::vector<std::string> arguments) {
    program.reset();
    remove(widgets.file());
    arguments.insert(arguments.begin(), {"env", "RAYSCOPE_WIDGET_LIST=" + widgets.file().string(),
                                         "XDG_CONFIG_HOME=" + folder.path().string(), RAYSCOPE_PROGRAM, "view"});
    arguments.insert(arguments.begin() + 1, environment.begin(), environment.end());
    program.emplace(desktop.on_display(arguments), folder / "rayscope.log");
}

void ViewerWindow::start(const std::vector<std::string>& options) {
    std::vector<std::string> arguments = options;
    arguments.insert(arguments.begin(), folder.write("squares.toml", squares_scene()));
    launch(arguments);
    if (const auto result = window_shows({0.6, 0.4}, green); !result) throw Error("{}", result.message());
    desktop.xdotool("mousemove 700 300");
}

void ViewerWindow::hide_panels() {
    widgets.wait_for("File");
    desktop.xdotool("mousemove 20 200 key h");
    widgets.wait_for_no("File");
    desktop.xdotool("mousemove 700 300");
}

void ViewerWindow::start_without_overlay(const std::vector<std::string>& options) {
    start(options);
    hide_panels();
    if (const auto result = window_comes_to(shows_squares); !result) throw Error("{}", result.message());
}

testing::AssertionResult ViewerWindow::comes_true(const std::function<bool()>& condition) {
    bool is_true = false;
    eventually([&] {
        const bool has_ended = program->has_ended();
        is_true = condition();
        return is_true || has_ended;
    });
    return testing::AssertionResult(is_true) << "rayscope said:\n" << program->output();
}

testing::AssertionResult ViewerWindow::window_comes_to(const std::function<bool(Picture)>& condition) {
    return comes_true([&] {
        ByteImage pixels = desktop.window_pixels();
        if (widgets.find("File") || widgets.find("Selection"))
            pixels = part_of(pixels, widgets.find("picture").value_or(vec4(0)));
        return !pixels.pixels.empty() && condition(pixels);
    });
}

testing::AssertionResult ViewerWindow::window_shows(vec2 position, Color color) {
    return window_comes_to([&](Picture picture) { return shows(picture, position, color); });
}

testing::AssertionResult ViewerWindow::says(std::string_view words, int times) {
    return comes_true([&] {
        const std::string output = program->output();
        int found = 0;
        for (size_t at = output.find(words); at != output.npos; at = output.find(words, at + 1)) ++found;
        return found >= times;
    });
}

}  // namespace rayscope::test
