#pragma once

#include "viewer/overlay/editor/editor.hpp"
#include "viewer/overlay/marks.hpp"
#include "viewer/overlay/runtime.hpp"
#include "viewer/window/window.hpp"
#include "viewer/work/workspace.hpp"

namespace rayscope::viewer {

/// Dear ImGui on a window. A frame is `begin`, any of the `show` functions, and `draw`.
class Overlay {
public:
    explicit Overlay(const Window& window);
    ~Overlay();
    Overlay(const Overlay&) = delete;
    Overlay& operator=(const Overlay&) = delete;

    void begin(const Input& input);

    /// Whether this frame's input is meant for a control, and not for the camera or the shortcuts.
    bool wants_mouse() const;
    bool wants_keys() const;

    /// Whether a control is being dragged or typed in.
    bool is_mid_gesture() const;

    /// Those that `state` asks for. The workspace must have a document.
    void show_panels(Workspace& workspace, State& state, Requests& requests);
    void show_help() const;

    /// The notice, the log of a failed build, and the workspace's activity once it has gone on for a moment. They show
    /// with the panels hidden too.
    void show_status(const Workspace& workspace, const Notices& notices, Requests& requests);

    void draw() const;

private:
    void show_main_panel(Workspace& workspace, State& state) const;

    /// Those that are in use: the A/B test, the OpenCL tables, and the scale of the layer `cost`.
    void show_instruments(const FrameStream& stream, const State& state, float right);

    const Window& window_;
    vec2 scales_{0};  ///< that the theme was made for
    RuntimeTables runtime_;
    Editor editor_;
    SelectionMark selection_;
    std::optional<Stopwatch> since_activity_;
};

}  // namespace rayscope::viewer
