#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "scene/scene.hpp"

/// Whatever loads is valid: indices are in range, numbers are finite, and parts whose material needs tangents have
/// them. Whatever does not throws an Error that names the file and the cause.
namespace rayscope {

struct LoadOptions {
    std::optional<std::string> gltf_scene;  ///< index or name; by default the file's own choice
    std::optional<std::string> animation;   ///< index or name; by default all, or the first if they overlap

    auto operator<=>(const LoadOptions&) const = default;
};

/// A TOML scene or a model file. A model file gets automatic exposure, and the sky unless it has both a camera and
/// lights of its own (materials that emit more than 1 count).
Scene load_scene(const std::filesystem::path& path, const LoadOptions& options = {});

/// Of the files that load_scene reads, with their dots.
std::vector<std::string> scene_extensions();

/// scenes/default.toml, which is embedded in the program.
Scene load_default_scene();

/// "sky", "R,G,B" or an image file. What is mended in the image is added to `warnings`.
Environment load_environment(std::string_view description, std::vector<std::string>& warnings);

}  // namespace rayscope
