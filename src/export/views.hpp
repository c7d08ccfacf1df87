#pragma once

#include <filesystem>
#include <span>

#include "scene/camera.hpp"

namespace rayscope {

/// Writes a NeRF `transforms.json`, which read_views reads back. There must be a camera. `pictures` is empty, or has
/// the file of each camera.
void write_views(const std::filesystem::path& path, std::span<const Camera> cameras,
                 std::span<const std::filesystem::path> pictures, ivec2 size, glm::dvec3 world_offset);

}  // namespace rayscope
