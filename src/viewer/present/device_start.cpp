#include "viewer/present/device_start.hpp"

#include <CL/cl_gl.h>
#include <GL/glx.h>

#include "core/error.hpp"
#include "viewer/present/vulkan.hpp"

namespace rayscope::viewer {
namespace {

/// Some drivers share without listing the extension, but asking them unbidden is undefined behaviour.
bool should_try_sharing(const Device& device, const ViewerOptions& options) {
    return device.has_extension("cl_khr_gl_sharing") || changed({}, options.choices).present == Present::gl_sharing ||
           changed({}, options.side_b).present == Present::gl_sharing;
}

Context create_shared_context(const Device& device) {
    if (!glXGetCurrentContext()) throw Error("the window does not use GLX");
    const cl_context_properties properties[] = {
        CL_GL_CONTEXT_KHR, reinterpret_cast<cl_context_properties>(glXGetCurrentContext()),  //
        CL_GLX_DISPLAY_KHR, reinterpret_cast<cl_context_properties>(glXGetCurrentDisplay())};
    return Context(device, properties);
}

}  // namespace

DeviceStart::DeviceStart(const ViewerOptions& options)
    : device_(std::async(std::launch::async, [&options] { return select_device(list_devices(), options.device); })) {
    unshared_context_ = std::async(std::launch::async, [&options, device = device_]() -> std::optional<Context> {
        if (should_try_sharing(device.get(), options)) return std::nullopt;
        return Context(device.get());
    });
    vulkan_ =
        std::async(std::launch::async, [device = device_] { return std::make_shared<const Vulkan>(device.get()); });
}

OpenDevice DeviceStart::finish() {
    const auto vulkan = std::move(vulkan_);
    if (const auto context = unshared_context_.get()) {
        return {*context, "the device does not list cl_khr_gl_sharing (--set present=gl-sharing tries it)", vulkan};
    }
    try {
        return {create_shared_context(device_.get()), "", vulkan};
    } catch (const Error& error) {
        return {Context(device_.get()), error.what(), vulkan};
    }
}

}  // namespace rayscope::viewer
