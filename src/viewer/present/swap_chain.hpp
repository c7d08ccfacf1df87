#pragma once

#include <deque>
#include <map>
#include <vector>

#include "viewer/present/opengl.hpp"
#include "viewer/present/presentation.hpp"

namespace rayscope::viewer {

/// Rotates surfaces between OpenCL and OpenGL, so that the screen shows only whole frames and neither has to wait.
///
/// Frames take the surfaces of a ring in turn. With n frames in flight the ring has n + 2 of them:
///
///     [ shown before ] [ shown ] [ in flight ] ... [ in flight ]
///       next frame's     oldest -------------------> newest
///
/// Frames finish in order, so the next frame's surface is never one that is in flight or shown. OpenGL runs behind the
/// host, though, and may still be drawing from it. A fence after each draw tells when that is over. Each way to present
/// has a ring of its own, which is kept, so that switching between sides A and B creates no surfaces.
class SwapChain {
public:
    SwapChain(const Presentation& presentation, size_t frames_in_flight);

    /// Returns the target for a new frame of `size`, or nothing while OpenGL is still drawing from the next surface.
    /// Surfaces have `full_size` and a smaller frame uses a corner of one, so dynamic resolution allocates nothing.
    std::optional<FrameTarget> begin_frame(Present way, ivec2 size, ivec2 full_size);

    /// Makes the oldest frame in flight, which must have finished, the one that is shown.
    void complete_frame();

    /// Keeps showing a copy of the present picture, whatever frames follow, until `release_picture`.
    void hold_picture();
    void release_picture() { held_.reset(); }

    /// Returns the size of the frame that is shown, or 0x0 before the first.
    ivec2 picture_size() const { return held_ ? held_size_ : shown_ ? shown_->picture_size : ivec2(0); }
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
    std::optional<Texture> held_;
    ivec2 held_size_{0};
};

}  // namespace rayscope::viewer
