#pragma once

#include "core/error.hpp"
#include "job/snapshot.hpp"

namespace rayscope {

/// A device to render on, and how to use it.
struct DeviceChoice {
    Context context;
    Strategy strategy;
};

/// What one device did for a job.
struct DeviceWork {
    Device device;
    Strategy strategy;
    StillTotals totals;  ///< its samples are summed over the layers
    double seconds = 0;
    bool has_failed = false;
};

void warn_of_leaving_out(const Device& device, const Error& error);

/// Renderers of one scene on one or more devices. They share a picture's samples according to their measured speeds. A
/// device that fails is left out with a warning, unless it is the last one. So is a device that has less room for the
/// textures than another, because its samples would show a different scene.
class DeviceGroup {
public:
    DeviceGroup(std::span<const DeviceChoice> devices, const Scene& scene, const View& view,
                const RenderOptions& options);

    /// Follows the scene to its new pose, and rebuilds the BVH if the last pose had spoilt it.
    void update(const Scene& scene);

    /// As Renderer::look_ahead.
    void look_ahead(const Scene& scene);

    /// Renders some of the `missing` samples, in all the view's layers. The round ends when one device has finished its
    /// share or when `keep_going` returns false. `keep_going` is never called from two threads at once. A single device
    /// that is not stopped gives the same bits every time.
    LayerSnapshots render_round(const View& view, const SampleSet& missing, const KeepGoing& keep_going);

    /// For a group of one device, whose denoiser keeps its history from the previous view.
    LayerSnapshots render_denoised(const View& view, int samples, const KeepGoing& keep_going);

    /// How many layers of this view fit on every device at once. It is at least 1.
    size_t max_layers(const View& view) const;

    /// The first renderer that has not failed.
    Renderer& first_renderer();

    /// Those of Renderer::warnings, from all the devices.
    std::vector<std::string> warnings() const;

    /// How long the slowest device has spent on compiling kernels so far.
    double compile_seconds() const;

    const std::vector<DeviceWork>& work() const { return work_; }

private:
    /// Runs `task` for all the working devices in parallel.
    void for_each_device(const std::function<void(size_t index)>& task);
    LayerSnapshots render_share(size_t index, View view, SampleSet share, const KeepGoing& keep_going);
    LayerSnapshots take_film(size_t index, StillTotals totals, uint32_t sample_count);
    std::vector<double> speeds() const;

    std::vector<DeviceWork> work_;
    std::vector<std::shared_ptr<const CompileClock>> compile_clocks_;
    std::vector<std::unique_ptr<Renderer>> renderers_;  ///< null for a device that has failed
};

}  // namespace rayscope
