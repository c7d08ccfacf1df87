#include "render/post_processor.hpp"

#include "render/passes/passes.hpp"

namespace rayscope {
namespace {

/// No pixel that is further away than this has any effect on a denoised pixel.
constexpr int network_reach = 256;

int tile_side_for(const Device& device) {
    // The other buffers together are about as large as the activations, and the scene may need half of the memory.
    const uint64_t bytes = std::min({device.max_allocation, device.global_memory / 4, uint64_t{5} << 28});
    const auto side = static_cast<int>(std::sqrt(bytes / network_activation_bytes));
    // The shifted runs need one more block.
    return side - side % NETWORK_BLOCK - NETWORK_BLOCK;
}

}  // namespace

Region with_denoiser_margin(const Region& region, ivec2 image_size) {
    const ivec2 first = glm::max(region.origin - network_reach, 0) / NETWORK_BLOCK * NETWORK_BLOCK;
    return {first, glm::min(padded_size(region.origin + region.size + network_reach), image_size) - first};
}

PostProcessor::PostProcessor(const Context& context)
    : PostProcessor(std::make_shared<KernelLibrary>(context, read_kernel_sources(), Defines())) {}

PostProcessor::PostProcessor(std::shared_ptr<KernelLibrary> kernels)
    : kernels_(std::move(kernels)), frame_(std::make_unique<FrameState>(kernels_->context(), 0)) {
    frame_->kernels = kernels_.get();
    frame_->strategy = strategy_for(kernels_->context().device());
}

PostProcessor::~PostProcessor() = default;

FloatImage PostProcessor::denoise(const LayerImage& film, uint32_t samples, std::optional<int> tile_side) {
    const ivec2 size(film.mean.width, film.mean.height);
    const int side = tile_side.value_or(tile_side_for(kernels_->context().device()));
    const bool fits = Region{.size = padded_size(size)}.pixel_count() <= Region{.size = ivec2(side)}.pixel_count();
    const ivec2 step = fits ? size : ivec2(std::max(side - 2 * network_reach, NETWORK_BLOCK));
    const Passes network{denoise_film()};
    kernels_->build(kernels_of(network), KernelVariant(frame_->strategy));

    FloatImage result(size.x, size.y);
    for (int y = 0; y < size.y; y += step.y) {
        for (int x = 0; x < size.x; x += step.x) {
            const Region tile{{x, y}, glm::min(step, size - ivec2(x, y))}, seen = with_denoiser_margin(tile, size);
            frame_->view = {.size = seen.size};
            frame_->film = {};
            enqueue_passes(*frame_, {start_network_film()});
            load_film(*frame_, film.cropped(seen));
            frame_->film.loaded_samples = samples;
            enqueue_passes(*frame_, network);
            std::vector<vec4> pixels(tile.pixel_count());
            frame_->queue.read("read back", frame_->buffer(buffers::denoised), rectangle_in(seen, tile, sizeof(vec4)),
                               pixels.data());
            frame_->queue.finish();
            for (int row = 0; row < tile.size.y; ++row) {
                std::copy_n(&pixels[size_t{1} * row * tile.size.x], tile.size.x, &result.at(x, y + row));
            }
        }
    }
    return result;
}

ByteImage PostProcessor::tone_map(const LayerImage& image, Layer layer, const DisplaySettings& display) {
    frame_->view = {.size = {image.mean.width, image.mean.height}, .trace = {.layer = layer}};
    load_film(*frame_, image);
    return read_shown_film(*frame_, display);
}

}  // namespace rayscope
