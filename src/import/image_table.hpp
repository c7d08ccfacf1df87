#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "scene/scene.hpp"

namespace rayscope::import {

/// Numbers the images that materials ask for, so that each is decoded once and all are decoded together.
class ImageTable {
public:
    using Decoder = std::function<ByteImage()>;
    using Conversion = std::function<void(ByteImage&)>;

    /// The value for Texture::image. Equal keys stand for one image.
    uint32_t add(const std::string& key, Decoder decoder);
    uint32_t add_file(const std::filesystem::path& path);

    /// An image made from another. `recipe` tells different conversions apart.
    uint32_t add_converted(uint32_t original, std::string_view recipe, Conversion conversion);

    /// Appends the images that the scene's materials use, and renumbers their textures. A texture whose image cannot
    /// be decoded is left out, with a warning.
    void decode_into(Scene& scene) const;

private:
    std::vector<Decoder> decoders_;
    std::map<std::string, uint32_t> indices_;
    std::set<std::filesystem::path> files_;
};

}  // namespace rayscope::import
