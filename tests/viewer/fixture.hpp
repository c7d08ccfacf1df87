#pragma once

#include "desktop.hpp"
#include "support/files.hpp"
#include "widgets.hpp"

namespace rayscope::test {

using Color = glm::ivec3;
using Picture = const ByteImage&;

inline constexpr Color red{255, 0, 0}, green{0, 255, 0}, blue{0, 0, 255}, grey{128}, yellow{255, 255, 0};
inline constexpr Color purple{128, 0, 128}, cyan{0, 255, 255}, black{0};

/// Returns a scene file with four glowing squares that fill a square view: red and green above blue and grey. From the
/// second camera, which is behind them, they are all yellow. `sky` is the environment's colour, written as TOML.
std::string squares_scene(std::string_view sky = "[0.216, 0, 0.216]");

bool is_near(const glm::u8vec4& pixel, Color color, int tolerance = 2);

/// `position` runs from 0 to 1 across and down the picture.
bool shows(Picture picture, vec2 position, Color color);

/// Whether this is the first camera's view, with nothing over it.
bool shows_squares(Picture picture);

/// Runs the real program on a display of its own.
class ViewerWindow : public testing::Test {
protected:
    /// Opens the scene of squares, and waits for their picture.
    void start(const std::vector<std::string>& options = {});
    void start_without_overlay(const std::vector<std::string>& options = {});
    void hide_panels();
    void launch(std::vector<std::string> arguments);

    /// Each waits for its condition, and fails early if the program ends. They see the window without its panels.
    testing::AssertionResult window_comes_to(const std::function<bool(Picture)>& condition);
    testing::AssertionResult window_shows(vec2 position, Color color);
    testing::AssertionResult says(std::string_view words, int times = 1);

    std::vector<std::string> environment;  ///< NAME=VALUE, added to the program's environment
    TemporaryFolder folder;
    Desktop desktop{folder.path()};
    Widgets widgets{desktop, folder / "widgets.json"};
    std::optional<Process> program;

private:
    testing::AssertionResult comes_true(const std::function<bool()>& condition);
};

}  // namespace rayscope::test
