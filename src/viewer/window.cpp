#include "viewer/window.hpp"

#include <GLFW/glfw3.h>
#include <glad/gl.h>

#include <utility>

#include "core/error.hpp"

namespace rayscope::viewer {
namespace {

/// A press counts as a click while the cursor stays within this many window units of where it began.
constexpr float click_tolerance = 4;

[[noreturn]] void fail(std::string_view action) {
    const char* cause = nullptr;
    glfwGetError(&cause);
    throw Error("cannot {}: {}", action, cause ? cause : "no cause given");
}

/// GLFW names keys by their position on a US keyboard, which suits W A S D but not shortcuts such as Ctrl+Z. This
/// returns the key code of the letter that the user's layout has there.
int key_as_labelled(int key) {
    const char* label = key >= GLFW_KEY_A && key <= GLFW_KEY_Z ? glfwGetKeyName(key, 0) : nullptr;
    return label && *label >= 'a' && *label <= 'z' ? GLFW_KEY_A + (*label - 'a') : key;
}

GLFWwindow* create_window() {
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    GLFWwindow* window = glfwCreateWindow(Window::default_size.x, Window::default_size.y, "rayscope", nullptr, nullptr);
    if (!window) fail("open an OpenGL 3.3 window");
    return window;
}

}  // namespace

Input Input::within(vec2 low, vec2 high) const {
    Input part = *this;
    for (vec2* drag : {&part.left_drag, &part.middle_drag, &part.right_drag}) *drag /= high.y - low.y;
    if (!left_press) return part;
    for (vec2* position : {&part.left_press->from, &part.left_press->to}) *position = (*position - low) / (high - low);
    return part;
}

Window::Library::Library() {
    if (!glfwInit()) fail("reach the display");
}

Window::Library::~Library() {
    glfwTerminate();
}

Window::Window() : window_(create_window(), glfwDestroyWindow) {
    glfwMakeContextCurrent(handle());
    if (!gladLoadGL(glfwGetProcAddress)) fail("load OpenGL");
    glfwSetInputMode(handle(), GLFW_STICKY_KEYS, GLFW_TRUE);
    install_callbacks();
}

Window& Window::note_event(GLFWwindow* handle) {
    Window& window = *static_cast<Window*>(glfwGetWindowUserPointer(handle));
    window.input_.needs_redraw = true;
    return window;
}

void Window::install_callbacks() {
    glfwSetWindowUserPointer(handle(), this);
    glfwSetWindowRefreshCallback(handle(), [](GLFWwindow* source) { note_event(source); });
    glfwSetFramebufferSizeCallback(handle(), [](GLFWwindow* source, int, int) { note_event(source); });
    glfwSetWindowContentScaleCallback(handle(), [](GLFWwindow* source, float, float) { note_event(source); });
    glfwSetCursorEnterCallback(handle(), [](GLFWwindow* source, int) { note_event(source); });
    glfwSetCursorPosCallback(handle(), [](GLFWwindow* source, double x, double y) {
        note_event(source).move_cursor({x, y});
    });
    glfwSetMouseButtonCallback(handle(), [](GLFWwindow* source, int button, int action, int modifiers) {
        note_event(source).press_button(button, action == GLFW_PRESS, modifiers);
    });
    glfwSetScrollCallback(handle(), [](GLFWwindow* source, double, double y) { note_event(source).input_.wheel += y; });
    glfwSetKeyCallback(handle(), [](GLFWwindow* source, int key, int, int action, int modifiers) {
        Window& window = note_event(source);
        if (action != GLFW_PRESS || modifiers & (GLFW_MOD_ALT | GLFW_MOD_SUPER)) return;
        const bool control = modifiers & GLFW_MOD_CONTROL;
        window.was_shortcut_[key] = control && key <= GLFW_KEY_Z;
        window.input_.presses.push_back(
            {control ? key_as_labelled(key) : key, (modifiers & GLFW_MOD_SHIFT) != 0, control});
    });
    glfwSetWindowCloseCallback(handle(), [](GLFWwindow* source) { note_event(source).input_.asks_to_close = true; });
    glfwSetDropCallback(handle(), [](GLFWwindow* source, int count, const char** paths) {
        if (count > 0) note_event(source).input_.dropped = paths[0];
    });
}

void Window::move_cursor(vec2 position) {
    const vec2 motion = (position - std::exchange(cursor_, position)) / static_cast<float>(size_in_units().y);
    if (left_press_) {
        left_press_->to = position / vec2(size_in_units());
        left_press_->is_click &= glm::distance(position, left_press_->from * vec2(size_in_units())) < click_tolerance;
        if (!left_press_->control && !left_press_->is_click) input_.left_drag += motion;
    }
    if (buttons_[GLFW_MOUSE_BUTTON_MIDDLE]) input_.middle_drag += motion;
    if (buttons_[GLFW_MOUSE_BUTTON_RIGHT]) input_.right_drag += motion;
}

void Window::press_button(int button, bool is_down, int modifiers) {
    if (button < std::ssize(buttons_)) buttons_[button] = is_down;
    if (button != GLFW_MOUSE_BUTTON_LEFT) return;
    if (is_down) {
        const vec2 position = cursor();
        constexpr double double_click_seconds = 0.35;
        const auto [last_position, last_time] = std::exchange(previous_press_, {cursor_, glfwGetTime()});
        left_press_ = {position, position, (modifiers & GLFW_MOD_CONTROL) != 0, (modifiers & GLFW_MOD_SHIFT) != 0,
                       glm::distance(cursor_, last_position) < click_tolerance &&
                           glfwGetTime() - last_time < double_click_seconds};
    } else if (left_press_) {
        left_press_->is_released = true;
        input_.left_press = std::exchange(left_press_, std::nullopt);
    }
}

void Window::set_visible(bool visible) {
    (visible ? glfwShowWindow : glfwHideWindow)(handle());
}

void Window::set_title(const std::string& title) {
    glfwSetWindowTitle(handle(), title.c_str());
}

void Window::set_vsync(bool vsync) {
    glfwSwapInterval(vsync ? 1 : 0);
}

ivec2 Window::resize(ivec2 size) {
    const float density = pixels_per_unit();
    vec2 units = vec2(size) / density;
    ivec2 work_area{0};
    if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
        glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &work_area.x, &work_area.y);
    }
    if (work_area.x > 0 && work_area.y > 0) units *= std::min({1.0f, work_area.x / units.x, work_area.y / units.y});
    const ivec2 rounded = glm::max(ivec2(glm::round(units)), 1);
    glfwSetWindowSize(handle(), rounded.x, rounded.y);
    return glm::round(vec2(rounded) * density);
}

ivec2 Window::size_in_units() const {
    ivec2 size{0};
    glfwGetWindowSize(handle(), &size.x, &size.y);
    return glm::max(size, 1);
}

ivec2 Window::framebuffer_size() const {
    ivec2 size{0};
    if (!glfwGetWindowAttrib(handle(), GLFW_ICONIFIED)) glfwGetFramebufferSize(handle(), &size.x, &size.y);
    return size.x > 0 && size.y > 0 ? size : ivec2(0);
}

float Window::content_scale() const {
    float scale = 1;
    glfwGetWindowContentScale(handle(), &scale, nullptr);
    return scale;
}

float Window::pixels_per_unit() const {
    return std::max(1.0f, static_cast<float>(framebuffer_size().x) / size_in_units().x);
}

Input Window::wait_for_input(double seconds) {
    glfwWaitEventsTimeout(seconds);
    if (!input_.left_press) input_.left_press = left_press_;
    return std::exchange(input_, {});
}

bool Window::is_key_down(int key) const {
    return glfwGetKey(handle(), key) == GLFW_PRESS && !(was_shortcut_.contains(key) && was_shortcut_.at(key));
}

bool Window::is_right_button_down() const {
    return buttons_[GLFW_MOUSE_BUTTON_RIGHT];
}

void Window::swap_buffers() {
    glfwSwapBuffers(handle());
}

vec2 Window::cursor() const {
    return cursor_ / vec2(size_in_units());
}

}  // namespace rayscope::viewer
