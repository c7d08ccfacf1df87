#pragma once

#include <filesystem>

#include "render/strategy.hpp"

/// The strategies that `tune` found for one device and driver.
namespace rayscope {

/// None without a home folder.
std::optional<std::filesystem::path> profile_file(const Device& device);

/// Empty without a profile, and after a warning about one that cannot be used.
std::vector<Choice> load_profile(const Device& device);

void store_profile(const std::filesystem::path& file, const Device& device, std::span<const Choice> choices);

}  // namespace rayscope
