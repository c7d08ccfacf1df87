#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "scene/scene.hpp"

namespace rayscope::import {

/// Collects the images that materials ask for, so that each is decoded only once and all are decoded in parallel.
class ImageTable {
public:
    using Decoder = std::function<TextureImage()>;

    /// It may return its argument, and then both share one image of the scene.
    using Conversion = std::function<TextureImage(const TextureImage&)>;

    /// Returns the number to store in Texture::image. Calls with equal keys get the same image.
    uint32_t add(const std::string& key, Decoder decoder);
    uint32_t add_file(const std::filesystem::path& path);

    /// Adds an image that is computed from another. `recipe` names the conversion, so that equal conversions are done
    /// once.
    uint32_t add_converted(uint32_t original, std::string_view recipe, Conversion conversion);

    /// Appends the images that the scene's materials use, and renumbers their textures. A texture whose image cannot
    /// be decoded is left out, with a warning.
    void decode_into(Scene& scene) const;

private:
    /// An image is either decoded, or converted from an earlier entry.
    struct Entry {
        Decoder decoder;
        Conversion conversion;
        std::vector<uint32_t> converted;  ///< the entries that are made from this one
        uint32_t depth = 0;               ///< the number of conversions that lead to it
    };
    struct Outcome;

    void make_image(uint32_t index, const Decoder& decoder, std::vector<Outcome>& outcomes) const;

    std::vector<Entry> entries_;
    std::map<std::string, uint32_t> indices_;
    std::set<std::filesystem::path> files_;
};

}  // namespace rayscope::import
