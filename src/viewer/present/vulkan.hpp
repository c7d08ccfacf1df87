#pragma once

#include <glad/vulkan.h>

#include <memory>

#include "compute/device.hpp"
#include "core/math.hpp"

namespace rayscope::viewer {

/// An RGBA8 image in device-local memory.
struct ExportedImage {
    std::shared_ptr<VkDevice_T> device;
    std::shared_ptr<VkDeviceMemory_T> memory;
    std::shared_ptr<VkImage_T> image;
    uint64_t bytes = 0;
    bool is_linear = false;     ///< otherwise its tiling is optimal
    bool is_dedicated = false;  ///< whether the memory was allocated for this one image

    /// Returns a new opaque file descriptor for the memory. The API that imports it takes ownership of it.
    int open_descriptor() const;
};

/// Opens the same GPU as an OpenCL device in Vulkan, only to allocate images that other APIs can import.
class Vulkan {
public:
    /// Loads Vulkan. Throws an Error that says what OpenCL or Vulkan lacks.
    explicit Vulkan(const Device& device);

    ExportedImage create_image(ivec2 size) const;

    Uuid driver_uuid() const;

private:
    uint32_t device_local_type(uint32_t allowed_types) const;

    bool makes_linear_images_;
    VkPhysicalDevice physical_device_ = nullptr;
    std::shared_ptr<VkDevice_T> device_;
};

}  // namespace rayscope::viewer
