#include "viewer/present/vulkan.hpp"

#include "core/error.hpp"

namespace rayscope::viewer {
namespace {

constexpr auto handle_type = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;

void check(VkResult result, std::string_view action) {
    if (result != VK_SUCCESS) throw Error("cannot {} (Vulkan error {})", action, static_cast<int>(result));
}

std::shared_ptr<VkInstance_T> create_instance() {
    if (!gladLoaderLoadVulkan(nullptr, nullptr, nullptr)) throw Error("the Vulkan loader is not installed");
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkInstance instance = nullptr;
    check(vkCreateInstance(&info, nullptr, &instance), "start Vulkan 1.1");
    gladLoaderLoadVulkan(instance, nullptr, nullptr);
    return {instance, [](VkInstance handle) { vkDestroyInstance(handle, nullptr); }};
}

VkPhysicalDeviceIDProperties identity_of(VkPhysicalDevice device) {
    VkPhysicalDeviceIDProperties identity{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &identity};
    vkGetPhysicalDeviceProperties2(device, &all);
    return identity;
}

/// A GPU may have several Vulkan drivers, and the one with OpenCL's driver UUID is preferred. It is not required,
/// because a vendor's drivers may share memory although they report different ones.
VkPhysicalDevice find_device(VkInstance instance, const Device& wanted) {
    uint32_t count = 0;
    check(vkEnumeratePhysicalDevices(instance, &count, nullptr), "count Vulkan's devices");
    std::vector<VkPhysicalDevice> devices(count);
    check(vkEnumeratePhysicalDevices(instance, &count, devices.data()), "list Vulkan's devices");
    std::erase_if(
        devices, [&](VkPhysicalDevice device) { return std::to_array(identity_of(device).deviceUUID) != wanted.uuid; });
    if (devices.empty()) throw Error("Vulkan has no driver for the device");
    return std::ranges::max(devices, {}, [&](VkPhysicalDevice device) {
        return std::to_array(identity_of(device).driverUUID) == wanted.driver_uuid;
    });
}

VkDevice create_device(VkPhysicalDevice physical_device) {
    // The queue is never used, but Vulkan does not create a device without one.
    const float priority = 0;
    const VkDeviceQueueCreateInfo queue{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    const char* extension = VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME;
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &extension};
    VkDevice device = nullptr;
    check(vkCreateDevice(physical_device, &info, nullptr, &device), fmt::format("open Vulkan with {}", extension));
    return device;
}

VkImage create_exportable_image(VkDevice device, glm::uvec2 size, bool is_linear) {
    const VkExternalMemoryImageCreateInfo external{.sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO,
                                                   .handleTypes = handle_type};
    const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .pNext = &external,
                                 .imageType = VK_IMAGE_TYPE_2D,
                                 .format = VK_FORMAT_R8G8B8A8_UNORM,
                                 .extent = {size.x, size.y, 1},
                                 .mipLevels = 1,
                                 .arrayLayers = 1,
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .tiling = is_linear ? VK_IMAGE_TILING_LINEAR : VK_IMAGE_TILING_OPTIMAL,
                                 .usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                                          VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkImage image = nullptr;
    check(vkCreateImage(device, &info, nullptr, &image), "create the shared image");
    return image;
}

}  // namespace

int ExportedImage::open_descriptor() const {
    const VkMemoryGetFdInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, .memory = memory.get(), .handleType = handle_type};
    int descriptor = -1;
    check(vkGetMemoryFdKHR(device.get(), &info, &descriptor), "export the shared image");
    return descriptor;
}

Vulkan::Vulkan(const Device& device) : makes_linear_images_(device.assumes_linear_images) {
    constexpr std::string_view extension = "cl_khr_external_memory_opaque_fd";
    if (!device.has_extension(extension)) throw Error("the device lacks {}", extension);
    if (!device.uuid) throw Error("the device lacks cl_khr_device_uuid");
    const auto instance = create_instance();
    physical_device_ = find_device(instance.get(), device);
    device_.reset(create_device(physical_device_), [instance](VkDevice handle) { vkDestroyDevice(handle, nullptr); });
    gladLoaderLoadVulkan(instance.get(), physical_device_, device_.get());
}

Uuid Vulkan::driver_uuid() const {
    return std::to_array(identity_of(physical_device_).driverUUID);
}

uint32_t Vulkan::device_local_type(uint32_t allowed_types) const {
    VkPhysicalDeviceMemoryProperties memory{};
    vkGetPhysicalDeviceMemoryProperties(physical_device_, &memory);
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
        const bool is_local = memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
        if (is_local && (allowed_types >> type & 1)) return type;
    }
    throw Error("Vulkan has no device memory for the shared image");
}

ExportedImage Vulkan::create_image(ivec2 size) const {
    VkDevice device = device_.get();
    ExportedImage exported{.device = device_, .is_linear = makes_linear_images_};
    exported.image.reset(create_exportable_image(device, size, exported.is_linear),
                         [device](VkImage handle) { vkDestroyImage(device, handle, nullptr); });

    const VkImageMemoryRequirementsInfo2 question{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2,
                                                  .image = exported.image.get()};
    VkMemoryDedicatedRequirements dedication{.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
    VkMemoryRequirements2 answer{.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, .pNext = &dedication};
    vkGetImageMemoryRequirements2(device, &question, &answer);
    const VkMemoryRequirements& needs = answer.memoryRequirements;
    exported.bytes = needs.size;
    exported.is_dedicated = dedication.requiresDedicatedAllocation;
    const VkMemoryDedicatedAllocateInfo dedicated{.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                                  .image = exported.image.get()};
    const VkExportMemoryAllocateInfo exportable{.sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                                .pNext = exported.is_dedicated ? &dedicated : nullptr,
                                                .handleTypes = handle_type};
    const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    .pNext = &exportable,
                                    .allocationSize = needs.size,
                                    .memoryTypeIndex = device_local_type(needs.memoryTypeBits)};
    VkDeviceMemory memory = nullptr;
    check(vkAllocateMemory(device, &info, nullptr, &memory), "allocate the shared image");
    exported.memory.reset(memory, [device](VkDeviceMemory handle) { vkFreeMemory(device, handle, nullptr); });
    check(vkBindImageMemory(device, exported.image.get(), memory, 0), "bind the shared image");
    return exported;
}

}  // namespace rayscope::viewer
