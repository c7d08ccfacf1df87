#include "viewer/present/surface.hpp"

namespace rayscope::viewer {
namespace {

class CopySurface : public Surface {
public:
    CopySurface(const Context& context, ivec2 size)
        : Surface(size), pixels_(context.create_pinned("the window's picture", sizeof(glm::u8vec4) * size.x * size.y)) {
        texture_.allocate(size);
    }

    FrameTarget give_to_opencl() override { return pixels_.as<std::byte>(); }

    void give_to_opengl(ivec2 size) override {
        texture_.bind();
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size.x, size.y, GL_RGBA, GL_UNSIGNED_BYTE, pixels_.data.get());
    }

private:
    PinnedMemory pixels_;
};

}  // namespace

Presenter copy_presenter(const Context& context) {
    return [context](ivec2 size) { return std::make_unique<CopySurface>(context, size); };
}

}  // namespace rayscope::viewer
