#include "viewer/frames/history.hpp"

#include <algorithm>

#include "measure/statistics.hpp"

namespace rayscope::viewer {
namespace {

constexpr double summarised_ms = 1000;
constexpr size_t min_summarised_frames = 8;

std::optional<double> median_of_any(const std::vector<double>& values) {
    return values.empty() ? std::nullopt : std::optional(median(values));
}

}  // namespace

bool use_same_kernels(const FrameConfig& a, const FrameConfig& b) {
    return a.side.method == b.side.method && a.view.has_same_kernels(b.view);
}

void History::add(const FrameConfig& config, FrameTiming frame) {
    frames_since_motion_ = config == config_ ? frames_since_motion_ + 1 : 1;
    config_.view.camera = config.view.camera;
    if (config != config_) frames_.clear();
    config_ = config;
    if (frames_.size() == length) frames_.pop_front();
    frames_.push_back(std::move(frame));
}

std::optional<FrameTiming> History::summary() const {
    if (frames_.empty()) return std::nullopt;
    FrameTiming summary{.stages = frames_.back().stages};
    std::vector<std::vector<double>> stage_ms(summary.stages.size());
    std::vector<double> device_ms;
    const size_t max_count = std::min(frames_.size(), std::max(frames_since_motion_, min_summarised_frames));
    size_t count = 0;
    while (count < max_count && summary.frame_ms < summarised_ms) {
        const FrameTiming& frame = frames_[frames_.size() - ++count];
        summary.frame_ms += frame.frame_ms;
        summary.rays += frame.rays;
        if (frame.device_ms) device_ms.push_back(*frame.device_ms);
        for (const StageTime& stage : frame.stages) {
            const auto same = std::ranges::find(summary.stages, stage.name, &StageTime::name);
            if (stage.ms && same != summary.stages.end()) stage_ms[same - summary.stages.begin()].push_back(*stage.ms);
        }
    }
    summary.frame_ms /= count;
    summary.rays /= count;
    summary.device_ms = median_of_any(device_ms);
    for (size_t i = 0; i < stage_ms.size(); ++i) summary.stages[i].ms = median_of_any(stage_ms[i]);
    return summary;
}

}  // namespace rayscope::viewer
