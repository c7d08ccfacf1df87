#include "job/start_up.hpp"

namespace rayscope {
namespace {

/// A fast GPU traces this many paths in a small fraction of the time that starting the program takes, and a CPU in
/// about the time that compiling takes.
constexpr double max_small_paths = 1 << 24;

/// A job whose time limit is below this would spend longer on compiling than it could gain.
constexpr double max_small_seconds = 5;

/// With more paths than this for each triangle, the host's faster tree makes up for its longer build.
double break_even_paths(const Device& device) {
    return device.is_cpu ? 16 : 256;
}

}  // namespace

Strategy suited_to(const RenderJob& job, const Scene& scene, const Device& device, Strategy strategy) {
    // The pieces of a long render must agree with each other, however long each of them is.
    const bool is_piece = job.purpose == Purpose::part || job.checkpoint.file || !job.frames.empty();
    if (is_piece) return strategy;

    // A region counts as the whole picture, which it must equal.
    const double paths = static_cast<double>(Region{.size = job.view.size}.pixel_count()) * job.samples;
    const bool is_small = paths <= max_small_paths || job.time_limit.value_or(infinity) < max_small_seconds;
    const auto triangles = static_cast<double>(stored_triangles(scene, job.render));
    if (is_small) strategy.kernels = Kernels::general;
    if ((is_small || paths < break_even_paths(device) * triangles) && device_builds_sooner(device, scene, job.render)) {
        strategy.builder = Builder::device;
    }
    return changed(strategy, job.fixed_choices);
}

}  // namespace rayscope
