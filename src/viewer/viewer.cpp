#include "viewer/viewer.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <ctime>
#include <utility>

#include "core/files.hpp"
#include "core/log.hpp"
#include "image/io.hpp"
#include "viewer/controls/controls.hpp"
#include "viewer/overlay/file_prompts.hpp"
#include "viewer/overlay/overlay.hpp"
#include "viewer/overlay/widget_list.hpp"

namespace rayscope::viewer {
namespace {

/// ImGui needs this many frames to show the result of an event and to fit its panels to that.
constexpr int settling_redraws = 3;
constexpr double status_redraw_ms = 250;

/// The time to the first frame includes loading the program, which happens before any clock of ours can start. The
/// processor time that has been used by then is the estimate for it.
const Stopwatch since_static_initialisation;
const double seconds_loading_program = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;

/// Connects the window, the overlay and the workspace. Each turn sleeps until there is input or work, collects what has
/// finished, handles the input, submits new frames, and redraws the window if anything has changed.
class EventLoop {
public:
    EventLoop(const ViewerOptions& options, Window& window, const OpenDevice& device,
              const FutureDocument& first_scene);

    /// Runs until the window is closed. Throws if the first scene fails to load, or the device fails.
    void run();

private:
    void turn();
    void fit_window(const Settings& settings);
    void follow_document();
    double sleep_seconds() const;
    bool has_status() const;
    Region picture_pixels() const;
    void follow_mouse(const Input& in_window);
    Requests respond_to(const Input& input);
    void handle_escape(Requests& requests);
    void carry_out(const Requests& requests);
    void draw(const Requests& requests);
    bool is_worth_saving(const FrameStream& shown) const;
    void save_screenshot(const ByteImage& image);

    Window& window_;
    State state_;
    Preferences preferences_;
    Notices notices_;
    Screen screen_;
    Workspace workspace_;
    Overlay overlay_;
    FilePrompts prompts_;
    Navigation navigation_;
    Picking picking_;
    std::vector<Keystroke> presses_;  ///< that have not been acted on yet

    std::optional<ivec2> fitted_size_;  ///< the size that the first scene gave the window
    std::string title_;
    bool has_shown_a_frame_ = false;
    bool shows_status_ = false;
    bool is_quitting_ = false;
    std::optional<bool> applied_vsync_;
    int redraws_left_ = 0;
    Stopwatch since_drawing_;
};

EventLoop::EventLoop(const ViewerOptions& options, Window& window, const OpenDevice& device,
                     const FutureDocument& first_scene)
    : window_(window),
      state_{.denoises = options.denoises,
             .denoiser = options.denoiser,
             .given_sample_limit = options.sample_limit,
             .vsync = options.vsync},
      preferences_(config_file("viewer.json"), state_),
      workspace_(options, state_, notices_, device, first_scene),
      overlay_(window),
      prompts_(options, workspace_, state_, preferences_) {
    // Most scenes load within this short wait, so that their window opens at its final size.
    if (is_ready(first_scene.result, std::chrono::milliseconds(300)))
        fit_window(first_scene.result.get()->scene().settings);
}

void EventLoop::fit_window(const Settings& settings) {
    if (fitted_size_) return;
    const ivec2 fallback = preferences_.window_size.value_or(vec2(Window::default_size) * window_.content_scale());
    fitted_size_ = window_.resize(settings.size.value_or(fallback));
}

/// Keeps the window's size, its title and the list of recent files in step with the open document.
void EventLoop::follow_document() {
    const Document& document = *workspace_.document();
    fit_window(document.scene().settings);
    const std::string title =
        "rayscope: " + name_of_source(document.source()) + (document.has_unsaved_edits() ? " *" : "");
    if (std::exchange(title_, title) == title) return;
    window_.set_title(title);
    if (document.source()) preferences_.note_opened(*document.source());
}

void EventLoop::turn() {
    const Input input = window_.wait_for_input(sleep_seconds());
    if (input.dropped) prompts_.open(*input.dropped);
    const FrameStream* shown_before = workspace_.viewport().shown();
    const WorkspaceEvents events = workspace_.collect(screen_);
    const bool has_first_picture = workspace_.viewport().shown() != shown_before;
    if (workspace_.document()) follow_document();
    if (input.needs_redraw || events.task_ended || has_first_picture) redraws_left_ = settling_redraws;
    const bool is_status_due = (has_status() || shows_status_) && since_drawing_.milliseconds() > status_redraw_ms;
    const ivec2 size = window_.framebuffer_size();
    if (size == ivec2(0)) redraws_left_ = 0;
    if (input.asks_to_close) carry_out({.quit = true});
    const bool draws = size != ivec2(0) && (events.new_picture || redraws_left_ > 0 || is_status_due);

    const Requests requests = draws ? respond_to(input) : Requests();
    navigation_.follow_keys(window_, overlay_.wants_keys(), state_);
    // Submitting comes before drawing, so that the device has work while the buffer swap waits for the display. But
    // a renderer's first picture is drawn at once, because the builds that then start can hold up the driver.
    if (!has_first_picture || !draws) workspace_.submit(picture_pixels().size, overlay_.is_mid_gesture());
    if (draws) draw(requests);
}

void EventLoop::run() {
    window_.set_visible(true);
    redraws_left_ = settling_redraws;
    try {
        while (!is_quitting_) turn();
    } catch (...) {
        workspace_.store().rescue_edits();
        throw;
    }
    // The size is remembered only if the user chose it, and not the scene or the command line.
    if (const ivec2 size = window_.framebuffer_size(); size != ivec2(0) && fitted_size_ && size != *fitted_size_) {
        preferences_.window_size = size;
    }
    preferences_.store(state_);
    // The driver may have to finish compiling a program before we can exit, and the window should not linger meanwhile.
    window_.set_visible(false);
}

double EventLoop::sleep_seconds() const {
    if (redraws_left_ > 0) return 0;
    return std::min(workspace_.idle_seconds(), navigation_.is_flying() ? 0.005 : 1);
}

bool EventLoop::has_status() const {
    return notices_.has_message() || !workspace_.activity().empty() || prompts_.is_asking();
}

Region EventLoop::picture_pixels() const {
    const vec2 window = window_.framebuffer_size();
    const ivec2 low = glm::round(overlay_.picture().low * window), high = glm::round(overlay_.picture().high * window);
    return {low, window == vec2(0) ? ivec2(0) : glm::max(high - low, 1)};
}

/// The gizmo gets the mouse first, and then picking and the camera do.
void EventLoop::follow_mouse(const Input& in_window) {
    const auto [low, high] = overlay_.picture();
    const Input input = in_window.within(low, high);
    Document* document = workspace_.document();
    const bool is_gizmos = document && overlay_.show_gizmo(*document, state_, input);
    if (is_gizmos || overlay_.wants_mouse()) return;
    if (document) picking_.follow_mouse(input, (window_.cursor() - low) / (high - low), state_, *workspace_.stream());
    navigation_.follow_mouse(window_, input, state_);
    if (document && state_.inspects_pixel && picking_.inspected()) show_pixel(*picking_.inspected(), document->scene());
}

/// Gives the input to the controls and the overlay, lays out the overlay, and carries out what they ask for. Returns
/// those requests, because screenshots can be taken only after drawing.
Requests EventLoop::respond_to(const Input& input) {
    const bool was_typing = overlay_.wants_keys();
    overlay_.begin(input);
    Requests requests;
    const CommandTarget target{state_, workspace_, requests};
    if (!was_typing && !overlay_.wants_keys() && !prompts_.is_asking())
        presses_.insert(presses_.end(), input.presses.begin(), input.presses.end());
    // Keys such as Delete wait until the edit before them has been made.
    std::erase_if(presses_,
                  [&](Keystroke press) { return press_key(press, target) || !workspace_.is_restructuring(); });
    if (requests.escape) presses_.clear();
    if (workspace_.document()) {
        const Selection selected = state_.selection;
        picking_.apply_results(workspace_, state_, notices_);
        if (state_.selection != selected) redraws_left_ = settling_redraws;
        state_.selection.keep_existing(workspace_.document()->scene());
    }
    overlay_.lay_out(workspace_.document(), state_);
    follow_mouse(input);
    overlay_.show_panels(target);
    overlay_.show_status(workspace_, notices_, requests);
    if (requests.escape) handle_escape(requests);
    carry_out(requests);
    prompts_.show();
    return requests;
}

void EventLoop::handle_escape(Requests& requests) {
    if (overlay_.close_popup() || std::exchange(state_.shows_help, false)) return;
    requests.test = workspace_.document() && workspace_.stream()->test();
    requests.cancel = !requests.test && workspace_.can_cancel();
    if (requests.test || requests.cancel || std::exchange(state_.shows_runtime, false)) return;
    if (workspace_.render()) return workspace_.cancel_render();
    requests.quit =
        !std::exchange(state_.shows_render_panel, false) && std::exchange(state_.selection, {}).items.empty();
}

void EventLoop::carry_out(const Requests& requests) {
    prompts_.follow(requests);
    if (requests.quit) prompts_.after_saving([this] { is_quitting_ = true; });
    if (!workspace_.document()) return;
    if (requests.cancel) workspace_.cancel();
    state_.wants_full_picture |= requests.save_picture;
    if (requests.restart) workspace_.stream()->restart();
    if (requests.test) workspace_.stream()->toggle_test();
    if (requests.undo || requests.redo) {
        const std::string_view verb = requests.undo ? "undo" : "redo";
        Document& document = *workspace_.document();
        const uint64_t structure = document.structure_version();
        const std::string_view what = requests.undo ? document.undo() : document.redo();
        if (document.structure_version() != structure) state_.selection = {};
        notices_.note(what.empty() ? fmt::format("nothing to {}", verb) : fmt::format("{}: {}", verb, what));
    }
}

void EventLoop::draw(const Requests& requests) {
    FrameStream* shown = workspace_.viewport().shown();
    screen_.begin_drawing(window_.framebuffer_size(), picture_pixels());
    if (shown) shown->draw(screen_);
    overlay_.draw();
    screen_.end_drawing();
    if (state_.wants_full_picture && shown && is_worth_saving(*shown)) {
        state_.wants_full_picture = false;
        save_screenshot(shown->read_picture());
    }
    if (requests.save_window) save_screenshot(screen_.read());
    const bool vsync = state_.vsync && !(shown && shown->is_testing());
    if (std::exchange(applied_vsync_, vsync) != vsync) window_.set_vsync(vsync);
    window_.swap_buffers();
    write_widget_list(workspace_.activity());
    since_drawing_ = {};
    shows_status_ = has_status();
    redraws_left_ = std::max(redraws_left_ - 1, 0);

    if (shown && !std::exchange(has_shown_a_frame_, true)) {
        glFinish();
        log::note(fmt::format("first frame on screen after {:.2f} s",
                              seconds_loading_program + since_static_initialisation.milliseconds() / 1000));
    }
}

/// Whether the picture has its full size, and enough samples for the denoiser.
bool EventLoop::is_worth_saving(const FrameStream& shown) const {
    constexpr int enough_samples = 8;
    return shown.picture_size() == picture_pixels().size && !shown.shows_draft() &&
           (state_.is_playing ||
            std::cmp_greater_equal(shown.picture_samples(), std::min(state_.sample_limit, enough_samples)));
}

void EventLoop::save_screenshot(const ByteImage& image) {
    try {
        const auto file = absolute(first_unused([](int number) { return fmt::format("rayscope-{:03}.png", number); }));
        write_image(file, image);
        notices_.note("saved " + file.string());
    } catch (const std::exception& error) {
        notices_.fail(error.what());
    }
}

}  // namespace
}  // namespace rayscope::viewer

namespace rayscope {

bool has_display() {
    return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY"}, [](const char* variable) {
        const char* value = std::getenv(variable);
        return value && *value;
    });
}

void run_viewer(const ViewerOptions& options) {
    // The scene is read and the drivers start on other threads while the window opens.
    viewer::FutureDocument first_scene = viewer::read_document(options, options.scene);
    viewer::DeviceStart device_start(options, options.device);
    viewer::Window window;
    viewer::EventLoop loop(options, window, device_start.finish(), first_scene);
    // The future would keep the first scene in memory after another has replaced it.
    first_scene = {};
    loop.run();
}

}  // namespace rayscope
