// cl_khr_gl_sharing for a driver that lacks it. A shared image is an ordinary one, whose pixels reach the texture only
// when the program has released it and seen that complete. From the acquire until then, the texture holds rubbish.
// Any other broken rule ends the program.

#include <GL/gl.h>
#include <GL/glx.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <vector>

#include "layer.hpp"

namespace layer {
namespace {

using Table = cl_icd_dispatch;
using Sides = std::pair<GLint, GLint>;

Table driver;

void require(bool holds, const char* rule) {
    if (holds) return;
    std::fprintf(stderr, "layer: broken rule: %s\n", rule);
    std::abort();
}

/// Binds a texture, and puts the program's own back afterwards.
class Binding {
public:
    explicit Binding(GLuint texture) {
        require(glXGetCurrentContext() && glIsTexture(texture), "a texture outlives its image");
        glGetIntegerv(GL_TEXTURE_BINDING_2D, &before_);
        glBindTexture(GL_TEXTURE_2D, texture);
    }
    ~Binding() { glBindTexture(GL_TEXTURE_2D, before_); }

private:
    GLint before_ = 0;
};

Sides sides_of(GLuint texture) {
    const Binding binding(texture);
    Sides sides;
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &sides.first);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &sides.second);
    return sides;
}

struct SharedImage {
    GLuint texture;
    Sides sides;
    std::vector<uint32_t> pixels;
    bool is_acquired = false;
    cl_event release = nullptr;  ///< until the program has seen it complete

    void check_texture() const { require(sides_of(texture) == sides, "a shared texture keeps its size"); }

    void fill_texture() const {
        check_texture();
        const Binding binding(texture);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, sides.first, sides.second, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    }
};

std::mutex mutex;
std::map<cl_mem, SharedImage> images;

cl_mem create_image(cl_context context, cl_mem_flags flags, cl_GLenum, cl_GLint, cl_GLuint texture, cl_int* status) {
    const Sides sides = sides_of(texture);
    const size_t width = sides.first, height = sides.second;
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, width, height};
    cl_mem image = driver.clCreateImage(context, flags, &format, &shape, nullptr, status);
    const std::scoped_lock lock(mutex);
    images[image] = {texture, sides, std::vector<uint32_t>(width * height)};
    return image;
}

cl_int acquire(cl_command_queue queue, cl_uint count, const cl_mem* objects, cl_uint waits, const cl_event* events,
               cl_event* event) {
    const std::scoped_lock lock(mutex);
    require(count == 1, "the layer takes one image at a time");
    SharedImage& image = images.at(*objects);
    require(!image.is_acquired && !image.release, "an image is acquired only from OpenGL");
    image.is_acquired = true;
    constexpr uint32_t rubbish = 0xFF2080F0;
    image.pixels.assign(image.pixels.size(), rubbish);
    image.fill_texture();
    return driver.clEnqueueMarkerWithWaitList(queue, waits, events, event);
}

cl_int release(cl_command_queue queue, cl_uint count, const cl_mem* objects, cl_uint waits, const cl_event* events,
               cl_event* event) {
    const std::scoped_lock lock(mutex);
    SharedImage& image = images.at(*objects);
    require(count == 1 && image.is_acquired, "an image is released only after it was acquired");
    image.is_acquired = false;
    const size_t origin[3] = {};
    const size_t extent[] = {static_cast<size_t>(image.sides.first), static_cast<size_t>(image.sides.second), 1};
    const cl_int status = driver.clEnqueueReadImage(queue, *objects, CL_FALSE, origin, extent, 0, 0,
                                                    image.pixels.data(), waits, events, &image.release);
    if (event) driver.clRetainEvent(*event = image.release);
    return status;
}

void deliver_completed_images() {
    if (!glXGetCurrentContext()) return;
    const std::scoped_lock lock(mutex);
    for (auto& [handle, image] : images) {
        if (!image.release) continue;
        cl_int state = CL_QUEUED;
        driver.clGetEventInfo(image.release, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
        if (state != CL_COMPLETE) continue;
        driver.clReleaseEvent(image.release);
        image.release = nullptr;
        image.fill_texture();
    }
}

void check_use(cl_mem memory) {
    const std::scoped_lock lock(mutex);
    const auto found = images.find(memory);
    require(found == images.end() || found->second.is_acquired, "a command uses only an image that is acquired");
}

void check_use(const auto& /*no_memory*/) {}

/// The program never retains an image, so its first release is the last.
cl_int destroy(cl_mem memory) {
    const std::scoped_lock lock(mutex);
    if (const auto found = images.extract(memory)) {
        const SharedImage& image = found.mapped();
        require(!image.is_acquired, "an image goes back to OpenGL before it is destroyed");
        image.check_texture();
        if (image.release) driver.clWaitForEvents(1, &image.release);
    }
    return driver.clReleaseMemObject(memory);
}

void watch_uses() {
    const auto check_arguments = [](auto next, auto... arguments) {
        (check_use(arguments), ...);
        return next(arguments...);
    };
    wrap<&Table::clEnqueueWriteImage>(check_arguments);
    wrap<&Table::clEnqueueCopyBufferToImage>(check_arguments);

    static std::map<cl_kernel, std::map<cl_uint, cl_mem>> bound;
    static std::mutex bound_mutex;
    wrap<&Table::clSetKernelArg>([](auto next, cl_kernel kernel, cl_uint index, size_t size, const void* value) {
        const std::scoped_lock lock(bound_mutex);
        if (value && size == sizeof(void*)) std::memcpy(&bound[kernel][index], value, size);
        return next(kernel, index, size, value);
    });
    wrap<&Table::clReleaseKernel>([](auto next, cl_kernel kernel) {
        const std::scoped_lock lock(bound_mutex);
        bound.erase(kernel);
        return next(kernel);
    });
    wrap<&Table::clEnqueueNDRangeKernel>([](auto next, auto queue, cl_kernel kernel, auto... rest) {
        const std::scoped_lock lock(bound_mutex);
        for (const auto& [index, memory] : bound[kernel]) check_use(memory);
        return next(queue, kernel, rest...);
    });
}

void offer_extension(bool is_same_gpu) {
    wrap<&Table::clGetDeviceInfo>([](auto next, auto device, auto name, auto... result) {
        if (name != CL_DEVICE_EXTENSIONS) return next(device, name, result...);
        char extensions[1 << 14] = "";
        next(device, name, sizeof extensions, extensions, nullptr);
        return answer(std::string("cl_khr_gl_sharing ") + extensions, result...);
    });
    wrap<&Table::clCreateContext>([=](auto next, const cl_context_properties* properties, auto count, auto devices,
                                      auto notify, void* data, cl_int* status) -> cl_context {
        std::vector<cl_context_properties> others;
        for (; properties && properties[0] != 0; properties += 2) {
            if (properties[0] != CL_GL_CONTEXT_KHR && properties[0] != CL_GLX_DISPLAY_KHR) {
                others.insert(others.end(), properties, properties + 2);
            } else if (!is_same_gpu) {
                *status = CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
                return nullptr;
            }
        }
        others.push_back(0);
        return next(others.data(), count, devices, notify, data, status);
    });
}

}  // namespace

void share_with_gl(const char* gpu) {
    driver = hooked;
    offer_extension(gpu == std::string("same"));
    hooked.clCreateFromGLTexture = create_image;
    hooked.clEnqueueAcquireGLObjects = acquire;
    hooked.clEnqueueReleaseGLObjects = release;
    hooked.clReleaseMemObject = destroy;
    watch_uses();
    const auto then_deliver = [](auto next, auto... arguments) {
        const cl_int status = next(arguments...);
        deliver_completed_images();
        return status;
    };
    wrap<&Table::clFinish>(then_deliver);
    wrap<&Table::clWaitForEvents>(then_deliver);
    wrap<&Table::clGetEventInfo>(then_deliver);
}

}  // namespace layer
