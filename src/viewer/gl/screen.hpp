#pragma once

#include <array>
#include <optional>

#include "viewer/gl/objects.hpp"

namespace rayscope::viewer {

/// Draws to the window's back buffer, and times that on the GPU.
class Screen {
public:
    Screen();
    ~Screen();
    Screen(const Screen&) = delete;
    Screen& operator=(const Screen&) = delete;

    /// Clears `size` pixels. All that is drawn until end_drawing is timed.
    void begin_drawing(ivec2 size);

    /// Fills the window with the `size` pixels at the texture's top left.
    void draw_picture(const Texture& picture, ivec2 size);
    void end_drawing();

    /// Of a drawing a few frames back, so that asking never waits.
    std::optional<double> draw_ms() const { return draw_ms_; }

    /// What has been drawn, opaque.
    ByteImage read() const;

private:
    GLuint program_ = 0;
    GLuint vertex_array_ = 0;
    std::array<GLuint, 4> timers_{};
    size_t drawings_ = 0;
    std::optional<double> draw_ms_;
    ivec2 size_{0};
};

}  // namespace rayscope::viewer
