#pragma once

#include "core/stopwatch.hpp"
#include "viewer/state.hpp"
#include "viewer/window.hpp"
#include "viewer/work/workspace.hpp"

/// What the mouse and the held keys do in the picture. The positions in their Input are measured in the picture.
namespace rayscope::viewer {

/// Turns the mouse and the held keys into camera moves, and a drag with Ctrl into the region to render.
class Navigation {
public:
    void follow_mouse(const Window& window, const Input& input, State& state) const;

    /// Must be called while the user is typing too. It then discards the keys, which would otherwise move the camera
    /// later.
    void follow_keys(const Window& window, bool is_typing, State& state);

    /// Whether the camera will keep moving even if no further event comes.
    bool is_flying() const { return is_flying_; }

private:
    bool is_flying_ = false;
    Stopwatch since_last_step_;
};

/// Asks the device what a click has hit, and acts on the answer.
class Picking {
public:
    void follow_mouse(const Input& input, vec2 cursor, const State& state, FrameStream& stream);
    void apply_results(const Workspace& workspace, State& state, Notices& notices);

    /// The pixel under the cursor, while State::inspects_pixel is set.
    const std::optional<Picked>& inspected() const { return inspected_; }

private:
    std::optional<PickRequest> click_;  ///< until a renderer of the present scene has answered it
    std::optional<Picked> inspected_;
    std::optional<vec2> inspected_position_;
    bool adds_to_selection_ = false;  ///< as for the last click
};

}  // namespace rayscope::viewer
