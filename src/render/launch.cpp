#include "render/launch.hpp"

namespace rayscope {
namespace {

/// A multiple of each side of every work-group.
constexpr int alignment = 32;

/// The region, with its corner moved up and left where the strategy asks for that.
Region covered_region(const View& view, const Strategy& strategy) {
    const auto [origin, size] = view.rendered_region();
    const bool aligns = strategy.region == RegionWay::aligned || strategy.region == RegionWay::mask;
    const ivec2 margin = aligns ? origin % alignment : ivec2(0);
    return {origin - margin, size + margin};
}

/// For `part` of the covered region. With `mask`, the parts' launches make up the whole image between them.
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
    return {
        {{items.x, items.y, 1}, {TILE_WIDTH, items_of(strategy.workgroup) / TILE_WIDTH, 1}, {offset.x, offset.y, 0}},
        glm::uvec2(part.origin) - offset};
}

int round_up(int value, int step) {
    return divide_up(value, step) * step;
}

/// The sides of the fewest equal parts of `size` that have at most `capacity` pixels each.
ivec2 part_size(ivec2 size, int capacity) {
    if (int64_t{size.x} * size.y <= capacity) return size;
    const auto divide = [](int length, int most) {
        most -= most % alignment;
        return std::min(length, round_up(divide_up(length, divide_up(length, most)), alignment));
    };
    const int width = divide(size.x, capacity / alignment);
    return {width, divide(size.y, capacity / width)};
}

}  // namespace

gpu::Window window_of(const Region& region) {
    const glm::uvec2 origin = region.origin, size = region.size;
    return {origin.x, origin.y, size.x, size.y};
}

Region film_region(const View& view, const Strategy& strategy) {
    return strategy.region == RegionWay::crop ? view.rendered_region() : Region{{0, 0}, view.size};
}

PixelLaunch launch_over_region(const View& view, const Strategy& strategy) {
    return launch_over(covered_region(view, strategy), view, strategy);
}

std::vector<WaveLaunch> plan_waves(const View& view, const Strategy& strategy, uint32_t capacity, uint32_t first_sample,
                                   uint32_t samples) {
    const Region region = view.rendered_region(), covered = covered_region(view, strategy);
    const ivec2 tiled(round_up(covered.size.x, TILE_WIDTH), round_up(covered.size.y, TILE_HEIGHT));
    const ivec2 step = part_size(tiled, static_cast<int>(capacity));
    const ivec2 launched = strategy.region == RegionWay::mask && view.region ? glm::max(view.size, step) : step;
    const uint32_t depth = std::max(capacity / (launched.x * launched.y), 1u);
    std::vector<WaveLaunch> waves;
    for (uint32_t sample = 0; sample < samples; sample += depth) {
        for (ivec2 at(0); at.y < tiled.y;
             at = at.x + step.x < tiled.x ? at + ivec2(step.x, 0) : ivec2(0, at.y + step.y)) {
            const Region part{covered.origin + at, glm::min(step, tiled - at)};
            const auto [x, y, width, height] = window_of(part);
            const uint32_t count = std::min(depth, samples - sample);
            const ivec2 inside =
                glm::min(part.origin + part.size, region.origin + region.size) - glm::max(part.origin, region.origin);
            auto [range, shift] = launch_over(part, view, strategy);
            range.items[2] = count;
            waves.push_back({{x, y, width, height, first_sample + sample, count, shift.x, shift.y},
                             range,
                             inside.x * inside.y * count});
        }
    }
    return waves;
}

Range stream_range(const Device& device, const Strategy& strategy, size_t most_rays) {
    const size_t group = device.is_cpu && strategy.warps == Warps::solo ? 1 : items_of(strategy.workgroup);
    const size_t resident = device.compute_units * (device.is_cpu ? group : 1536);
    return {{std::min(resident, most_rays), 1, 1}, {group, 1, 1}};
}

}  // namespace rayscope
