#include "render/interface.hpp"

#include "core/error.hpp"

namespace rayscope {

std::set<Layer> View::layers() const {
    std::set<Layer> all = extra_layers;
    all.insert(trace.layer);
    return all;
}

uint32_t View::layer_mask() const {
    uint32_t mask = 1u << static_cast<uint32_t>(trace.layer);
    for (const Layer layer : extra_layers) mask |= 1u << static_cast<uint32_t>(layer);
    return mask;
}

bool View::has_same_kernels(const View& other) const {
    return is_draft == other.is_draft && trace == other.trace && extra_layers == other.extra_layers &&
           has_worlds == other.has_worlds && denoises == other.denoises &&
           (!denoises || (denoiser == other.denoiser && is_denoised_by_renderer() == other.is_denoised_by_renderer()));
}

void check_view(const View& view) {
    const ivec2 size = view.size;
    if (size.x < 1 || size.y < 1 || size.x > max_image_side || size.y > max_image_side) {
        throw UsageError("the size is {}x{}, and each side must be from 1 to {}", size.x, size.y, max_image_side);
    }
    if (view.denoises && view.trace.layer != Layer::picture) {
        throw UsageError("only the picture can be denoised, not another layer");
    }
    if (view.is_denoised_by_renderer() && view.region) {
        throw UsageError("a region can be denoised only in a still picture, by the network and without --upscale");
    }
    if (view.upscales && (!view.uses(Denoiser::network) || !view.extra_layers.empty())) {
        throw UsageError("only the network can upscale, and only the picture, without other layers");
    }
    if (view.noise_level > 0 && view.trace.layer != Layer::picture) {
        throw UsageError("a noise level applies to the picture, not to another layer");
    }
    const auto [origin, extent] = view.rendered_region();
    for (int axis = 0; axis < 2; ++axis) {
        if (origin[axis] < 0 || extent[axis] < 1 || extent[axis] > size[axis] - origin[axis]) {
            throw UsageError("the region {},{},{},{} does not lie within the {}x{} image", origin.x, origin.y, extent.x,
                             extent.y, size.x, size.y);
        }
    }
}

Worlds Worlds::part(size_t first, size_t length) const {
    const auto part_of = [&](auto list) {
        return list.subspan(list.size() / count * first, list.size() / count * length);
    };
    return {length, part_of(poses), part_of(base_colors), part_of(lights), part_of(environments)};
}

LayerImage LayerImage::cropped(const Region& part) const {
    const auto crop = [&]<class Pixel>(const std::vector<Pixel>& pixels) {
        std::vector<Pixel> kept;
        for (int y = part.origin.y; !pixels.empty() && y < part.origin.y + part.size.y; ++y) {
            const auto row = pixels.begin() + ptrdiff_t{y} * mean.width + part.origin.x;
            kept.insert(kept.end(), row, row + part.size.x);
        }
        return kept;
    };
    LayerImage result{{}, crop(dropped), crop(reflectances), light, crop(noise), crop(features)};
    result.mean.width = part.size.x;
    result.mean.height = part.size.y;
    result.mean.pixels = crop(mean.pixels);
    return result;
}

}  // namespace rayscope
