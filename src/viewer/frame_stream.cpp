#include "viewer/frame_stream.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"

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
    if (frame.is_tested && is_testing()) {
        test_->record(report.stages);
        if (!is_testing()) log::note(test_->conclusion());
    }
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
        const bool may_build =
            !configured_ || workload.method != configured_->method || workload.view.trace != configured_->view.trace;
        has_other_kernels_ = may_build;
        displayed_.reset();
        configured_ = workload;
        const auto apply = [this, workload] {
            renderer_->set_method(workload.method);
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
    if (std::exchange(has_other_kernels_, false)) kernel_memory_ = renderer_->kernel_memory();
    return workload == configured_;
}

View FrameStream::view_for(const State& state, ivec2 window_size) const {
    const ivec2 size = glm::max(ivec2(glm::round(vec2(window_size) * state.render_scale)), 1);
    View view{.camera = state.camera, .size = size, .trace = state.trace};
    if (state.region && view == shown_whole_) view.region = state.region->pixels_in(size);
    return view;
}

/// Returns whether there was a surface for it.
bool FrameStream::enqueue(Frame frame, int samples, const DisplaySettings& display) {
    const View& view = frame.workload.view;
    frame.submitted_ms = clock_.milliseconds();
    const auto target = swap_chain_.begin_frame(frame.workload.method.strategy.present, view.size);
    is_held_up_ = !target;
    if (is_held_up_) return false;
    frame.hand_over_ms = clock_.milliseconds() - frame.submitted_ms;
    if (frame.is_tested) test_->note_submitted();
    const Stopwatch submitting;
    renderer_->submit({samples, display, *target});
    frame.submit_cost_ms = submitting.milliseconds();
    displayed_ = display;
    if (!view.region) shown_whole_ = view;
    in_flight_.push_back(std::move(frame));
    return true;
}

void FrameStream::steer_test(const Load& load, const Sides& sides) {
    const bool toggles = std::exchange(toggles_test_, false);
    if (is_testing()) {
        if (toggles) test_->fail("the test was stopped.");
        if (load != test_->load() || sides != test_->sides())
            test_->fail("the view or a side changed during the test.");
    } else if (toggles && !preparing_.valid()) {
        test_ = test_ ? std::nullopt : std::optional(LiveTest(load, sides));
    }
}

void FrameStream::advance_test() {
    if (preparing_.valid()) {
        if (preparing_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout) return;
        try {
            test_->begin(preparing_.get());
        } catch (const Error& error) {
            test_->fail(error.what());
            log::error(error.what());
        }
    } else if (!test_->has_begun() && in_flight_.empty()) {
        configured_.reset();
        preparing_ = std::async(std::launch::async, [this] { return test_->prepare(*renderer_); });
    }
    while (test_->wants_frame() && in_flight_.size() < max_in_flight_) {
        const Load& load = test_->load();
        const Workload workload{load.view, test_->sides()[test_->side()], load.samples};
        if (!configure(workload)) return;
        if (test_->starts_run()) renderer_->restart();
        if (!enqueue({workload, test_->side(), true, true}, load.samples, load.display)) return;
    }
}

void FrameStream::submit(const State& state, ivec2 window_size) {
    is_held_up_ = false;
    if (window_size == ivec2(0)) return;
    const Workload workload{view_for(state, window_size), state.sides[state.side], state.samples_a_frame};
    steer_test({workload.view, state.display, workload.samples}, state.sides);
    if (preparing_.valid() || (is_testing() && (test_->has_begun() || !building_.valid()))) {
        advance_test();
        is_held_up_ = true;
        return;
    }
    // Configuring only when a frame can go spares the sizes that a window passes through as it is dragged.
    if (in_flight_.size() == max_in_flight_ && !is_building_kernels()) return;
    is_held_up_ = !configure(workload);
    if (is_held_up_) return;
    if (std::exchange(wants_restart_, false)) renderer_->restart();

    while (in_flight_.size() < max_in_flight_) {
        const int missing = state.sample_limit - static_cast<int>(renderer_->accumulated_samples());
        const int samples = std::clamp(missing, 0, workload.samples);
        if (samples == 0 && displayed_ == state.display) return;
        if (!enqueue({workload, state.side, samples == workload.samples}, samples, state.display)) return;
    }
}

double FrameStream::polling_seconds() const {
    if (is_testing() && test_->has_begun()) return 1e-4;
    // A frame is noticed at most a few percent late, however long it takes.
    const double waited_ms = clock_.milliseconds() - (in_flight_.empty() ? collected_ms_ : in_flight_[0].submitted_ms);
    return std::clamp(0.03 * waited_ms, 0.2, 8.0) / 1000;
}

}  // namespace rayscope::viewer
