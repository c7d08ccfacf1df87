#pragma once

#include <glad/gl.h>

#include <array>
#include <optional>

#include "render/interface.hpp"

/// The few OpenGL objects that the viewer needs. Only the thread that made the window may use them.
namespace rayscope::viewer {

/// A 2D texture with linear filtering. A new one is bound, and has no storage yet.
class Texture {
public:
    Texture();
    ~Texture();
    Texture(const Texture&) = delete;
    Texture& operator=(const Texture&) = delete;

    GLuint name() const { return name_; }
    void bind() const;

    /// Gives it RGBA8 storage.
    void allocate(ivec2 size, const void* pixels = nullptr);
    ByteImage read() const;

private:
    GLuint name_ = 0;
};

/// A point in OpenGL's stream of commands.
class Fence {
public:
    Fence() = default;
    ~Fence();
    Fence(const Fence&) = delete;
    Fence& operator=(const Fence&) = delete;

    /// Moves the fence to the end of the commands that have been issued so far.
    void insert();

    /// Whether the GPU has finished the commands before the fence, or it was never inserted. This never blocks.
    bool has_passed() const;

private:
    GLsync sync_ = nullptr;
};

/// Draws to the window's back buffer, and times that on the GPU.
class Screen {
public:
    Screen();
    ~Screen();
    Screen(const Screen&) = delete;
    Screen& operator=(const Screen&) = delete;

    /// Clears a window of `size` pixels, of which the picture is to get `area`. Everything that is drawn until
    /// `end_drawing` is timed.
    void begin_drawing(ivec2 size, const Region& area);

    /// Fills that area with the `size` pixels at the texture's top left.
    void draw_picture(const Texture& picture, ivec2 size);
    void end_drawing();

    /// Returns the GPU's time for drawing a window a few frames ago. Asking for the latest would have to wait.
    std::optional<double> draw_ms() const { return draw_ms_; }

    /// Reads back what has been drawn, as an opaque image.
    ByteImage read() const;

private:
    GLuint program_ = 0;
    GLuint vertex_array_ = 0;
    std::array<GLuint, 4> timers_{};
    size_t draw_count_ = 0;
    std::optional<double> draw_ms_;
    ivec2 size_{0};
};

}  // namespace rayscope::viewer
