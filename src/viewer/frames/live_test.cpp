#include "viewer/frames/live_test.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/log.hpp"
#include "viewer/background.hpp"

namespace rayscope::viewer {

LiveTest::Preparation LiveTest::prepare(Renderer& renderer) const {
    const auto& [a, b] = sides_;
    check_same_image(renderer, settings_, a.method, b.method);
    FrameWorkload side_a(renderer, settings_, a.method), side_b(renderer, settings_, b.method);
    return {a.present == b.present && are_same_code(renderer, settings_.view, a.method, b.method),
            std::min(warm_up(side_a), warm_up(side_b))};
}

void LiveTest::finish_preparing() {
    // Runs are longer than those of `rayscope ab`, because drawing the window adds noise to each of them.
    constexpr double run_ms = 25;
    constexpr double max_frames = 10;
    try {
        const Preparation preparation = preparation_.get();
        is_same_code_ = preparation.is_same_code;
        frames_per_run_ = static_cast<size_t>(std::min(std::ceil(run_ms / preparation.frame_ms), max_frames));
    } catch (const Error& error) {
        fail(error.what());
        log::error(error.what());
    }
}

void LiveTest::submit_frames(FrameQueue& queue) {
    while (is_running() && submitted_in_run_ < frames_per_run_ && !queue.is_full()) {
        const size_t side = warm_up_runs_ > 0 ? warm_up_runs_ - 1 : experiment_.next_side();
        queue.configure({settings_.view, sides_[side], settings_.samples});
        if (submitted_in_run_ == 0) queue.restart();
        if (!queue.submit({.side_index = side, .is_part_of_test = true}, {settings_.samples, settings_.display}))
            return;
        ++submitted_in_run_;
    }
}

void LiveTest::advance(FrameQueue& queue) {
    if (is_preparing()) {
        if (!is_ready(preparation_)) return;
        finish_preparing();
        queue.take_config_from_renderer();
    }
    if (is_timing()) {
        submit_frames(queue);
    } else if (is_running() && queue.is_empty()) {
        preparation_ = in_background([this, &renderer = *queue.renderer()] { return prepare(renderer); });
    }
}

void LiveTest::record(const FinishedFrame& frame) {
    if (!is_running()) return;
    if (finished_in_run_.empty()) run_clock_ = frame.since_submit;
    finished_in_run_.push_back(frame.report.times.stages);
    if (finished_in_run_.size() < frames_per_run_) return;
    if (warm_up_runs_ > 0) {
        --warm_up_runs_;
    } else {
        experiment_.record(run_clock_.milliseconds(), finished_in_run_);
        result_ = experiment_.result();
    }
    finished_in_run_.clear();
    submitted_in_run_ = 0;
    if (!is_running()) log::note(conclusion());
}

void LiveTest::fail(std::string reason) {
    failure_ = std::move(reason);
    result_.reset();
}

bool LiveTest::is_idle() const {
    return !is_preparing() || is_ready(preparation_);
}

std::string LiveTest::conclusion() const {
    if (!result_) return "No verdict: " + failure_;
    return fmt::format("B takes {} times as long as A: {}.{}", describe(result_->outcome()),
                       name_of(result_->outcome().verdict), is_same_code_ ? " Both sides are the same code." : "");
}

}  // namespace rayscope::viewer
