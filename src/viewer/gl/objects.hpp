#pragma once

#include <glad/gl.h>

#include "image/image.hpp"

namespace rayscope::viewer {

/// A 2D texture without storage, filtered linearly, and bound once it is made.
class Texture {
public:
    Texture();
    ~Texture();
    Texture(const Texture&) = delete;
    Texture& operator=(const Texture&) = delete;

    GLuint name() const { return name_; }
    void bind() const;

    /// As RGBA8.
    void allocate(ivec2 size);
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

    /// Moves it behind all commands so far.
    void place();

    /// Never blocks. True if it was never placed.
    bool has_passed() const;

private:
    GLsync sync_ = nullptr;
};

}  // namespace rayscope::viewer
