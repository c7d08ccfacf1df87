#pragma once

#include <filesystem>
#include <functional>

#include "app/pictures/recipe.hpp"
#include "render/tally.hpp"

namespace rayscope {

/// A render, whole or in part, with what it takes to add to it.
struct Picture {
    std::string scene_name;  ///< for people; the recipe knows the scene by its contents
    Recipe recipe;
    DisplaySettings display;
    std::map<Layer, Tally> layers;  ///< none is empty

    ivec2 size() const;

    /// Of the layer that has the fewest.
    uint32_t samples() const;
};

/// A part has further channels, with which it merges to just what one render gives.
enum class Purpose { result, part };

/// As an EXR that records it all, whatever the extension.
void write_record(const std::filesystem::path& file, Picture picture, Purpose purpose);

/// Throws an Error that names the file, unless write_record wrote it.
Picture read_record(const std::filesystem::path& file);

/// Tone-maps one layer, which takes a device.
using Developer = std::function<ByteImage(const Tally& tally, Layer layer, const DisplaySettings& display)>;

/// In the extension's format. All but EXR get the first layer alone.
void write_picture(const std::filesystem::path& file, const Picture& picture, Purpose purpose,
                   const Developer& develop);

}  // namespace rayscope
