#pragma once

#include <cstddef>

#include "compute/context.hpp"

/// RGBA8 images that another API also uses. Queue::acquire and Queue::release go around each use.
namespace rayscope {

/// The context must have been created to share with the current OpenGL context.
Memory import_gl_texture(const Context& context, unsigned texture);

/// Imports a Vulkan image of optimal tiling, and takes over its file descriptor.
Memory import_external_image(const Context& context, int file_descriptor, int width, int height);

}  // namespace rayscope
