#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "scene/camera.hpp"

namespace rayscope {

/// Each view's number must fit in a file's name, like that of a frame.
inline constexpr size_t max_views = 1'000'000;

struct ViewList {
    std::vector<Camera> cameras;
    ivec2 size{0};  ///< of the pictures
    std::vector<std::string> warnings;
};

/// Reads the cameras of a NeRF `transforms.json`, as docs/batches.md describes it. The pictures get the `chosen_size`,
/// or else the file's size, or else the `usual_size`.
ViewList read_views(const std::filesystem::path& path, std::optional<ivec2> chosen_size, ivec2 usual_size,
                    glm::dvec3 world_offset);

}  // namespace rayscope
