#pragma once

#include "viewer/frame_stream.hpp"

/// The parts of the overlay's panels.
namespace rayscope::viewer {

/// Each stage for A and B, the history plot, and the headline figures.
void show_timings(const FrameStream& stream, const State& state);

void show_device(const Device& device, const Presentation& presentation, const State& state);

/// Both distributions, the interval and the verdict.
void show_test(const LiveTest& test);

void show_settings(const Device& device, const SceneSummary& scene, const FrameStream& stream,
                   const Presentation& presentation, State& state);

}  // namespace rayscope::viewer
