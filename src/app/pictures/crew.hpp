#pragma once

#include "app/device_options.hpp"
#include "render/still.hpp"

namespace rayscope {

/// Renderers of one scene on one or more devices, which share a picture's samples by their measured speed. A device
/// that fails is left out with a warning, unless it is the last.
class Crew {
public:
    struct Member {
        Device device;
        Strategy strategy;
        std::unique_ptr<Renderer> renderer;
        StillTotals totals;
        double seconds = 0;  ///< that it took for them
        bool has_failed = false;
    };

    Crew(std::span<const Context> contexts, const DeviceOptions& options, const Scene& scene,
         const TraceSettings& trace);

    /// To the scene's new pose.
    void update(const Scene& scene);

    /// Renders some of `missing`: until one device has done its share, or `keep_going` says no, which is never called
    /// twice at once. A single device gives the same bits each time that it is not stopped.
    Tally render_round(const View& view, const SampleSet& missing, const KeepGoing& keep_going);

    /// For a crew of one, whose denoiser keeps its history from the view before.
    Tally render_denoised(const View& view, int samples, const KeepGoing& keep_going);

    /// The first that has not failed.
    Renderer& lead();

    const std::vector<Member>& members() const { return members_; }

private:
    /// Runs `task` for all members side by side.
    void for_each_at_once(const std::function<void(size_t index)>& task);
    std::vector<double> speeds() const;

    std::vector<Member> members_;
};

}  // namespace rayscope
