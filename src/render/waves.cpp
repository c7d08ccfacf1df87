#include "render/waves.hpp"

#include <bit>

namespace rayscope {
namespace {

/// This is a multiple of each side of every work-group.
constexpr int alignment = 32;

/// About as many work-items as one compute unit of a GPU can hold at once.
constexpr uint32_t resident_items = 1536;

/// The view's region, with its top left corner rounded down to the alignment if the strategy asks for that.
Region covered_region(const View& view, const Strategy& strategy) {
    const auto [origin, size] = view.rendered_region();
    const bool aligns = strategy.region == RegionWay::aligned || strategy.region == RegionWay::mask;
    const ivec2 margin = aligns ? origin % alignment : ivec2(0);
    return {origin - margin, size + margin};
}

/// The launch for one part of the covered region. With `region=mask`, the launches of all the parts together cover the
/// whole image.
PixelLaunch launch_over(Region part, const View& view, const Strategy& strategy) {
    const Region covered = covered_region(view, strategy);
    if (strategy.region == RegionWay::mask) {
        ivec2 end = part.origin + part.size;
        for (int axis = 0; axis < 2; ++axis) {
            if (part.origin[axis] == covered.origin[axis]) part.origin[axis] = 0;
            if (end[axis] >= covered.origin[axis] + covered.size[axis])
                end[axis] = std::max(end[axis], view.size[axis]);
        }
        part.size = end - part.origin;
    }
    const bool has_offset =
        view.region && (strategy.region == RegionWay::offset || strategy.region == RegionWay::aligned);
    const glm::uvec2 offset = has_offset ? part.origin : ivec2(0), items = part.size;
    return {{.items = {items.x, items.y, 1},
             .group = {TILE_WIDTH, items_of(strategy.workgroup) / TILE_WIDTH, 1},
             .offset = {offset.x, offset.y, 0},
             .groups = Range::Groups::at_most},
            glm::uvec2(part.origin) - offset};
}

Range list_range(size_t items, size_t group) {
    return {.items = {items, 1, 1}, .group = {group, 1, 1}, .groups = Range::Groups::at_most};
}

int round_up(int value, int step) {
    return divide_up(value, step) * step;
}

/// Divides `size` into as few equal parts as possible, each of at most `capacity` pixels. Returns the size of a
/// part.
ivec2 part_size(ivec2 size, int capacity) {
    if (int64_t{size.x} * size.y <= capacity) return size;
    const auto divide = [](int length, int longest) {
        longest -= longest % alignment;
        return std::min(length, round_up(divide_up(length, divide_up(length, longest)), alignment));
    };
    const int width = divide(size.x, capacity / alignment);
    return {width, divide(size.y, capacity / width)};
}

}  // namespace

/// A GPU needs long queues to stay busy, so one of its waves can hold a whole 1920x1080 frame. The wave of a CPU should
/// fit in its caches.
uint32_t wave_capacity(const Device& device) {
    if (device.is_cpu) return 1 << 15;
    constexpr uint64_t device_bytes_per_path = 2048;
    return std::clamp<uint64_t>(std::bit_floor(device.global_memory / device_bytes_per_path), 1 << 16, 1 << 21);
}

WaveLimit::WaveLimit(const Device& device)
    : is_integrated_(device.shares_host_memory),
      ceiling_(std::min(wave_capacity(device), is_integrated_ ? 1u << 19 : UINT32_MAX)),
      floor_(std::clamp(is_integrated_ ? 0 : device.compute_units * resident_items, 1u << 12, ceiling_)),
      paths_(std::min(ceiling_, is_integrated_ ? 1u << 16 : UINT32_MAX)) {}

void WaveLimit::record(size_t paths, double longest_launch_ms) {
    // The shortest watchdog is Intel's, at 640 ms.
    constexpr double aimed_ms = 50, longest_allowed_ms = 300;
    const auto paths_in = [&](double ms) {
        const double fitting = static_cast<double>(paths) * ms / longest_launch_ms;
        return std::bit_floor(static_cast<uint32_t>(std::clamp<double>(fitting, floor_, ceiling_)));
    };
    // A short launch may be mostly overhead, so it is no reason to shrink.
    if (is_integrated_ && longest_launch_ms > aimed_ms / 2) ceiling_ = paths_in(longest_allowed_ms);
    paths_ =
        longest_launch_ms > 2 * aimed_ms ? std::min(paths_, paths_in(aimed_ms)) : std::max(paths_, paths_in(aimed_ms));
    paths_ = std::min(paths_, ceiling_);
}

Rectangle rectangle_in(const Region& bounds, const Region& region, size_t pixel_bytes) {
    const glm::uvec2 corner = region.origin - bounds.origin, size = region.size;
    return {pixel_bytes * corner.x, corner.y, pixel_bytes * size.x, size.y, pixel_bytes * bounds.size.x};
}

gpu::Rect pack_rect(const Region& region) {
    const glm::uvec2 origin = region.origin, size = region.size;
    return {origin.x, origin.y, size.x, size.y};
}

Region film_bounds(const View& view, const Strategy& strategy) {
    return strategy.region == RegionWay::crop ? view.rendered_region() : Region{{0, 0}, view.size};
}

PixelLaunch launch_over_region(const View& view, const Strategy& strategy) {
    return launch_over(covered_region(view, strategy), view, strategy);
}

std::vector<WaveLaunch> plan_waves(const View& view, const Strategy& strategy, uint32_t capacity, uint32_t first_sample,
                                   uint32_t samples) {
    const uint32_t views = view.view_count();
    const Region region = view.rendered_region(), covered = covered_region(view, strategy);
    const ivec2 tiled(round_up(covered.size.x, TILE_WIDTH), round_up(covered.size.y, TILE_HEIGHT));
    const ivec2 step = part_size(tiled, std::max<int>(capacity / views, alignment * alignment));
    const ivec2 launched = strategy.region == RegionWay::mask && view.region ? glm::max(view.size, step) : step;
    const uint32_t samples_per_wave = std::max(capacity / (launched.x * launched.y) / views, 1u);
    std::vector<WaveLaunch> waves;
    for (uint32_t sample = 0; sample < samples; sample += samples_per_wave) {
        for (ivec2 at(0); at.y < tiled.y;
             at = at.x + step.x < tiled.x ? at + ivec2(step.x, 0) : ivec2(0, at.y + step.y)) {
            const Region part{covered.origin + at, glm::min(step, tiled - at)};
            const uint32_t count = std::min(samples_per_wave, samples - sample);
            const ivec2 inside =
                glm::min(part.origin + part.size, region.origin + region.size) - glm::max(part.origin, region.origin);
            auto [range, shift] = launch_over(part, view, strategy);
            range.items[2] = count * views;
            waves.push_back({.wave = {pack_rect(part), first_sample + sample, count, shift.x, shift.y, false, views},
                             .pixels = range,
                             .paths = list_range(part.pixel_count() * count * views, items_of(strategy.workgroup)),
                             .camera_rays = inside.x * inside.y * count * views});
        }
    }
    return waves;
}

Region tiles_over(const Region& region) {
    const ivec2 first = region.origin / tile_size;
    return {first, (region.origin + region.size - 1) / tile_size + 1 - first};
}

std::vector<WaveLaunch> plan_sparse_waves(ActiveTiles tiles, const Strategy& strategy, uint32_t capacity,
                                          uint32_t first_sample, uint32_t samples) {
    const int rows = divide_up(static_cast<int>(tiles.count), tiles_across_sparse_wave);
    const View packed{.size = ivec2(tiles_across_sparse_wave, rows) * tile_size};
    std::vector<WaveLaunch> waves = plan_waves(packed, strategy, capacity, first_sample, samples);
    for (WaveLaunch& launch : waves) {
        launch.wave.is_sparse = true;
        // Only the sum over the waves matters.
        launch.camera_rays = launch.wave.tiles.y == 0 ? tiles.pixels * launch.wave.samples : 0;
    }
    return waves;
}

Range stream_range(const Device& device, const Strategy& strategy, size_t max_rays) {
    if (device.is_mesa() && device.is_cpu) return list_range(max_rays, items_of(strategy.workgroup));
    const size_t group = device.is_cpu && strategy.warps == Warps::solo ? 1 : items_of(strategy.workgroup);
    const size_t resident = device.compute_units * (device.is_cpu ? group : resident_items);
    return list_range(std::min(resident, max_rays), group);
}

}  // namespace rayscope
