#include "render/still.hpp"

namespace rayscope {

StillTotals render_still(Renderer& renderer, const View& view, int samples,
                         const std::function<void(double)>& progress) {
    // Frames grow until they take about this long, which keeps the device busy and the progress moving.
    constexpr double frame_ms = 50;
    renderer.set_view(view);
    renderer.restart();
    const ivec2 size = view.rendered_region().size;
    int samples_a_frame = std::max(1, (1 << 14) / size.x / size.y);
    StillTotals totals;
    for (int missing = samples; missing > 0 || renderer.frames_in_flight() > 0;) {
        if (missing > 0 && renderer.frames_in_flight() < 2) {
            const int count = std::min(samples_a_frame, missing);
            renderer.submit({.samples = count});
            missing -= count;
            continue;
        }
        const FrameReport report = renderer.wait();
        if (report.device_ms.value_or(frame_ms) < frame_ms / 4)
            samples_a_frame = std::min(2 * samples_a_frame, samples);
        totals.rays += report.rays;
        totals.dropped_samples += report.dropped_samples;
        if (progress) progress(static_cast<double>(report.accumulated_samples) / samples);
    }
    return totals;
}

double agreeing_share(const FloatImage& a, const FloatImage& b, float tolerance) {
    if (a.width != b.width || a.height != b.height) return 0;
    double agreeing = 0;
    for (size_t i = 0; i < a.pixels.size(); ++i) {
        const vec4 p = a.pixels[i], q = b.pixels[i];
        agreeing += p.a == q.a && max_component(glm::abs(p - q)) <= tolerance * max_component(glm::abs(p));
    }
    return agreeing / static_cast<double>(a.pixels.size());
}

}  // namespace rayscope
