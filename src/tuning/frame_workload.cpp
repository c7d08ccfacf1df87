#include "tuning/frame_workload.hpp"

#include "core/error.hpp"

namespace rayscope {
namespace {

/// The fraction of the pixels that differ by at most one level.
double fraction_alike(const ByteImage& a, const ByteImage& b) {
    double alike = 0;
    for (size_t i = 0; i < a.pixels.size(); ++i) {
        alike += max_component(glm::abs(vec3(a.pixels[i]) - vec3(b.pixels[i]))) <= 1;
    }
    return alike / static_cast<double>(a.pixels.size());
}

}  // namespace

void FrameWorkload::start_run() {
    renderer_.set_method(method_);
    renderer_.set_view(settings_.view);
    renderer_.restart();
    frame_totals_.clear();
}

void FrameWorkload::submit() {
    renderer_.submit({settings_.samples, settings_.display});
}

SubmissionTimes FrameWorkload::wait() {
    FrameReport report = renderer_.wait();
    frame_totals_.push_back({static_cast<uint64_t>(settings_.samples), report.rays, report.dropped_samples});
    return std::move(report.times);
}

StillTotals FrameWorkload::totals_of_last(size_t frames) const {
    StillTotals sum;
    for (const StillTotals& totals : std::span(frame_totals_).last(frames)) sum += totals;
    return sum;
}

void check_same_image(Renderer& renderer, const FrameSettings& settings, const Method& a, const Method& b) {
    // A live guide would learn between the two images. On the fixed schedule, both follow the same one.
    View view = settings.view;
    view.is_live = false;
    if (view.trace.guiding) view.first_sample = first_guided_sample(view.size);
    const auto images_of = [&](const Method& method) {
        renderer.set_method(method);
        render_still(renderer, view, 1);
        return std::pair(renderer.read_radiance(), renderer.read_picture(settings.display));
    };
    const auto [radiance_a, picture_a] = images_of(a);
    const auto [radiance_b, picture_b] = images_of(b);
    const double agreeing = std::min(agreeing_share(radiance_a, radiance_b), fraction_alike(picture_a, picture_b));
    if (agreeing < same_image_share) {
        throw Error(
            "the images of A and B differ, so their times cannot be compared: {:.1f}% of the pixels agree, and {:g}% "
            "must",
            100 * agreeing, 100 * same_image_share);
    }
}

bool are_same_code(const Renderer& renderer, const View& view, const Method& a, const Method& b) {
    // These are the axes that change the commands without changing the kernels.
    const auto commands_of = [&](const Strategy& strategy) {
        return std::tuple(strategy.upload, strategy.workgroup, strategy.builder,
                          view.region ? strategy.region : RegionWay::crop);
    };
    const auto code_of = [&](const Method& method) {
        std::string code;
        for (const Kernel* kernel : renderer.kernels(method, view)) code += kernel->fingerprint();
        return code;
    };
    return commands_of(a.strategy) == commands_of(b.strategy) && code_of(a) == code_of(b);
}

AbResult compare_methods(Renderer& renderer, const FrameSettings& settings, const Method& a, const Method& b,
                         const AbPlan& plan, const Progress& progress) {
    FrameWorkload side_a(renderer, settings, a), side_b(renderer, settings, b);
    return run_ab(side_a, side_b, plan, progress);
}

}  // namespace rayscope
