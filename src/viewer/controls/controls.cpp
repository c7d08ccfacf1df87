#include "viewer/controls/controls.hpp"

#include <GLFW/glfw3.h>
#include <fmt/core.h>

#include "viewer/controls/camera_moves.hpp"

namespace rayscope::viewer {
namespace {

/// How far the camera turns for a drag across the window's height: in radians, and in fields of view.
constexpr float orbit_radians_per_height = pi;
constexpr float look_fovs_per_height = 2;

constexpr float shift_speed_factor = 4;
constexpr double first_step_seconds = 1.0 / 60;
constexpr double longest_step_seconds = 0.1;

bool is_shift_down(const Window& window) {
    return window.is_key_down(GLFW_KEY_LEFT_SHIFT) || window.is_key_down(GLFW_KEY_RIGHT_SHIFT);
}

void focus_on(vec3 point, Document& document, State& state, Notices& notices) {
    Camera camera = state.camera;
    camera.focus_distance = std::max(glm::dot(point - camera.position, axes_of(camera).forward), 0.0f);
    document.set_viewpoint(state.camera, camera);
    notices.note(
        fmt::format("focused at {:.4g}{}", camera.focus_distance,
                    camera.aperture > 0 ? "" : "; the editor's Camera tab has the aperture, which blurs the rest"));
}

void select(const Scene& scene, const Picked::Surface& surface, bool adds, State& state) {
    const uint32_t instance = *surface.instance, object = scene.labels[instance].origin.object;
    // A shadow catcher looks like the background, where a click deselects.
    if (scene.materials[surface.material].shadow_catcher) return;
    const auto light = std::ranges::find(scene.area_lights, instance, &AreaLight::instance);
    state.selection.choose(object == no_object
                               ? Item{Item::Kind::area_light, static_cast<uint32_t>(light - scene.area_lights.begin())}
                           : state.picks_parts ? Item{Item::Kind::part, instance}
                                               : Item{Item::Kind::object, object},
                           adds);
    state.selection.material = surface.material;
}

}  // namespace

void Navigation::follow_mouse(const Window& window, const Input& input, State& state) const {
    if (const auto& left_press = input.left_press; left_press && left_press->control) {
        if (!left_press->is_click)
            state.region = {glm::min(left_press->from, left_press->to), glm::max(left_press->from, left_press->to)};
        if (left_press->is_click && left_press->is_released) state.region.reset();
    }
    Camera& camera = state.camera;
    if (is_shift_down(window)) {
        pan(camera, input.left_drag);
    } else {
        orbit(camera, orbit_radians_per_height * input.left_drag);
    }
    pan(camera, input.middle_drag);
    look(camera, look_fovs_per_height * glm::radians(camera.fov) * input.right_drag);
    if (window.is_right_button_down()) {
        state.flying_speed = std::clamp(state.flying_speed * std::pow(1.25f, input.wheel), 1e-9f, 1e9f);
    } else {
        dolly(camera, input.wheel);
    }
}

void Navigation::follow_keys(const Window& window, bool is_typing, State& state) {
    const auto along = [&](int forward, int back) { return window.is_key_down(forward) - window.is_key_down(back); };
    const vec3 direction(along(GLFW_KEY_D, GLFW_KEY_A), along(GLFW_KEY_E, GLFW_KEY_Q), along(GLFW_KEY_W, GLFW_KEY_S));
    // The loop may have slept for long before the key went down, so the first step has a fixed length.
    const float seconds =
        is_flying_ ? std::min(since_last_step_.milliseconds() / 1000, longest_step_seconds) : first_step_seconds;
    since_last_step_ = {};
    is_flying_ = direction != vec3(0) && !is_typing;
    if (!is_flying_) return;
    fly(state.camera,
        seconds * state.flying_speed * (is_shift_down(window) ? shift_speed_factor : 1) * glm::normalize(direction));
}

void Picking::follow_mouse(const Input& input, vec2 cursor, const State& state, FrameStream& stream) {
    if (const auto& left_press = input.left_press; left_press && left_press->is_released && left_press->is_click &&
                                                   !(left_press->control && state.region) &&
                                                   glm::clamp(left_press->to, 0.0f, 1.0f) == left_press->to) {
        adds_to_selection_ = left_press->control;
        click_ = {left_press->to, left_press->shift             ? PickPurpose::focus
                                  : left_press->is_double_click ? PickPurpose::orbit
                                                                : PickPurpose::select};
        stream.pick(click_->position, click_->purpose);
    }
    const auto position = state.inspects_pixel ? std::optional(cursor) : std::nullopt;
    // Each pick costs a frame, so while rendering is paused the pixel is picked again only when the cursor moves.
    const bool has_moved = std::exchange(inspected_position_, position) != position;
    if (position && (has_moved || stream.is_sampling())) stream.pick(cursor, PickPurpose::inspect);
}

void Picking::apply_results(const Workspace& workspace, State& state, Notices& notices) {
    FrameStream& stream = *workspace.stream();
    const bool is_current = stream.has_structure_of(*workspace.document());
    for (const auto& [purpose, picked] : stream.take_picks()) {
        inspected_ = picked;
        const auto& surface = picked.surface;
        if (!is_current) continue;
        if (purpose != PickPurpose::inspect) click_.reset();
        if (purpose == PickPurpose::select && !adds_to_selection_) state.selection = {};
        if (!surface) continue;
        if (purpose == PickPurpose::select && surface->instance) {
            select(workspace.document()->scene(), *surface, adds_to_selection_, state);
        } else if (purpose == PickPurpose::orbit && surface->position != state.camera.position) {
            state.camera.target = surface->position;
        } else if (purpose == PickPurpose::focus) {
            focus_on(surface->position, *workspace.document(), state, notices);
        }
    }
    // The click went to a renderer that an edit has since replaced.
    if (click_ && is_current && !stream.owes_a_click()) stream.pick(click_->position, click_->purpose);
}

}  // namespace rayscope::viewer
