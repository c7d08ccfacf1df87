#include "viewer/controls/navigation.hpp"

#include <GLFW/glfw3.h>

#include "viewer/controls/camera_moves.hpp"

namespace rayscope::viewer {
namespace {

constexpr float orbit_radians_a_height = pi;
constexpr float look_views_a_height = 2;
constexpr float hurry = 4;
constexpr double first_step_seconds = 1.0 / 60;
constexpr double longest_step_seconds = 0.1;

bool is_shift_down(const Window& window) {
    return window.is_key_down(GLFW_KEY_LEFT_SHIFT) || window.is_key_down(GLFW_KEY_RIGHT_SHIFT);
}

}  // namespace

void Navigation::follow_mouse(const Window& window, const Input& input, State& state) const {
    if (const auto& stroke = input.stroke; stroke && stroke->control) {
        state.region = {glm::min(stroke->from, stroke->to), glm::max(stroke->from, stroke->to)};
        if (stroke->is_click) state.region.reset();
    }
    Camera& camera = state.camera;
    if (is_shift_down(window)) {
        pan(camera, input.left_drag);
    } else {
        orbit(camera, orbit_radians_a_height * input.left_drag);
    }
    pan(camera, input.middle_drag);
    look(camera, look_views_a_height * glm::radians(camera.fov) * input.right_drag);
    if (window.is_looking()) {
        state.flying_speed = std::clamp(state.flying_speed * std::pow(1.25f, input.wheel), 1e-9f, 1e9f);
    } else {
        dolly(camera, input.wheel);
    }
}

void Navigation::follow_keys(const Window& window, bool is_typing, State& state) {
    const auto along = [&](int forward, int back) { return window.is_key_down(forward) - window.is_key_down(back); };
    const vec3 direction(along(GLFW_KEY_D, GLFW_KEY_A), along(GLFW_KEY_E, GLFW_KEY_Q), along(GLFW_KEY_W, GLFW_KEY_S));
    // The time before a key went down was spent asleep, not flying.
    const float seconds =
        is_flying_ ? std::min(since_last_step_.milliseconds() / 1000, longest_step_seconds) : first_step_seconds;
    since_last_step_ = {};
    is_flying_ = direction != vec3(0) && !is_typing;
    if (!is_flying_) return;
    fly(state.camera, seconds * state.flying_speed * (is_shift_down(window) ? hurry : 1) * glm::normalize(direction));
}

}  // namespace rayscope::viewer
