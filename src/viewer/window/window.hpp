#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>

#include "viewer/window/input.hpp"

struct GLFWwindow;

namespace rayscope::viewer {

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

    /// In pixels. A size that the monitor cannot hold is scaled down. Returns the one that it has asked for.
    ivec2 resize(ivec2 size);

    /// In pixels; 0x0 while minimised.
    ivec2 framebuffer_size() const;

    /// How much larger than at 96 DPI the desktop wants things, in pixels.
    float content_scale() const;

    /// Pixels for each unit of window size and cursor position: 1 on X11, and the content scale on Wayland.
    float pixels_per_unit() const;

    /// Sleeps until something happens, or for `seconds`.
    Input wait_for_input(double seconds);

    /// Also true, once, of a key that was tapped since the last call. False of a letter that went down with Ctrl.
    bool is_key_down(int key) const;
    bool is_looking() const;

    /// In shares of the window, from its top left.
    vec2 cursor() const;

    void swap_buffers();

private:
    struct Library {
        Library();
        ~Library();
    };

    /// Of the window that `handle` belongs to, which is marked as needing a redraw.
    static Window& touch(GLFWwindow* handle);
    void install_callbacks();
    void move_cursor(vec2 place);
    void press_button(int button, bool is_down, int modifiers);
    ivec2 size_in_units() const;

    Library library_;
    std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> window_;
    Input input_;
    vec2 cursor_{0};
    std::optional<Stroke> stroke_;
    std::pair<vec2, double> last_press_{vec2(-infinity), 0};
    std::array<bool, 3> buttons_{};
    std::map<int, bool> was_shortcut_;  ///< a key's last press; the S of Ctrl+S may outlast its Ctrl, and must not fly
};

}  // namespace rayscope::viewer
