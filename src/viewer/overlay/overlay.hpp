#pragma once

#include <string>

#include "core/stopwatch.hpp"
#include "viewer/frame_stream.hpp"
#include "viewer/overlay/runtime.hpp"
#include "viewer/window/window.hpp"

namespace rayscope::viewer {

/// Dear ImGui on a window. A frame is `begin`, any of the `show` functions, and `draw`.
class Overlay {
public:
    explicit Overlay(const Window& window);
    ~Overlay();
    Overlay(const Overlay&) = delete;
    Overlay& operator=(const Overlay&) = delete;

    void begin();

    /// Whether this frame's input is meant for a control, and not for the camera or the shortcuts.
    bool wants_mouse() const;
    bool wants_keys() const;

    void show_panel(const Device& device, const Presentation& presentation, const SceneSummary& scene,
                    const FrameStream& stream, State& state) const;
    void show_help() const;

    /// Those that are in use: the region's frame, the A/B test, the OpenCL tables, and the scale of the layer `cost`.
    void show_instruments(const FrameStream& stream, const State& state);

    /// The notice, and `activity` once something has been going on for a moment. Both show with the panel hidden too.
    void show_status(const std::string& activity);

    void draw() const;

    /// Shows `message` for a few seconds.
    void notify(std::string message, bool is_error = false);
    bool has_notice() const { return !notice_.empty(); }

private:
    const Window& window_;
    vec2 scales_{0};  ///< that the theme was made for
    RuntimeTables runtime_;
    std::string notice_;
    bool notice_is_error_ = false;
    Stopwatch since_notice_;
    std::optional<Stopwatch> since_activity_;
};

}  // namespace rayscope::viewer
