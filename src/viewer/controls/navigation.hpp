#pragma once

#include "core/stopwatch.hpp"
#include "viewer/state.hpp"
#include "viewer/window/window.hpp"

namespace rayscope::viewer {

/// Turns the mouse and the held keys into camera moves, and a drag with Ctrl into the region.
class Navigation {
public:
    void follow_mouse(const Window& window, const Input& input, State& state) const;

    /// Also while the user types, so that those keys are spent.
    void follow_keys(const Window& window, bool is_typing, State& state);

    /// Whether the camera moves on with no further event.
    bool is_flying() const { return is_flying_; }

private:
    bool is_flying_ = false;
    Stopwatch since_last_step_;
};

}  // namespace rayscope::viewer
