#pragma once

#include "viewer/overlay/editor/editor.hpp"
#include "viewer/overlay/gizmo.hpp"
#include "viewer/overlay/panels.hpp"

namespace rayscope::viewer {

/// The Dear ImGui panels around the picture. Each redraw calls `begin` and `lay_out`, then any of the `show` functions,
/// and then `draw`.
class Overlay {
public:
    explicit Overlay(const Window& window);
    ~Overlay();
    Overlay(const Overlay&) = delete;
    Overlay& operator=(const Overlay&) = delete;

    void begin(const Input& input);

    /// Divides the window between the panels that `state` asks for and the picture.
    void lay_out(const Document* document, State& state);

    /// The part of the window that the picture gets.
    const WindowRectangle& picture() const { return picture_; }

    /// Whether this frame's input is meant for a control, and not for the camera or the shortcuts.
    bool wants_mouse() const;
    bool wants_keys() const;

    /// Whether a control or the gizmo is being dragged, or a control is being typed in.
    bool is_mid_gesture() const;

    /// Closes a menu, a list or a colour picker. Returns false if none is open.
    bool close_popup();

    /// `input` is measured in the picture. Returns whether its press of the left button is the gizmo's.
    bool show_gizmo(Document& document, State& state, const Input& input);

    void show_panels(const CommandTarget& target);

    /// Shows the notice, the log of a failed build, and the workspace's activity once that has lasted for a moment.
    /// These appear even when the panels are hidden.
    void show_status(const Workspace& workspace, const Notices& notices, Requests& requests);

    void draw() const;

private:
    /// The sizes of the panels at the window's four edges, in ImGui's units. A hidden one has 0.
    struct Edges {
        float left = 0, top = 0, right = 0, bottom = 0;
    };

    PictureArea picture_area(const Camera& camera) const;
    void begin_floating(const char* id, ImVec2 corner) const;
    void show_help() const;

    /// Shows the A/B test, the OpenCL tables and the legend of the layer `cost`, if they are in use. They lie over the
    /// picture, because a test must not change its size.
    void show_instruments(const FrameStream& stream, const State& state);

    const Window& window_;
    vec2 scales_{0};  ///< the content scale and the pixels per unit that the theme was made for
    Edges edges_;
    WindowRectangle picture_{vec2(0), vec2(1)};
    bool has_taken_press_ = false;
    RuntimeTables runtime_;
    Editor editor_;
    Gizmo gizmo_;
    std::optional<Stopwatch> since_activity_;
};

}  // namespace rayscope::viewer
