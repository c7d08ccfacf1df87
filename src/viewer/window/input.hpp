#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/math.hpp"

namespace rayscope::viewer {

struct KeyPress {
    int key = 0;  ///< a GLFW_KEY_
    bool shift = false;
    bool control = false;

    bool operator==(const KeyPress&) const = default;
};

/// A press of the left button, so far. Places are shares of the window, from its top left.
struct Stroke {
    vec2 from{0}, to{0};
    bool control = false;
    bool shift = false;
    bool is_second = false;  ///< of a double click
    bool is_over = false;
    bool is_click = true;  ///< the cursor has hardly moved
};

/// What the user did since the last look. Drags are in window heights, with +Y down.
struct Input {
    vec2 left_drag{0};
    vec2 middle_drag{0};
    vec2 right_drag{0};
    float wheel = 0;
    std::optional<Stroke> stroke;
    std::vector<KeyPress> presses;
    std::optional<std::filesystem::path> dropped;
    bool asks_to_close = false;
    bool needs_redraw = false;
};

}  // namespace rayscope::viewer
