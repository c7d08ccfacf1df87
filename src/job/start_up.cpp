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

/// A region counts as the whole picture, so that it gets the same kernels and the same pixels.
double paths_of_one_picture(const RenderJob& job) {
    return static_cast<double>(Region{.size = job.view.size}.pixel_count()) * job.samples;
}

Strategy suited_to_one_picture(const RenderJob& job, const Scene& scene, const Device& device, Strategy strategy) {
    const double paths = paths_of_one_picture(job);
    const bool is_small = paths <= max_small_paths || job.time_limit.value_or(infinity) < max_small_seconds;
    const auto triangles = static_cast<double>(stored_triangles(scene, job.render));
    if (is_small) strategy.kernels = Kernels::general;
    if ((is_small || paths < break_even_paths(device) * triangles) && device_builds_sooner(device, scene, job.render)) {
        strategy.builder = Builder::device;
    }
    return changed(strategy, job.fixed_choices);
}

}  // namespace

Strategy suited_to(const RenderJob& job, const Scene& scene, const Device& device, Strategy strategy) {
    // The pieces of a long render must agree with each other, however long each of them is.
    const bool is_piece = job.purpose == Purpose::part || job.checkpoint.file || !job.frames.empty();
    return is_piece ? strategy : suited_to_one_picture(job, scene, device, strategy);
}

/// A view has the same bits as when it is rendered alone, unless the views together take some seconds on a GPU or some
/// minutes on a CPU.
Strategy suited_to_batches(const RenderJob& job, const Scene& scene, const Device& device, Strategy strategy) {
    const bool is_long = paths_of_one_picture(job) * job.cameras.size() > (device.is_cpu ? 0x1p28 : 0x1p32);
    return is_long ? strategy : suited_to_one_picture(job, scene, device, strategy);
}

}  // namespace rayscope
