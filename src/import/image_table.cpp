#include "import/image_table.hpp"

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "image/io.hpp"
#include "import/limits.hpp"
#include "import/reader.hpp"

namespace rayscope::import {

struct ImageTable::Outcome {
    bool is_used = false;    ///< by a material
    bool is_needed = false;  ///< by a material, or by a needed conversion
    std::optional<TextureImage> image;
    std::string failure;
    uint32_t index = 0;  ///< in the scene's images
};

uint32_t ImageTable::add(const std::string& key, Decoder decoder) {
    const auto [entry, is_new] = indices_.try_emplace(key, entries_.size());
    if (is_new) entries_.push_back({.decoder = std::move(decoder)});
    return entry->second;
}

uint32_t ImageTable::add_file(const std::filesystem::path& path) {
    files_.insert(path);
    return add("file " + path.lexically_normal().string(), [path] { return read_texture_image(path); });
}

uint32_t ImageTable::add_converted(uint32_t original, std::string_view recipe, Conversion conversion) {
    const auto [entry, is_new] = indices_.try_emplace(fmt::format("{} of {}", recipe, original), entries_.size());
    if (is_new) {
        const uint32_t depth = entries_[original].depth + 1;
        check_limit(depth, max_texture_chain, "textures that are each computed from the last");
        entries_.push_back({.conversion = std::move(conversion), .depth = depth});
        entries_[original].converted.push_back(entry->second);
    }
    return entry->second;
}

/// Makes one image and those that are converted from it. It is dropped afterwards, unless a material uses it.
void ImageTable::make_image(uint32_t index, const Decoder& decoder, std::vector<Outcome>& outcomes) const {
    Outcome& outcome = outcomes[index];
    if (!outcome.is_needed) return;
    try {
        const TextureImage image = decoder();
        if (outcome.is_used) outcome.image = image;
        for (const uint32_t other : entries_[index].converted) {
            const auto convert = [&] { return entries_[other].conversion(image); };
            make_image(other, convert, outcomes);
        }
    } catch (const Error& error) {
        outcome.failure = error.what();
    }
}

void ImageTable::decode_into(Scene& scene) const {
    scene.files.insert(scene.files.end(), files_.begin(), files_.end());
    std::vector<Outcome> outcomes(entries_.size());
    for (const Material& material : scene.materials) {
        for (const auto& texture : material.textures) {
            if (texture) outcomes[texture->image].is_used = true;
        }
    }
    for (size_t i = entries_.size(); i-- > 0;) {
        const auto is_needed = [&](uint32_t other) { return outcomes[other].is_needed; };
        outcomes[i].is_needed = outcomes[i].is_used || std::ranges::any_of(entries_[i].converted, is_needed);
    }

    parallel_for(entries_.size(), [&](size_t i) {
        if (entries_[i].decoder) make_image(i, entries_[i].decoder, outcomes);
    });

    std::map<const AnyImage*, uint32_t> added;
    for (Outcome& outcome : outcomes) {
        if (!outcome.failure.empty()) warn(scene, "a texture is left out: {}", outcome.failure);
        if (!outcome.image) continue;
        const auto [entry, is_new] = added.try_emplace(&outcome.image->pixels(), scene.images.size());
        if (is_new) scene.images.push_back(*outcome.image);
        outcome.index = entry->second;
    }
    for (Material& material : scene.materials) {
        for (auto& texture : material.textures) {
            if (!texture) continue;
            if (const Outcome& outcome = outcomes[texture->image]; outcome.image) {
                texture->image = outcome.index;
                continue;
            }
            // Most emission maps are nearly all black. If one is lost, the whole surface would glow, so its emission is
            // removed too.
            if (&texture == &material.texture(TextureSlot::emission)) material.emission = vec3(0);
            texture.reset();
        }
    }
}

}  // namespace rayscope::import
