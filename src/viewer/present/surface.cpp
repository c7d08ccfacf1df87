#include "viewer/present/surface.hpp"

#include "compute/context.hpp"
#include "core/error.hpp"
#include "core/system.hpp"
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

/// Vulkan only allocates the memory, and never runs a command.
class ExternalSurface : public Surface {
public:
    ExternalSurface(const Context& context, const Vulkan& vulkan, ivec2 size)
        : Surface(size),
          exported_(vulkan.create_image(size)),
          image_(import_external_image(context, exported_.open_descriptor(), size.x, size.y)) {
        const int descriptor = exported_.open_descriptor();
        glCreateMemoryObjectsEXT(1, &memory_object_);
        const GLint is_dedicated = exported_.is_dedicated;
        glMemoryObjectParameterivEXT(memory_object_, GL_DEDICATED_MEMORY_OBJECT_EXT, &is_dedicated);
        glGetError();
        glImportMemoryFdEXT(memory_object_, exported_.bytes, GL_HANDLE_TYPE_OPAQUE_FD_EXT, descriptor);
        if (const GLenum error = glGetError(); error != GL_NO_ERROR) {
            system::close_descriptor(descriptor);
            glDeleteMemoryObjectsEXT(1, &memory_object_);
            throw Error("cannot import the Vulkan image (OpenGL error {:#x})", error);
        }
        if (exported_.is_linear) glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_TILING_EXT, GL_LINEAR_TILING_EXT);
        glTexStorageMem2DEXT(GL_TEXTURE_2D, 1, GL_RGBA8, size.x, size.y, memory_object_, 0);
        // OpenGL may initialise new storage later, and that must not overwrite OpenCL's first frame.
        glFinish();
    }
    ~ExternalSurface() override { glDeleteMemoryObjectsEXT(1, &memory_object_); }

    FrameTarget give_to_opencl() override { return image_; }

private:
    ExportedImage exported_;
    Memory image_;
    GLuint memory_object_ = 0;
};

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

void present_frame(ToneMapper& frame, const FrameTarget& target) {
    if (const auto* image = std::get_if<Memory>(&target)) {
        frame.queue().acquire(*image);
        frame.write_to_image(*image);
        frame.queue().release(*image);
    } else {
        const size_t bytes = sizeof(glm::u8vec4) * frame.size().x * frame.size().y;
        frame.queue().read("read back", frame.write_to_buffer(), std::get<std::span<std::byte>>(target).first(bytes));
    }
}

SurfaceFactory external_memory_surfaces(const Context& context, const std::shared_ptr<const Vulkan>& vulkan) {
    if (!GLAD_GL_EXT_memory_object || !GLAD_GL_EXT_memory_object_fd) {
        throw Error("OpenGL lacks GL_EXT_memory_object_fd");
    }
    if (!opengl_draws_on(context.device())) throw Error("OpenGL draws on another device");
    Uuid driver{};
    glGetUnsignedBytevEXT(GL_DRIVER_UUID_EXT, driver.data());
    if (driver != vulkan->driver_uuid()) throw Error("OpenGL and Vulkan have different drivers");
    return [context, vulkan](ivec2 size) { return std::make_unique<ExternalSurface>(context, *vulkan, size); };
}

SurfaceFactory gl_sharing_surfaces(const Context& context) {
    return [context](ivec2 size) { return std::make_unique<SharedSurface>(context, size); };
}

SurfaceFactory copy_surfaces(const Context& context) {
    return [context](ivec2 size) { return std::make_unique<CopySurface>(context, size); };
}

}  // namespace rayscope::viewer
