#include "viewer/pacing.hpp"

#include "measure/summary.hpp"

namespace rayscope::viewer {

void Pacing::record(ivec2 size, int samples, double ms) {
    if (ms_a_sample_.size() == 3) ms_a_sample_.pop_front();
    ms_a_sample_.push_back(ms / size.x / size.y / samples);
}

ivec2 Pacing::size_for(ivec2 full, int samples, double target_ms) {
    if (!ms_a_sample_.empty()) {
        const double full_ms =
            median(std::vector(ms_a_sample_.begin(), ms_a_sample_.end())) * full.x * full.y * samples;
        const float fitting = std::clamp<double>(std::sqrt(target_ms / full_ms), least_scale, 1);
        if (fitting == 1 || std::abs(fitting / scale_ - 1) > 0.12f) scale_ = fitting;
    }
    return glm::max(ivec2(glm::round(vec2(full) * scale_)), 1);
}

}  // namespace rayscope::viewer
