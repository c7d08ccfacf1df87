#include "viewer/frames/frame_queue.hpp"

#include <utility>

#include "core/error.hpp"

namespace rayscope::viewer {

FrameQueue::FrameQueue(std::shared_ptr<Renderer> renderer, std::shared_ptr<const Presentation> presentation,
                       Present present)
    : presentation_(std::move(presentation)),
      capacity_(presentation_->device().is_cpu ? 1 : 2),
      swap_chain_(*presentation_, capacity_),
      renderer_(std::move(renderer)),
      config_{.side = {.present = present}} {
    take_config_from_renderer();
}

// A background task may keep the renderer alive for longer, but the surfaces that its frames write to are freed now.
FrameQueue::~FrameQueue() {
    renderer_->abandon_frames();
}

void FrameQueue::take_config_from_renderer() {
    config_ = {renderer_->view(), {renderer_->method(), config_.side.present}};
}

void FrameQueue::configure(const FrameConfig& config) {
    if (config == config_) return;
    renderer_->set_method(config.side.method);
    renderer_->set_view(config.view);
    displayed_.reset();
    const FrameConfig before = std::exchange(config_, config);
    if (kernel_memory_.empty() || !use_same_kernels(before, config)) kernel_memory_ = renderer_->kernel_memory();
}

bool FrameQueue::update_scene(const Scene& scene, const SceneChanges& changes) {
    // Moving things never needs other kernels, so an animation is spared the check.
    const bool may_need_rebuild = changes.materials || changes.lights || changes.environment_map;
    if (may_need_rebuild && !renderer_->can_follow(scene)) return false;
    renderer_->update(scene, changes);
    whole_view_.reset();
    return true;
}

bool FrameQueue::submit(const FrameTag& tag, FrameRequest request) {
    const double start_ms = clock_.milliseconds();
    const auto target = swap_chain_.begin_frame(config_.side.present, config_.view.size, surface_size_);
    if (!target) return false;
    FinishedFrame frame{.tag = tag, .config = config_, .hand_over_ms = clock_.milliseconds() - start_ms};

    request.present = [&](ToneMapper& tone_mapper) { present_frame(tone_mapper, *target); };
    renderer_->submit(request);
    frame.submit_ms = frame.since_submit.milliseconds();

    displayed_ = request.display;
    if (!config_.view.region) whole_view_ = config_.view;
    in_flight_.push_back({std::move(frame), start_ms});
    return true;
}

std::optional<FinishedFrame> FrameQueue::poll() {
    std::optional<FrameReport> report = is_empty() ? std::nullopt : renderer_->poll();
    if (!report) return std::nullopt;
    FinishedFrame frame = std::move(in_flight_.front().frame);
    const double start_ms = std::max(last_finished_at_ms_, in_flight_.front().submitted_at_ms);
    in_flight_.pop_front();
    frame.report = std::move(*report);

    const Stopwatch handing_over;
    swap_chain_.complete_frame();
    frame.hand_over_ms += handing_over.milliseconds();

    last_finished_at_ms_ = clock_.milliseconds();
    frame.frame_ms = last_finished_at_ms_ - start_ms;
    return frame;
}

double FrameQueue::polling_seconds() const {
    // Sleeping for 3% of the time waited so far notices a frame at most that much late, however long it takes.
    const double since_ms = is_empty() ? last_finished_at_ms_ : in_flight_.front().submitted_at_ms;
    return std::clamp(0.03 * (clock_.milliseconds() - since_ms), 0.2, 8.0) / 1000;
}

}  // namespace rayscope::viewer
