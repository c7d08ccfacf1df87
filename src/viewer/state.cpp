#include "viewer/state.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "scene/animation.hpp"
#include "viewer/controls/camera_moves.hpp"
#include "viewer/present/presentation.hpp"

namespace rayscope::viewer {
namespace {

int initial_sample_limit(const State& state, const Settings& settings) {
    constexpr int default_limit = 4096;
    return state.given_sample_limit.value_or(settings.samples.value_or(default_limit));
}

}  // namespace

Region WindowRectangle::pixels_in(ivec2 size) const {
    const ivec2 first = glm::clamp(ivec2(low * vec2(size)), ivec2(0), size - 1);
    return {first, glm::clamp(ivec2(glm::ceil(high * vec2(size))), first + 1, size) - first};
}

void State::use_device(const Presentation& presentation, const Strategy& a, std::optional<Present> present,
                       const SideChoices& side_b) {
    const Device& device = presentation.device();
    render_scale = device.is_cpu ? 0.5f : 1;
    frame_target_ms = device.is_cpu ? 60 : 30;
    Strategy b = changed(a, side_b.strategy);
    if (side_b.is_empty()) b.camera = a.camera == CameraRoute::local ? CameraRoute::constant : CameraRoute::local;
    if (const std::string objection = objection_to(b, device); !objection.empty())
        throw UsageError("--b: {}", objection);
    sides = {Side{{a}, presentation.choose(present)},
             Side{{b}, presentation.choose(side_b.present ? side_b.present : present)}};

    std::string line = fmt::format("{} presents by {}", device.name, name_of(sides[0].present));
    for (const std::string& reason : presentation.reasons_against_faster_than(Present::copy)) line += "; no " + reason;
    log::note(line);
}

void State::use_camera(const Document& document, size_t index) {
    const std::vector<Camera>& cameras = document.scene().cameras;
    camera_index = index % cameras.size();
    camera = levelled(cameras[camera_index]);
    // A camera that only frames the scene was made for a picture of another shape.
    if (const auto& framed = document.scene().framed_bounds; framed && camera_index == 0 && camera.name.empty())
        camera = levelled(framing_camera(*framed, picture_aspect, camera.fov));
    flying_speed = viewer::flying_speed(document.bounds(), camera);
}

void State::use_settings(const Settings& settings) {
    trace = settings.trace;
    if (trace.layer >= Layer::samples) trace.layer = Layer::picture;
    display = settings.display;
    sample_limit = initial_sample_limit(*this, settings);
}

Settings State::settings_over(Settings settings) const {
    settings.trace = trace;
    settings.display = display;
    if (sample_limit != initial_sample_limit(*this, settings)) settings.samples = sample_limit;
    return settings;
}

void State::go_to_time(Document& document, float seconds) {
    document.set_time(seconds);
    const Scene& scene = document.scene();
    if (!camera_follows) return;
    if (!scene.path.empty()) {
        camera = camera_at(scene.path, seconds);
    } else if (camera_index < scene.cameras.size() && is_animated(scene.cameras[camera_index])) {
        camera = scene.cameras[camera_index];
    }
}

void State::play(Document& document) {
    const float duration = duration_of(document.scene());
    is_playing &= duration > 0;
    const auto clock = std::exchange(since_last_pose, is_playing ? std::optional(Stopwatch()) : std::nullopt);
    if (clock && is_playing) go_to_time(document, std::fmod(document.time() + clock->milliseconds() / 1000, duration));
}

void Notices::note(std::string message) {
    log::note(message);
    show(std::move(message), false);
}

void Notices::fail(std::string message) {
    log::error(message);
    show(std::move(message), true);
}

bool Notices::has_message() const {
    constexpr double note_ms = 4000, error_ms = 15000;
    return !message_.empty() && age_.milliseconds() < (is_error_ ? error_ms : note_ms);
}

void Notices::show(std::string message, bool is_error) {
    message_ = std::move(message);
    is_error_ = is_error;
    age_ = {};
}

}  // namespace rayscope::viewer
