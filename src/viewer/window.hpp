#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/math.hpp"

struct GLFWwindow;

namespace rayscope::viewer {

struct Keystroke {
    int key = 0;  ///< one of the GLFW_KEY_ constants
    bool shift = false;
    bool control = false;

    bool operator==(const Keystroke&) const = default;
};

/// A press of the left mouse button, which may still be held. Positions are in window coordinates, which run from
/// (0, 0) at the top left to (1, 1) at the bottom right.
struct LeftPress {
    vec2 from{0}, to{0};
    bool control = false;
    bool shift = false;
    bool is_double_click = false;  ///< it is the second press of a double click
    bool is_released = false;
    bool is_click = true;  ///< the cursor has hardly moved
};

/// What the user has done since the previous Window::wait_for_input. Drags are measured in window heights, with +Y
/// pointing down.
struct Input {
    vec2 left_drag{0};
    vec2 middle_drag{0};
    vec2 right_drag{0};
    float wheel = 0;
    std::optional<LeftPress> left_press;
    std::vector<Keystroke> presses;
    std::optional<std::filesystem::path> dropped;
    bool asks_to_close = false;
    bool needs_redraw = false;

    /// The same, measured in a part of the window that has these corners.
    Input within(vec2 low, vec2 high) const;
};

/// A window, hidden at first, whose OpenGL 3.3 context is current on the thread that made it.
class Window {
public:
    static constexpr ivec2 default_size{1280, 720};

    Window();
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

    GLFWwindow* handle() const { return window_.get(); }

    void set_visible(bool visible);
    void set_title(const std::string& title);
    void set_vsync(bool vsync);

    /// Asks for a size in pixels, scaled down if the monitor cannot hold it. Returns the size that it has asked for.
    ivec2 resize(ivec2 size);

    /// Returns the size in pixels, which is 0x0 while the window is minimised.
    ivec2 framebuffer_size() const;

    /// Returns the desktop's scale factor, which is 1 at 96 DPI.
    float content_scale() const;

    /// GLFW measures the window and the cursor in units that are one pixel on X11, and `content_scale` pixels on
    /// Wayland.
    float pixels_per_unit() const;

    /// Sleeps until an event comes or `seconds` have passed.
    Input wait_for_input(double seconds);

    /// A key that was tapped since the previous call counts as down once. A letter that was pressed with Ctrl never
    /// does.
    bool is_key_down(int key) const;
    bool is_right_button_down() const;

    /// Returns the cursor's position in window coordinates, from 0 to 1.
    vec2 cursor() const;

    void swap_buffers();

private:
    struct Library {
        Library();
        ~Library();
    };

    /// Returns the Window that owns `handle`, and marks it as needing a redraw.
    static Window& note_event(GLFWwindow* handle);
    void install_callbacks();
    void move_cursor(vec2 position);
    void press_button(int button, bool is_down, int modifiers);
    ivec2 size_in_units() const;

    Library library_;
    std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> window_;
    Input input_;
    vec2 cursor_{0};
    std::optional<LeftPress> left_press_;
    std::pair<vec2, double> previous_press_{vec2(-infinity), 0};  ///< its position and its time
    std::array<bool, 3> buttons_{};

    /// Whether each key was last pressed with Ctrl. The S of Ctrl+S may be released last, and must not move the camera.
    std::map<int, bool> was_shortcut_;
};

}  // namespace rayscope::viewer
