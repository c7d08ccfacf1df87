#include "job/denoising.hpp"

namespace rayscope {

bool has_features(const RenderRecord& record) {
    return record.layers.contains(Layer::picture) && !record.layers.at(Layer::picture).image.features.empty();
}

void denoise(RenderRecord& record, ImageDenoiser& denoiser) {
    FilmSnapshot& picture = record.layers.at(Layer::picture);
    picture.image.mean = denoiser.denoise(picture.image, picture.samples.size());
    picture.image.features = {};
    record.recipe["denoise"] = "on";
}

void remove_margin(RenderRecord& record) {
    const auto crop = record.recipe.extract(crop_key);
    if (!crop) return;
    const Region wanted = parse_region(crop.mapped()), whole = parse_region(record.recipe.at("region"));
    for (auto& [layer, snapshot] : record.layers) {
        snapshot.image.features = {};
        snapshot.image = snapshot.image.cropped({wanted.origin - whole.origin, wanted.size});
    }
    record.recipe["region"] = crop.mapped();
}

}  // namespace rayscope
