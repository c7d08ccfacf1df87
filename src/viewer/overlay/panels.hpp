#pragma once

#include "compute/program.hpp"
#include "compute/tracing.hpp"
#include "render/interface.hpp"
#include "viewer/controls/commands.hpp"

/// The parts that the Overlay arranges on the screen.
namespace rayscope::viewer {

// The menu bar, at the top

void show_menu_bar(const CommandTarget& target);

// The timings, at the bottom, and their details at the left

/// Shows the switch between the sides, a bar of the stages' times, and the headline figures, all in one row.
void show_compact_timings(const FrameStream& stream, State& state, Requests& requests);

/// Shows each stage's time for sides A and B, the plot of recent frames, and the headline figures.
void show_timings(const FrameStream& stream, const State& state);

/// Shows the device, and the tabs of the strategies, the devices and the scene's warnings.
void show_strategy_and_device(Workspace& workspace, State& state);

// The Render panel, in the editor's place

void show_render_panel(Workspace& workspace, State& state);

// Instruments, over the picture

/// Shows the distributions of both sides' frame times, the confidence interval and the verdict.
void show_test(const LiveTest& test);

/// Shows the OpenCL calls of the last second that had any, the live OpenCL objects, and each kernel's use of memory.
class RuntimeTables {
public:
    void show(const std::vector<KernelMemory>& kernels);

private:
    std::vector<ApiFunction> calls_;
    Stopwatch since_reset_;
    int next_frame_ = -1;  ///< ImGui's frame count at the next call, unless the tables are hidden in between
};

/// Shows a tooltip with the pixel's value and the surface that is seen there.
void show_pixel(const Picked& picked, const Scene& scene);

}  // namespace rayscope::viewer
