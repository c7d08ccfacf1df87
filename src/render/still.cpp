#include "render/still.hpp"

#include <utility>

namespace rayscope {

StillTotals add_samples(Renderer& renderer, int samples, const KeepGoing& keep_going) {
    // Frames grow until they take about this long, which keeps the device busy and the progress moving.
    constexpr double frame_ms = 50;
    constexpr int paths_in_first_frame = 1 << 14;
    const ivec2 size = renderer.view().rendered_region().size;
    int samples_a_frame = std::max(1, paths_in_first_frame / size.x / size.y);
    size_t most_in_flight = 1;
    uint32_t on_film = renderer.accumulated_samples();
    StillTotals totals;
    for (int missing = samples; missing > 0 || renderer.frames_in_flight() > 0;) {
        if (missing > 0 && renderer.frames_in_flight() < most_in_flight) {
            const int count = std::min(samples_a_frame, missing);
            renderer.submit({.samples = count});
            missing -= count;
            continue;
        }
        const FrameReport report = renderer.wait();
        const double ms = report.device_ms.value_or(frame_ms);
        if (ms < frame_ms / 4) samples_a_frame = std::min(2 * samples_a_frame, samples);
        // Behind a long frame, another would gain nothing and delay a stop.
        most_in_flight = ms < 4 * frame_ms ? 2 : 1;
        const uint32_t added = report.accumulated_samples - std::exchange(on_film, report.accumulated_samples);
        totals += {added, report.rays, report.dropped_samples};
        if (keep_going && !keep_going(added)) missing = 0;
    }
    return totals;
}

StillTotals render_still(Renderer& renderer, const View& view, int samples, const KeepGoing& keep_going) {
    renderer.set_view(view);
    renderer.restart();
    return add_samples(renderer, samples, keep_going);
}

}  // namespace rayscope
