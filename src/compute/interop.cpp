// Imports the images of OpenGL and Vulkan, and the memory of CUDA.

#include <utility>

#include "compute/context.hpp"
#include "compute/opencl.hpp"
#include "core/error.hpp"
#include "core/system.hpp"

namespace rayscope {
namespace {

/// Calls a function of OpenCL 3.0 that takes a context, properties and flags, and then `arguments`. It is looked up at
/// run time, because an older loader does not have it.
template <class... Arguments>
Memory import_with(const char* name, const Context& context, int file_descriptor, std::string_view action,
                   Arguments... arguments) {
    using Create = cl_mem (*)(cl_context, const cl_ulong*, cl_mem_flags, Arguments..., void*, cl_int*);
    const auto create = reinterpret_cast<Create>(system::find_loaded_function(name));
    // The driver takes over the descriptor only if it succeeds.
    if (!create) {
        system::close_descriptor(file_descriptor);
        throw Error("the OpenCL loader has no {}", name);
    }

    const cl_ulong properties[] = {CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR,
                                   static_cast<cl_ulong>(file_descriptor),
                                   CL_DEVICE_HANDLE_LIST_KHR,
                                   reinterpret_cast<cl_ulong>(context.device().id),
                                   CL_DEVICE_HANDLE_LIST_END_KHR,
                                   0};
    cl_int status = CL_SUCCESS;
    const ApiCall record(name);
    cl_mem memory = create(context.handle()(), properties, CL_MEM_READ_WRITE, arguments..., nullptr, &status);
    if (status != CL_SUCCESS) system::close_descriptor(file_descriptor);
    check(status, action);
    note_created(ObjectType::memory, memory);
    return {.object = std::make_shared<cl::Memory>(memory, false), .sharing = Sharing::external};
}

}  // namespace

Memory import_gl_texture(const Context& context, unsigned texture) {
    constexpr cl_GLenum gl_texture_2d = 0x0DE1;
    cl_int status = CL_SUCCESS;
    auto image = std::make_shared<cl::ImageGL>(context.handle(), CL_MEM_WRITE_ONLY, gl_texture_2d, 0, texture, &status);
    check(status, "share the OpenGL texture");
    return {.object = image, .sharing = Sharing::gl};
}

Memory import_external_image(const Context& context, int file_descriptor, int width, int height) {
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = width;
    shape.image_height = height;
    return import_with("clCreateImageWithProperties", context, file_descriptor, "import the Vulkan image", &format,
                       &std::as_const(shape));
}

Memory import_external_buffer(const Context& context, int file_descriptor, size_t bytes) {
    Memory buffer =
        import_with("clCreateBufferWithProperties", context, file_descriptor, "import CUDA's memory", bytes);
    buffer.bytes = bytes;
    return buffer;
}

}  // namespace rayscope
