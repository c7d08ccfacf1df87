#include "render/still.hpp"

#include <utility>

#include "compute/queue.hpp"

namespace rayscope {

StillTotals add_samples(Renderer& renderer, int samples, const KeepGoing& keep_going) {
    // Frames grow until they take about this long, which keeps the device busy and the progress moving.
    constexpr double frame_ms = 50;
    constexpr int paths_in_first_frame = 1 << 14;
    const ivec2 size = renderer.view().rendered_region().size;
    int samples_per_frame = std::max(1, paths_in_first_frame / size.x / size.y), missing = samples;
    int until_check = renderer.view().noise_level > 0 ? 0 : samples;
    size_t max_in_flight = 1;
    uint32_t on_film = renderer.accumulated_samples();
    StillTotals totals;
    const auto try_submit = [&](size_t in_flight) {
        if (missing <= 0 || in_flight >= max_in_flight) return false;
        if (until_check == 0) {
            if (in_flight > 0) return false;
            until_check = static_cast<int>(renderer.check_noise().samples);
            if (renderer.noisy_share() == 0) missing = 0;
        }
        const int count = std::min({samples_per_frame, missing, until_check});
        if (count == 0) return false;
        until_check -= count;
        renderer.submit({.samples = count});
        missing -= count;
        return true;
    };
    const auto collect = [&] {
        const FrameReport report = renderer.wait();
        const double ms = report.times.device_ms.value_or(frame_ms);
        const uint32_t added = report.accumulated_samples - std::exchange(on_film, report.accumulated_samples);
        if (ms < frame_ms / 4) samples_per_frame = std::max(2 * static_cast<int>(added), samples_per_frame);
        // A second frame behind a long one would gain nothing, and would delay a request to stop.
        max_in_flight = ms < 4 * frame_ms ? 2 : 1;
        totals += {added, report.rays, report.dropped_samples};
        if (keep_going && !keep_going(added)) missing = 0;
    };
    while (renderer.frames_in_flight() > 0) renderer.wait();
    run_pipelined(try_submit, collect);
    return totals;
}

StillTotals render_still(Renderer& renderer, const View& view, int samples, const KeepGoing& keep_going) {
    renderer.set_view(view);
    renderer.restart();
    return add_samples(renderer, samples, keep_going);
}

}  // namespace rayscope
