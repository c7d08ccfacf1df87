#include "compute/opencl.hpp"

#include "core/error.hpp"
#include "core/system.hpp"

namespace rayscope {
namespace {

std::string_view meaning(cl_int status) {
    switch (status) {
        case CL_DEVICE_NOT_AVAILABLE:
            return "the device is not available";
        case CL_COMPILER_NOT_AVAILABLE:
            return "the driver has no compiler";
        case CL_MEM_OBJECT_ALLOCATION_FAILURE:
            return "the device is out of memory";
        case CL_OUT_OF_RESOURCES:
            return "the device is out of resources, or was lost";
        case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
            return "a command failed on the device, or the device was lost";
        case CL_OUT_OF_HOST_MEMORY:
            return "the host is out of memory";
        case CL_INVALID_BUFFER_SIZE:
            return "the buffer is too large for the device";
        case CL_INVALID_WORK_GROUP_SIZE:
            return "the device or the kernel does not allow that size of work-group";
        case CL_INVALID_WORK_ITEM_SIZE:
            return "a side of the work-group is too long for the device";
        case CL_INVALID_IMAGE_SIZE:
            return "the image is too large for the device";
        case CL_IMAGE_FORMAT_NOT_SUPPORTED:
            return "the device has no images of that format";
        case CL_INVALID_BUILD_OPTIONS:
            return "the compiler does not accept the options";
        case CL_INVALID_ARG_SIZE:
            return "the argument has the wrong size";
        case CL_INVALID_OPERATION:
            return "the driver does not allow it";
        case CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR:
            return "the OpenGL context cannot be shared with this device";
        default:
            return "the driver refused";
    }
}

}  // namespace

void check(cl_int status, std::string_view action) {
    if (status == CL_SUCCESS) return;
    const bool lacks_memory = status == CL_OUT_OF_HOST_MEMORY || status == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    throw Error("cannot {}: {} (OpenCL error {}){}", action, meaning(status), status,
                lacks_memory ? system::memory_limit_note() : "");
}

}  // namespace rayscope
