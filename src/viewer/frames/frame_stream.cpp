#include "viewer/frames/frame_stream.hpp"

namespace rayscope::viewer {
namespace {

/// The denoised picture fades into the plain one as samples accumulate, and is gone at this many samples per pixel.
constexpr float converged_samples = 2048;

/// The network gives way to the filter once it has taken longer than this in several frames in a row.
constexpr double max_network_ms = 8;
constexpr int max_slow_network_frames = 10;

/// A picture that has to shrink less than this is sharper without upscaling, which traces at most half its height.
constexpr float max_upscaled_scale = 0.7f;

/// These smooth the edges of a draft. More would only take the processor from the compiler.
constexpr int draft_samples = 8;

/// A scene that has not changed for this long is worth a BVH from the host's builder.
constexpr double rest_ms = 1000;

}  // namespace

FrameStream::FrameStream(std::shared_ptr<Renderer> renderer, uint64_t scene_version,
                         std::shared_ptr<const Presentation> presentation, Present present)
    : queue_(std::move(renderer), std::move(presentation), present),
      builds_(*queue_.renderer()),
      upgrades_(*queue_.renderer()),
      resolution_(queue_.renderer()->device().is_cpu ? 0.25f : 1),
      scene_version_(scene_version),
      slow_network_frames_(queue_.renderer()->device().is_cpu ? max_slow_network_frames : 0) {}

void FrameStream::submit(const State& state, ivec2 window_size) {
    must_submit_again_ = is_building_kernels_ = false;
    if (window_size == ivec2(0)) return;
    FrameConfig config{view_for(state, window_size), state.active_side(), state.samples_per_frame};
    const ivec2 full_size = config.view.size;
    queue_.set_surface_size(full_size);

    start_or_stop_test({config.view, state.display, config.samples}, state.sides);
    if (std::exchange(side_index_, state.side_index) != state.side_index && !is_testing()) release_picture();
    if (is_preparing_test() || is_testing()) {
        test_->advance(queue_);
        must_submit_again_ = true;
        return;
    }

    builds_.check_guide();
    const FrameConfig wanted = std::exchange(config, upgrades_.available(config));
    is_building_kernels_ = !builds_.are_ready(queue_.config(), config);
    if (is_building_kernels_) keep_built_kernels(config);
    // Upgrades only make frames faster, so they wait until the kernels that the settings need are built.
    if (has_picture() && !is_building_kernels_) upgrades_.start(wanted, since_scene_changed_.milliseconds() > rest_ms);
    // Configuring only when a frame can follow skips most of the sizes that a window has while it is being resized.
    if (queue_.is_full()) return;
    shrink_in_motion(config, state.wants_full_picture ? 0 : state.frame_target_ms);
    queue_.configure(config);
    if (std::exchange(wants_restart_, false)) queue_.restart();
    must_submit_again_ = !fill_queue(state) || is_building_kernels_ || config.view.traced_size() != full_size;
}

Denoiser FrameStream::denoiser_for(const State& state) const {
    return state.denoiser.value_or(slow_network_frames_ < max_slow_network_frames ? Denoiser::network
                                                                                  : Denoiser::filter);
}

View FrameStream::view_for(const State& state, ivec2 window_size) const {
    const float scale = state.wants_full_picture ? 1 : state.render_scale;
    const ivec2 size = glm::max(ivec2(glm::round(vec2(window_size) * scale)), 1);
    const bool denoises = state.denoises && !state.region && state.trace.layer == Layer::picture;
    View view{.camera = state.camera, .size = size, .trace = state.trace, .denoises = denoises, .is_live = true};
    view.denoiser = denoiser_for(state);
    if (state.region && queue_.has_whole_image_of(view)) view.region = state.region->pixels_in(size);
    return view;
}

void FrameStream::start_or_stop_test(const FrameSettings& settings, const SidePair& sides) {
    const bool is_toggled = std::exchange(wants_test_toggled_, false);
    if (is_testing()) {
        if (is_toggled) test_->fail("the test was stopped.");
        if (!test_->has_settings(settings, sides)) test_->fail("the view or a side changed during the test.");
    } else if (is_toggled && !test_) {
        test_.emplace(settings, sides);
        tested_ = {settings, sides};
        held_samples_ = picture_samples();
        queue_.swap_chain().hold_picture();
    } else if (is_toggled && !is_preparing_test()) {
        test_.reset();
    }

    if (tested_ && (tested_->settings != settings || tested_->sides != sides)) tested_.reset();
    if (tested_ && test_) tested_->ratio = test_->result() ? std::optional(test_->result()->outcome()) : std::nullopt;
    if (!tested_) release_picture();
}

void FrameStream::release_picture() {
    held_samples_.reset();
    queue_.swap_chain().release_picture();
}

/// Replaces the parts of `config` that choose kernels with those in use. The camera and the size still follow.
void FrameStream::keep_built_kernels(FrameConfig& config) const {
    const FrameConfig& built = queue_.config();
    config.side = built.side;
    config.view.trace = built.view.trace;
    config.view.is_draft = built.view.is_draft;
    config.view.denoises = built.view.denoises;
    config.view.denoiser = built.view.denoiser;
    if (config.view.denoises) config.view.region.reset();
}

void FrameStream::revert_to_built_kernels(State& state) const {
    const FrameConfig& built = queue_.config();
    const Strategy asked = std::exchange(state.sides[state.side_index], built.side).method.strategy;
    // The frames may still be using what the renderer started with, which the user never asked for.
    Strategy& reverted = state.sides[state.side_index].method.strategy;
    reverted.builder = asked.builder;
    if (reverted.kernels == Kernels::general) reverted.kernels = asked.kernels;
    if (state.trace == built.view.trace) state.denoises &= built.view.denoises;
    if (built.view.denoises && denoiser_for(state) != built.view.denoiser) state.denoiser = built.view.denoiser;
    state.trace = built.view.trace;
}

void FrameStream::shrink_in_motion(FrameConfig& config, double target_ms) {
    View& view = config.view;
    const View& previous = queue_.config().view;
    // The first frame counts as motion too, so that a slow device shows something soon.
    if (view.camera != previous.camera || previous.size == ivec2(0)) resolution_.note_motion();
    if (resolution_.is_in_motion() && target_ms != 0 && !view.region) {
        const ivec2 affordable = resolution_.size_for(view.size, config.samples, target_ms);
        view.upscales = view.uses(Denoiser::network) && affordable.y <= max_upscaled_scale * view.size.y;
        view.size = view.upscales ? glm::min(2 * affordable, view.size) : affordable;
    }
}

/// Submits frames until the queue is full or the picture is finished. Returns false if it ran out of surfaces first.
bool FrameStream::fill_queue(const State& state) {
    const FrameConfig& config = queue_.config();
    while (!queue_.is_full()) {
        const int so_far = queue_.accumulated_samples();
        const int limit =
            shows_draft() || state.yields_device ? std::min(state.sample_limit, draft_samples) : state.sample_limit;
        const int samples = std::clamp(limit - so_far, 0, config.samples);
        is_sampling_ = samples > 0;
        // A finished picture still needs a frame without samples to be tone-mapped differently, or to answer a pick.
        if (samples == 0 && queue_.has_displayed(state.display) && !pick_request_) break;

        FrameTag tag{state.side_index, samples == config.samples && (!is_building_kernels_ || shows_draft())};
        FrameRequest request{.samples = samples,
                             .display = state.display,
                             .undenoised_share = std::min(1.0f, (so_far + samples) / converged_samples),
                             .may_wait = false};
        if (pick_request_ && !shows_draft() && builds_.are_ready_for_editing()) {
            const ivec2 size = config.view.size;
            request.pick = glm::clamp(ivec2(pick_request_->position * vec2(size)), ivec2(0), size - 1);
            tag.pick_purpose = pick_request_->purpose;
        }
        if (!queue_.submit(tag, request)) return false;
        if (request.pick) pick_request_.reset();
    }
    return true;
}

bool FrameStream::collect(std::optional<double> draw_ms) {
    const bool had_picture = has_picture();
    bool has_new_picture = false;
    while (std::optional<FinishedFrame> frame = queue_.poll()) {
        has_new_picture = true;
        picture_samples_ = frame->report.accumulated_samples;
        if (held_samples_ && picture_samples_ >= *held_samples_ && !is_testing()) release_picture();
        if (frame->report.picked && frame->tag.pick_purpose != PickPurpose::inspect) owes_a_click_ = false;
        if (frame->report.picked) pick_results_.push_back({frame->tag.pick_purpose, *frame->report.picked});
        // A build would hold up the driver while the first picture is drawn, and the next frame asks for it again.
        if (auto& build = frame->report.build_missing_kernels; build && had_picture)
            builds_.build_for_guide(std::move(build), frame->config);
        if (frame->tag.is_part_of_test && test_) test_->record(*frame);
        if (frame->tag.is_typical) record_timing(std::move(*frame), draw_ms);
    }
    return has_new_picture;
}

void FrameStream::judge_network(const FrameReport& report) {
    const auto stage = std::ranges::find(report.times.stages, "network", &StageTime::name);
    if (stage == report.times.stages.end() || slow_network_frames_ >= max_slow_network_frames) return;
    slow_network_frames_ = stage->ms > max_network_ms ? slow_network_frames_ + 1 : 0;
}

void FrameStream::record_timing(FinishedFrame frame, std::optional<double> draw_ms) {
    FrameReport& report = frame.report;
    judge_network(report);
    const View& view = frame.config.view;
    resolution_.record_frame(view.region ? view.region->size : view.traced_size(), frame.config.samples,
                             report.times.device_ms.value_or(frame.frame_ms));
    FrameTiming timing{std::move(report.times.stages), report.times.device_ms, frame.frame_ms,
                       static_cast<double>(report.rays)};
    timing.stages.push_back({"GL draw", draw_ms});
    timing.stages.push_back({"GL hand-over", frame.hand_over_ms, true});
    timing.stages.push_back({"submit", frame.submit_ms, true});
    histories_[frame.tag.side_index].add(frame.config, std::move(timing));
}

bool FrameStream::is_ready_for_edits() {
    return !queue_.is_full() && !is_preparing_test() && !shows_draft() && has_picture() &&
           builds_.are_ready_for_editing();
}

bool FrameStream::send_edits(const Document& document) {
    if (!has_structure_of(document)) return false;
    if (const SceneChanges changes = document.changes_since(scene_version_); changes != SceneChanges()) {
        if (!queue_.update_scene(document.scene(), changes)) return false;
        if (is_testing()) test_->fail("the scene changed during the test.");
        tested_.reset();
        resolution_.note_motion();
        since_scene_changed_ = {};
    }
    scene_version_ = document.version();
    return true;
}

void FrameStream::pick(vec2 position, PickPurpose purpose) {
    owes_a_click_ |= purpose != PickPurpose::inspect;
    if (!pick_request_ || pick_request_->purpose <= purpose) pick_request_ = {position, purpose};
}

double FrameStream::polling_seconds() const {
    // A test times its runs by the host's clock, so it must notice the end of each at once.
    return test_ && test_->is_timing() ? 1e-4 : queue_.polling_seconds();
}

}  // namespace rayscope::viewer
