#pragma once

#include "app/device_options.hpp"
#include "app/experiment_options.hpp"
#include "app/output.hpp"
#include "app/scene_options.hpp"
#include "tuning/frame_workload.hpp"

namespace rayscope {

/// A scene on a device, ready to be timed.
struct Workbench {
    std::string scene_name;
    Scene scene;
    Strategy strategy;
    FrameSettings frames;
    std::unique_ptr<Renderer> renderer;
    double load_seconds = 0;   ///< the time to read the scene
    double build_seconds = 0;  ///< the time to open the device, build the BVH and the kernels, and upload

    /// Both of these say what is measured, and on which device.
    Report start_report(std::string_view command) const;
    Json json() const;
};

/// What `bench`, `ab` and `tune` have in common.
struct WorkbenchOptions {
    SceneOptions scene;
    DeviceOptions device;
    Output output;
    std::optional<Region> region;
    TimelineOption timeline;
    std::optional<std::filesystem::path> difference;  ///< the file of `ab --difference`
    DenoiseOptions denoising;
    bool may_animate = false;  ///< builds a renderer that can follow the scene's animation

    /// Is called after the command has declared its own options.
    void declare(Arguments& arguments);

    /// An experiment takes over a hundred frames, so on a CPU it gets a small picture unless a size is given.
    Workbench open(bool for_experiments) const;
};

}  // namespace rayscope
