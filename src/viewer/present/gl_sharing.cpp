#include "compute/interop.hpp"
#include "viewer/present/surface.hpp"

namespace rayscope::viewer {
namespace {

class SharedSurface : public Surface {
public:
    SharedSurface(const Context& context, ivec2 size)
        : Surface(size), acquire_waits_for_gl_(context.device().has_extension("cl_khr_gl_event")) {
        texture_.allocate(size);
        glFinish();
        image_ = import_gl_texture(context, texture_.name());
    }

    FrameTarget give_to_opencl() override {
        if (!acquire_waits_for_gl_) glFinish();
        return image_;
    }

private:
    bool acquire_waits_for_gl_;
    Memory image_;
};

}  // namespace

Presenter gl_sharing_presenter(const Context& context) {
    return [context](ivec2 size) { return std::make_unique<SharedSurface>(context, size); };
}

}  // namespace rayscope::viewer
