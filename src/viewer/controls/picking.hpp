#pragma once

#include "viewer/window/input.hpp"
#include "viewer/work/workspace.hpp"

namespace rayscope::viewer {

/// Asks the device what a click has hit, and acts on the answer.
class Picking {
public:
    void follow_mouse(const Input& input, vec2 cursor, const State& state, FrameStream& stream);
    void take_answers(const Workspace& workspace, State& state, Notices& notices);

    /// The pixel at the cursor, while State::inspects_pixel.
    const std::optional<Picked>& inspected() const { return inspected_; }

private:
    std::optional<Picked> inspected_;
    std::optional<vec2> inspected_place_;
};

}  // namespace rayscope::viewer
