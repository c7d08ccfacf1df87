#pragma once

#include <map>
#include <string>

#include "app/scene_options.hpp"

namespace rayscope {

/// All that a sample's value depends on, by the names of the options. Samples of one recipe belong to one picture.
using Recipe = std::map<std::string, std::string>;

/// What all frames share. Files count by their contents, so they may lie elsewhere on another machine.
Recipe recipe_of_source(const Scene& scene, const SceneOptions& options,
                        const std::optional<std::filesystem::path>& kernel_folder);

Recipe recipe_of_shot(const View& view, std::span<const Layer> layers, std::optional<float> seconds);

/// Such as "seed 2, not 1". Empty if there is none.
std::string difference(const Recipe& found, const Recipe& expected);

}  // namespace rayscope
