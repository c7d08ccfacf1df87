#include "viewer/frame_stream.hpp"

#include <utility>

namespace rayscope::viewer {

// A second frame hides the host's work from a GPU. On a CPU it would only delay the answer to the mouse.
FrameStream::FrameStream(std::unique_ptr<Renderer> renderer, const Device& device, const Presentation& presentation,
                         Screen& screen)
    : screen_(screen),
      max_in_flight_(device.is_cpu ? 1 : 2),
      swap_chain_(presentation, max_in_flight_),
      renderer_(std::move(renderer)) {}

bool FrameStream::collect() {
    bool has_new_picture = false;
    while (!in_flight_.empty() && !is_building_kernels()) {
        std::optional<FrameReport> report = renderer_->poll();
        if (!report) break;
        Frame& frame = in_flight_.front();
        const Stopwatch hand_over;
        swap_chain_.complete_frame();
        frame.hand_over_ms += hand_over.milliseconds();
        picture_size_ = frame.workload.view.size;
        picture_samples_ = report->accumulated_samples;
        record(frame, std::move(*report));
        in_flight_.pop_front();
        has_new_picture = true;
    }
    return has_new_picture;
}

void FrameStream::record(const Frame& frame, FrameReport report) {
    const double start_ms = std::max(collected_ms_, frame.submitted_ms);
    collected_ms_ = clock_.milliseconds();
    if (!frame.is_typical) return;
    report.stages.push_back({"GL draw", screen_.draw_ms()});
    report.stages.push_back({"GL hand-over", frame.hand_over_ms, true});
    report.stages.push_back({"submit", frame.submit_cost_ms, true});
    histories_[frame.side].add(frame.workload, {std::move(report.stages), report.device_ms, collected_ms_ - start_ms,
                                                static_cast<double>(report.rays)});
}

/// Returns whether the renderer is ready for `workload`.
bool FrameStream::configure(const Workload& workload) {
    if (!is_building_kernels() && workload != configured_) {
        const bool may_build = !configured_ || workload.strategy != configured_->strategy ||
                               workload.view.trace != configured_->view.trace;
        if (configured_ && workload.view != configured_->view) displayed_.reset();
        configured_ = workload;
        const auto apply = [this, workload] {
            renderer_->set_method({workload.strategy});
            renderer_->set_view(workload.view);
        };
        building_ = std::async(may_build ? std::launch::async : std::launch::deferred, apply);
    }
    if (!is_building_kernels()) return true;

    // Long enough that a switch between kernels that exist skips no frame.
    if (building_.wait_for(std::chrono::milliseconds(2)) == std::future_status::timeout) {
        for (Frame& frame : in_flight_) frame.is_typical = false;
        return false;
    }
    building_.get();
    return workload == configured_;
}

void FrameStream::submit(const State& state, ivec2 window_size) {
    is_held_up_ = false;
    // Configuring only when a frame can go spares the sizes that a window passes through as it is dragged.
    if (window_size == ivec2(0) || (in_flight_.size() == max_in_flight_ && !is_building_kernels())) return;
    const ivec2 size = glm::max(ivec2(glm::round(vec2(window_size) * state.render_scale)), 1);
    const Workload workload{
        {.camera = state.camera, .size = size, .trace = state.trace}, state.sides[state.side], state.samples_a_frame};
    is_held_up_ = !configure(workload);
    if (is_held_up_) return;
    if (std::exchange(wants_restart_, false)) renderer_->restart();

    while (in_flight_.size() < max_in_flight_) {
        const int missing = state.sample_limit - static_cast<int>(renderer_->accumulated_samples());
        const int samples = std::clamp(missing, 0, workload.samples);
        if (samples == 0 && displayed_ == state.display) return;

        Frame frame{workload, state.side, samples == workload.samples, clock_.milliseconds()};
        const auto target = swap_chain_.begin_frame(workload.strategy.present, size);
        is_held_up_ = !target;
        if (is_held_up_) return;
        frame.hand_over_ms = clock_.milliseconds() - frame.submitted_ms;
        const Stopwatch submitting;
        renderer_->submit({samples, state.display, *target});
        frame.submit_cost_ms = submitting.milliseconds();
        displayed_ = state.display;
        in_flight_.push_back(std::move(frame));
    }
}

double FrameStream::polling_seconds() const {
    // A frame is noticed at most a few percent late, however long it takes.
    const double waited_ms = clock_.milliseconds() - (in_flight_.empty() ? collected_ms_ : in_flight_[0].submitted_ms);
    return std::clamp(0.03 * waited_ms, 0.2, 8.0) / 1000;
}

}  // namespace rayscope::viewer
