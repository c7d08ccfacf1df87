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

    /// The target of a new frame, or nothing while OpenGL still draws from the surface whose turn it is. Surfaces
    /// have `full_size`, so that a picture which shrinks in motion needs no others.
    std::optional<FrameTarget> begin_frame(Present way, ivec2 size, ivec2 full_size);

    /// The oldest frame has completed, and is to be shown.
    void complete_frame();

    /// Of the newest complete frame; 0x0 before the first.
    ivec2 picture_size() const { return shown_ ? shown_->picture_size : ivec2(0); }
    ByteImage read_picture() const;

    void draw(Screen& screen);

private:
    struct Slot {
        std::unique_ptr<Surface> surface;
        ivec2 picture_size{0};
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
