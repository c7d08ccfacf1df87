#include "job/noise_level.hpp"

#include "render/waves.hpp"

namespace rayscope {
namespace {

float median_of(std::vector<float> values) {
    if (values.empty()) return 0;
    const auto median = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, median);
    return *median;
}

}  // namespace

View with_noise_level(View view, float level) {
    view.noise_level = level;
    view.extra_layers = view.layers();
    view.extra_layers.erase(Layer::picture);
    view.trace.layer = Layer::picture;
    if (view.region) {
        const Region tiles = tiles_over(*view.region);
        const ivec2 origin = tiles.origin * tile_size;
        view.region = {origin, glm::min(tiles.size * tile_size, view.size - origin)};
    }
    return view;
}

RenderRecord trimmed_to(const View& requested, RenderRecord record) {
    std::erase_if(record.layers, [&](const auto& entry) { return !requested.renders(entry.first); });
    record.crop(requested.rendered_region());
    record.recipe["aov"] = recipe_of_view(requested, std::nullopt, {}).at("aov");
    return record;
}

void measure_noise_scale(Renderer& renderer, View& view) {
    constexpr int side = 32, samples = 32;
    constexpr float tiny = 1e-9f;
    const ivec2 size = glm::max(view.size * side / std::max(view.size.x, view.size.y), 1);
    // With such a level, the renderer estimates the noise but stops no tile.
    render_still(renderer, {.camera = view.camera, .size = size, .trace = view.trace, .noise_level = tiny}, samples);
    std::vector<float> brightnesses, outliers;
    for (const gpu::PixelNoise& pixel : renderer.read_layer(Layer::picture).noise) {
        if (!(pixel.mean > 0)) continue;
        brightnesses.push_back(pixel.mean);
        // If a few samples are equally bright and the rest are black, this is their brightness.
        outliers.push_back(pixel.sum_variance / (pixel.count * pixel.mean));
    }
    renderer.restart();
    view.noise_floor = std::max(0.1f * median_of(std::move(brightnesses)), tiny);
    view.noise_outlier = median_of(std::move(outliers));
}

}  // namespace rayscope
