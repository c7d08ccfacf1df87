#pragma once

#include <deque>
#include <map>
#include <vector>

#include "viewer/gl/screen.hpp"
#include "viewer/present/presentation.hpp"

namespace rayscope::viewer {

/// Rotates surfaces between OpenCL and OpenGL, so that the screen shows only whole frames. Each way keeps its
/// surfaces, so switching back creates nothing.
class SwapChain {
public:
    SwapChain(const Presentation& presentation, size_t frames_in_flight);

    /// The target of a new frame, or nothing while OpenGL still draws from the surface whose turn it is.
    std::optional<FrameTarget> begin_frame(Present way, ivec2 size);

    /// The oldest frame has completed, and is to be shown.
    void complete_frame();

    /// Of the newest complete frame; null before the first.
    const Texture* picture() const { return shown_ ? &shown_->surface->texture() : nullptr; }

    void draw(Screen& screen);

private:
    struct Slot {
        std::unique_ptr<Surface> surface;
        Fence last_draw;
    };

    const Presentation& presentation_;
    size_t length_;
    std::map<Present, std::vector<Slot>> slots_;
    size_t frames_begun_ = 0;
    std::deque<Slot*> in_flight_;
    Slot* shown_ = nullptr;
};

}  // namespace rayscope::viewer
