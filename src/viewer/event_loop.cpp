#include "viewer/event_loop.hpp"

#include <fmt/core.h>

#include <ctime>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "viewer/screenshot.hpp"

namespace rayscope::viewer {
namespace {

/// ImGui shows the outcome of an event, and fits a window to it, over this many frames.
constexpr int settling_redraws = 3;
constexpr double status_redraw_ms = 250;

/// The processor time already spent stands in for the loading of the program, which no clock of ours saw.
const Stopwatch since_static_initialisation;
const double seconds_loading_program = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;

State initial_state(const ViewerOptions& options, const Device& device) {
    State state{.render_scale = device.is_cpu ? 0.5f : 1, .vsync = options.vsync};
    const Strategy a = options.strategy(device);
    Strategy b = changed(a, options.side_b);
    if (options.side_b.empty()) b.camera = a.camera == CameraRoute::local ? CameraRoute::constant : CameraRoute::local;
    if (const std::string objection = objection_to(b, device); !objection.empty())
        throw UsageError("--b: {}", objection);
    state.sides = {{{a}, {b}}};
    return state;
}

}  // namespace

EventLoop::EventLoop(const ViewerOptions& options, Window& window, const OpenDevice& device, Loading first_scene)
    : options_(options),
      window_(window),
      context_(device.context),
      state_(initial_state(options, context_.device())),
      loading_(std::move(first_scene)),
      overlay_(window) {
    loading_->start_building(context_, state_.sides[0].strategy);
    presentation_.emplace(device);
    choose_present_ways();
    // A short wait spares most scenes a window that opens and then changes its size.
    if (const Scene* scene = loading_->wait_for_scene(std::chrono::milliseconds(300))) {
        fit_window(scene->settings);
    }
}

void EventLoop::choose_present_ways() {
    for (Method& side : state_.sides) side.strategy.present = presentation_->choose(side.strategy.present);
    std::string line =
        fmt::format("{} presents by {}", context_.device().name, name_of(state_.sides[0].strategy.present));
    for (const std::string& obstacle : presentation_->obstacles_above(Present::copy)) line += "; no " + obstacle;
    log::note(line);
}

void EventLoop::fit_window(const Settings& settings) {
    if (std::exchange(is_window_fitted_, true)) return;
    window_.resize(settings.size.value_or(ivec2(vec2(Window::default_size) * window_.content_scale())));
}

void EventLoop::run() {
    window_.set_visible(true);
    redraws_owed_ = settling_redraws;
    while (!window_.is_closing()) {
        const Input input = window_.wait_for_input(sleep_seconds());
        if (input.dropped) next_file_ = input.dropped;
        advance_loading();
        if (input.needs_redraw) redraws_owed_ = settling_redraws;
        const bool has_new_picture = stream_ && stream_->collect();
        const bool has_status = overlay_.has_notice() || !activity().empty();
        const bool is_status_due = has_status && since_drawing_.milliseconds() > status_redraw_ms;
        const ivec2 size = window_.framebuffer_size();
        if (size == ivec2(0)) redraws_owed_ = 0;
        const bool draws = size != ivec2(0) && (has_new_picture || redraws_owed_ > 0 || is_status_due);

        const Requests requests = draws ? respond_to(input) : Requests();
        if (!overlay_.wants_keys()) navigation_.follow_keys(window_, state_);
        // Before drawing, so that the device works while the swap waits.
        if (stream_) stream_->submit(state_, size);
        if (draws) draw(requests);
        if (requests.quit) window_.close();
    }
    // Work that cannot be stopped may hold up the exit.
    window_.set_visible(false);
}

double EventLoop::sleep_seconds() const {
    if (redraws_owed_ > 0) return 0;
    if (stream_ && stream_->is_busy()) return stream_->polling_seconds();
    if (loading_ || navigation_.is_flying()) return 0.005;
    return overlay_.has_notice() ? status_redraw_ms / 1000 : 60;
}

std::string EventLoop::activity() const {
    if (loading_) return loading_->activity();
    if (stream_->is_building_kernels()) return stream_->is_testing() ? "Preparing the test" : "Building kernels";
    return stream_->picture() ? "" : "Rendering the first frame";
}

void EventLoop::advance_loading() {
    if (loading_ && loading_->is_done()) {
        try {
            open(loading_->finish());
        } catch (const std::exception& error) {
            if (!scene_) throw;
            report(error);
        }
        loading_.reset();
        redraws_owed_ = settling_redraws;
    }
    if (!loading_ && next_file_) {
        loading_.emplace(options_, std::exchange(next_file_, std::nullopt));
        loading_->start_building(context_, state_.sides[state_.side].strategy);
    }
}

void EventLoop::open(LoadedScene loaded) {
    for (const std::string& warning : loaded.renderer->warnings()) log::warning(warning);
    stream_.emplace(std::move(loaded.renderer), context_.device(), *presentation_, screen_);
    scene_ = std::move(loaded.summary);
    state_.start_scene(*scene_);
    fit_window(scene_->settings);
    window_.set_title("rayscope: " + scene_->name);
    overlay_.notify(scene_->warnings.empty() ? "" : "The Scene tab has warnings.");
}

Requests EventLoop::respond_to(const Input& input) {
    overlay_.begin();
    Requests requests;
    if (!overlay_.wants_mouse()) navigation_.follow_mouse(window_, input, state_);
    if (!overlay_.wants_keys()) {
        for (const KeyPress press : input.presses) press_key(press, {state_, scene_ ? &*scene_ : nullptr, requests});
    }
    if (requests.restart && stream_) stream_->restart();
    if (requests.test && stream_) stream_->toggle_test();
    if (state_.shows_overlay && stream_) {
        overlay_.show_panel(context_.device(), *presentation_, *scene_, *stream_, state_);
    }
    if (stream_) overlay_.show_instruments(*stream_, state_);
    if (state_.shows_help) overlay_.show_help();
    overlay_.show_status(activity());
    return requests;
}

void EventLoop::draw(const Requests& requests) {
    const Texture* picture = stream_ ? stream_->picture() : nullptr;
    screen_.begin_drawing(window_.framebuffer_size());
    if (stream_) stream_->draw();
    overlay_.draw();
    screen_.end_drawing();
    if (requests.save_picture && picture) save(picture->read());
    if (requests.save_window) save(screen_.read());
    const bool vsync = state_.vsync && !(stream_ && stream_->is_testing());
    if (std::exchange(applied_vsync_, vsync) != vsync) window_.set_vsync(vsync);
    window_.swap_buffers();
    since_drawing_ = {};
    redraws_owed_ = std::max(redraws_owed_ - 1, 0);

    if (picture && !std::exchange(has_shown_a_frame_, true)) {
        glFinish();
        log::note(fmt::format("first frame on screen after {:.2f} s",
                              seconds_loading_program + since_static_initialisation.milliseconds() / 1000));
    }
}

void EventLoop::save(const ByteImage& image) {
    try {
        const std::string message = "saved " + save_screenshot(image).string();
        log::note(message);
        overlay_.notify(message);
    } catch (const std::exception& error) {
        report(error);
    }
}

void EventLoop::report(const std::exception& error) {
    log::error(error.what());
    overlay_.notify(error.what(), true);
}

}  // namespace rayscope::viewer
