#include "job/denoising.hpp"

namespace rayscope {

bool has_features(const RenderRecord& record) {
    return record.layers.contains(Layer::picture) && !record.layers.at(Layer::picture).image.features.empty();
}

void denoise(RenderRecord& record, PostProcessor& post_processor) {
    FilmSnapshot& picture = record.layers.at(Layer::picture);
    picture.image.mean = post_processor.denoise(picture.image, picture.samples.size());
    picture.image.features = {};
    record.recipe["denoise"] = "on";
}

void remove_margin(RenderRecord& record) {
    const auto crop = record.recipe.extract(crop_key);
    if (!crop) return;
    for (auto& [layer, snapshot] : record.layers) snapshot.image.features = {};
    record.crop(parse_region(crop.mapped()));
}

}  // namespace rayscope
