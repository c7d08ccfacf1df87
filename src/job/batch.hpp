#pragma once

#include <array>

#include "render/still.hpp"

/// Renders many views of one scene into arrays, a batch at a time.
namespace rayscope {

/// The film adds up a pixel's samples in floats, which would lose too much of any further ones.
inline constexpr int max_batch_samples = 1 << 16;

/// Where one layer goes, view after view: to the host's memory, or else to a buffer on the device.
struct LayerArray {
    LayerFormat format;
    std::byte* host = nullptr;
    Memory device;
};

struct BatchJob {
    View view;  ///< for all the views, apart from its camera and its layers
    std::span<const Camera> cameras;
    Worlds worlds;  ///< one for each camera, if they differ
    int samples = 1;
    DisplaySettings display;
    std::vector<LayerArray> arrays;

    /// It may be empty, and it may throw to end the job.
    std::function<void(double fraction)> show_progress;
};

/// The pinned memory through which results reach the host. The device fills one half while the host empties the other.
/// It takes long to allocate, so a caller keeps it from job to job.
using ReadBackMemory = std::array<PinnedMemory, 2>;

/// `scene` is the one that the renderer follows. The job can be cancelled as core/cancellation.hpp describes. However
/// it ends, the device is idle afterwards.
StillTotals render_batches(Renderer& renderer, const Scene& scene, const BatchJob& job, ReadBackMemory& read_back);

}  // namespace rayscope
