// Adaptive sampling, for a view with a noise level. The tiles are checked at fixed sample indices, and those that are
// still too noisy get the samples up to the next check. The choice follows from the pixels' own estimates, so a render
// that is resumed from them goes on as it would have.

#include <bit>

#include "render/passes/passes.hpp"

namespace rayscope {
namespace {

constexpr std::string_view noise_stage = "noise";
constexpr KernelName track_kernel{"adaptive", "track_noise"};
constexpr KernelName skip_kernel{"adaptive", "skip_samples"};
constexpr KernelName measure_kernel{"adaptive", "measure_tiles"};
constexpr PassBuffer pixel_noise{"pixel_noise", "the estimates of the noise", Per::film_pixel, sizeof(gpu::PixelNoise)};
constexpr PassBuffer tile_noise{"tile_noise", "the estimates of the noise", Per::tile, sizeof(gpu::TileNoise)};

/// Unlike FrameState::next_sample, this starts again in each frame of a denoised sequence.
uint32_t next_own_sample(const FrameState& frame) {
    return frame.view.first_sample + frame.film.samples;
}

/// Equal samples show no variance, but the next one could be quite different. After this many, a single sample that
/// differs by the pixel's whole brightness would change it by a few times the noise level.
uint32_t min_samples(float noise_level) {
    return std::bit_floor(static_cast<uint32_t>(std::clamp(0.5f / noise_level, 16.0f, 1024.0f)));
}

/// There is a check at the end of each batch.
uint32_t next_check(float noise_level, uint32_t sample) {
    const uint32_t length = gpu::noise_batch_length(sample);
    return sample < min_samples(noise_level) ? min_samples(noise_level) : (sample / length + 1) * length;
}

Range over_pixels(ivec2 size, size_t planes = 1) {
    const glm::uvec2 items = size;
    return {{items.x, items.y, planes}, {TILE_WIDTH, TILE_HEIGHT, 1}};
}

/// Waits for the queue.
std::vector<gpu::TileNoise> measure_tiles(FrameState& frame, const Region& tiles) {
    const Pass pass{.name = noise_stage, .kernels = {measure_kernel}, .reads = {pixel_noise}, .writes = {tile_noise}};
    PassContext(frame, pass)
        .launch(measure_kernel, over_pixels(tiles.size),
                {{"tiles", pack_rect(tiles)},
                 {"scale", gpu::NoiseScale{frame.view.noise_floor, frame.view.noise_outlier}},
                 {"min_samples", min_samples(frame.view.noise_level)},
                 {"next_sample", next_own_sample(frame)}});
    std::vector<gpu::TileNoise> measured(tiles.pixel_count());
    frame.queue.read(noise_stage, frame.buffer(tile_noise), std::as_writable_bytes(std::span(measured)));
    frame.queue.finish();
    return measured;
}

}  // namespace

Pass track_noise() {
    const auto enqueue = [](PassContext& pass) {
        const FrameState& frame = pass.frame;
        const uint32_t first_sample =
            frame.view.first_sample + (frame.wave.wave.first_sample - frame.film.first_sample);
        Range range = frame.wave.pixels;
        range.items[2] = 1;
        pass.launch(track_kernel, range, {{"first_sample", first_sample}});
    };
    return {.name = noise_stage,
            .kernels = {track_kernel},
            .reads = {buffers::samples},
            .writes = {pixel_noise},
            .enqueue = enqueue};
}

Pass skip_samples() {
    const auto enqueue = [](PassContext& pass) {
        const FrameState& frame = pass.frame;
        if (!frame.active_tiles) return;
        const uint32_t starts_film = frame.film.samples == 0;
        pass.launch(skip_kernel,
                    over_pixels(frame.view.rendered_region().size, std::popcount(frame.view.sampled_layer_mask())),
                    {{"film_bounds", pack_rect(frame.film.bounds)},
                     {"step_samples", frame.step_samples},
                     {"next_sample", next_own_sample(frame) + frame.step_samples},
                     {"starts_film", starts_film}});
    };
    return {.name = noise_stage,
            .kernels = {skip_kernel},
            .reads = {pixel_noise},
            .writes = {buffers::sums, buffers::dropped},
            .enqueue = enqueue};
}

void load_noise(FrameState& frame, std::span<const gpu::PixelNoise> noise) {
    if (noise.size() != frame.view.rendered_region().pixel_count()) {
        return frame.queue.clear(noise_stage, frame.buffer(pixel_noise));
    }
    frame.queue.write(noise_stage, frame.buffer(pixel_noise), std::as_bytes(noise), Queue::Blocks::yes);
}

std::vector<gpu::PixelNoise> read_noise(FrameState& frame) {
    std::vector<gpu::PixelNoise> noise(frame.view.rendered_region().pixel_count());
    frame.queue.read(noise_stage, frame.buffer(pixel_noise), std::as_writable_bytes(std::span(noise)));
    frame.queue.finish();
    return noise;
}

NoiseCheck choose_tiles(FrameState& frame) {
    const float level = frame.view.noise_level;
    const uint32_t sample = next_own_sample(frame);
    NoiseCheck check{.samples = next_check(level, sample) - sample};
    frame.active_tiles.reset();
    if (sample < min_samples(level)) return check;

    const Region region = frame.view.rendered_region(), tiles = tiles_over(region);
    const std::vector<gpu::TileNoise> measured = measure_tiles(frame, tiles);
    // The denoiser needs a sample in every pixel, so a denoised picture stops as a whole.
    if (frame.view.denoises) {
        double sum = 0;
        for (const gpu::TileNoise& tile : measured) sum += tile.error * tile.error;
        check.noisy_share = std::sqrt(sum / static_cast<double>(measured.size())) > level;
        return check;
    }

    const bool is_due = next_check(level, sample - 1) == sample;
    std::vector<uint32_t> corners;
    uint32_t pixels = 0;
    for (int i = 0; i < std::ssize(measured); ++i) {
        if (is_due ? measured[i].error <= level : !measured[i].is_running) continue;
        const ivec2 corner = (tiles.origin + ivec2(i % tiles.size.x, i / tiles.size.x)) * tile_size;
        const ivec2 size = glm::min(corner + tile_size, region.origin + region.size) - glm::max(corner, region.origin);
        corners.push_back(corner.x | corner.y << 16);
        pixels += size.x * size.y;
    }
    check.noisy_share = static_cast<double>(corners.size()) / static_cast<double>(measured.size());
    if (corners.size() == measured.size()) return check;
    frame.active_tiles = {static_cast<uint32_t>(corners.size()), pixels};
    corners.resize(corners.size() + tiles_across_sparse_wave, NONE);
    frame.queue.write(noise_stage, frame.buffer(active_tiles_buffer), std::as_bytes(std::span(corners)),
                      Queue::Blocks::yes);
    return check;
}

}  // namespace rayscope
