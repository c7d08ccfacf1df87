#include "render/tally.hpp"

#include "core/parallel.hpp"
#include "shared/frame.h"

namespace rayscope {

void Tally::add(Tally more) {
    if (more.samples.empty()) return;
    // As on a film, the earliest sample tells what is background.
    const auto rank = [](const Tally& tally) {
        return std::pair(tally.dropped.empty(), tally.samples.runs()[0].first);
    };
    if (samples.empty() || rank(more) < rank(*this)) std::swap(*this, more);
    if (more.samples.empty()) return;

    dropped.resize(mean.pixels.size());
    more.dropped.resize(mean.pixels.size());
    const double own_count = samples.size(), other_count = more.samples.size();
    parallel_chunks(mean.pixels.size(), 1 << 16, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            const uint32_t other_dropped = more.dropped[i] & ~PIXEL_IS_BACKGROUND;
            const double own = own_count - (dropped[i] & ~PIXEL_IS_BACKGROUND), other = other_count - other_dropped;
            const glm::dvec4 sum = own * glm::dvec4(mean.pixels[i]) + other * glm::dvec4(more.mean.pixels[i]);
            mean.pixels[i] = sum / std::max(own + other, 1.0);
            dropped[i] += other_dropped;
        }
    });
    samples.add(more.samples);
}

bool Tally::has_dropped_samples() const {
    return std::ranges::any_of(dropped, [](uint32_t count) { return (count & ~PIXEL_IS_BACKGROUND) > 0; });
}

}  // namespace rayscope
