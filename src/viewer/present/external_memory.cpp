#include "compute/interop.hpp"
#include "core/error.hpp"
#include "viewer/present/surface.hpp"
#include "viewer/present/vulkan.hpp"

namespace rayscope::viewer {
namespace {

bool opengl_draws_on(const Device& device) {
    GLint count = 0;
    glGetIntegerv(GL_NUM_DEVICE_UUIDS_EXT, &count);
    for (GLint i = 0; i < count; ++i) {
        Uuid uuid{};
        glGetUnsignedBytei_vEXT(GL_DEVICE_UUID_EXT, i, uuid.data());
        if (uuid == device.uuid) return true;
    }
    return false;
}

/// Vulkan only allocates: OpenGL and OpenCL each import the memory, and the host orders their turns.
class ExternalSurface : public Surface {
public:
    ExternalSurface(const Context& context, const Vulkan& vulkan, ivec2 size)
        : Surface(size),
          exported_(vulkan.create_image(size)),
          image_(import_external_image(context, exported_.open_descriptor(), size.x, size.y)) {
        const int descriptor = exported_.open_descriptor();
        glCreateMemoryObjectsEXT(1, &memory_object_);
        glImportMemoryFdEXT(memory_object_, exported_.bytes, GL_HANDLE_TYPE_OPAQUE_FD_EXT, descriptor);
        glTexStorageMem2DEXT(GL_TEXTURE_2D, 1, GL_RGBA8, size.x, size.y, memory_object_, 0);
        // Whatever OpenGL does to new storage must not land on OpenCL's first frame.
        glFinish();
    }
    ~ExternalSurface() override { glDeleteMemoryObjectsEXT(1, &memory_object_); }

    FrameTarget give_to_opencl() override { return image_; }

private:
    ExportedImage exported_;
    Memory image_;
    GLuint memory_object_ = 0;
};

}  // namespace

Presenter external_memory_presenter(const Context& context, const std::shared_ptr<const Vulkan>& vulkan) {
    if (!GLAD_GL_EXT_memory_object || !GLAD_GL_EXT_memory_object_fd) {
        throw Error("OpenGL lacks GL_EXT_memory_object_fd");
    }
    if (!opengl_draws_on(context.device())) throw Error("OpenGL draws on another device");
    return [context, vulkan](ivec2 size) { return std::make_unique<ExternalSurface>(context, *vulkan, size); };
}

}  // namespace rayscope::viewer
