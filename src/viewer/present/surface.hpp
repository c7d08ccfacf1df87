#pragma once

#include <functional>
#include <memory>

#include "compute/context.hpp"
#include "render/frame.hpp"
#include "viewer/gl/objects.hpp"

namespace rayscope::viewer {

/// A texture that OpenCL fills and OpenGL draws, never both at once.
class Surface {
public:
    explicit Surface(ivec2 size) : size_(size) {}
    virtual ~Surface() = default;

    /// Where OpenCL is to write. OpenGL's last draw from the texture must be over.
    virtual FrameTarget give_to_opencl() = 0;

    /// Makes the texture hold the frame, which must have completed. It has `size`, and lies at the top left.
    virtual void give_to_opengl([[maybe_unused]] ivec2 size) {}

    ivec2 size() const { return size_; }
    const Texture& texture() const { return texture_; }

protected:
    Texture texture_;  ///< outlives the OpenCL image that a derived class makes of it, as sharing requires

private:
    ivec2 size_;
};

/// Makes the surfaces of one `present` way.
using Presenter = std::function<std::unique_ptr<Surface>(ivec2 size)>;

class Vulkan;

/// These and their presenters throw an Error that says why the way does not work.
Presenter external_memory_presenter(const Context& context, const std::shared_ptr<const Vulkan>& vulkan);
Presenter gl_sharing_presenter(const Context& context);
Presenter copy_presenter(const Context& context);

}  // namespace rayscope::viewer
