#include "render/pack/environment.hpp"

#include <numeric>
#include <span>

#include "core/parallel.hpp"
#include "render/pack/sky.hpp"

namespace rayscope {
namespace {

constexpr ivec2 most_cells(1024, 512);

/// Returns the sum of the weights.
double fill_intervals(std::span<const double> weights, std::span<gpu::Interval> intervals) {
    const size_t count = weights.size();
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    double sum = 0;
    float below = 0;
    for (size_t i = 0; i < count; ++i) {
        sum += weights[i];
        const auto above = static_cast<float>(total > 0 ? sum / total : (i + 1.0) / count);
        intervals[i] = {below, above - below};
        below = above;
    }
    uint32_t holder = 0;
    for (size_t i = 0; i <= count; ++i) {
        while (holder + 1 < count && intervals[holder + 1].below <= static_cast<double>(i) / count) ++holder;
        if (i < count) intervals[i].guide = holder;
        if (i > 0) intervals[i - 1].next_guide = holder;
    }
    return total;
}

Image<float> cell_means(const FloatImage& map, ivec2 cells) {
    Image<float> means(cells.x, cells.y);
    const ivec2 size(map.width, map.height);
    parallel_for(cells.y, [&](size_t row) {
        for (ivec2 cell(0, row); cell.x < cells.x; ++cell.x) {
            const ivec2 begin = cell * size / cells, end = (cell + 1) * size / cells;
            double sum = 0;
            for (int y = begin.y; y < end.y; ++y) {
                for (int x = begin.x; x < end.x; ++x) sum += mean_component(map.at(x, y));
            }
            means.at(cell.x, cell.y) = static_cast<float>(sum / ((end.x - begin.x) * (end.y - begin.y)));
        }
    });
    return means;
}

/// The mean over a cell of the bilinear interpolation, which spreads a bright texel into its neighbours.
double interpolated_mean(const Image<float>& means, int column, int row) {
    double sum = 0;
    for (int y = -1; y <= 1; ++y) {
        for (int x = -1; x <= 1; ++x) {
            sum += (x == 0 ? 0.75 : 0.125) * (y == 0 ? 0.75 : 0.125) *
                   means.at((column + x + means.width) % means.width, std::clamp(row + y, 0, means.height - 1));
        }
    }
    return sum;
}

PackedMap pack_image(const FloatImage& map) {
    const ivec2 cells = glm::min(ivec2(map.width, map.height), most_cells);
    const Image<float> means = cell_means(map, cells);
    PackedMap result{.size = {map.width, map.height},
                     .pixels = map.pixels,
                     .cells = cells,
                     .intervals = std::vector<gpu::Interval>(cells.y * (1 + cells.x))};
    const std::span intervals(result.intervals);

    std::vector<double> rows(cells.y);
    parallel_for(rows.size(), [&](size_t row) {
        std::vector<double> weights(cells.x);
        for (int column = 0; column < cells.x; ++column) weights[column] = interpolated_mean(means, column, row);
        const double share_of_sphere =
            0.5 * (std::cos(std::numbers::pi * row / cells.y) - std::cos(std::numbers::pi * (row + 1) / cells.y));
        rows[row] = share_of_sphere / cells.x * fill_intervals(weights, intervals.subspan(cells.y + row * cells.x));
    });
    result.mean_radiance = static_cast<float>(fill_intervals(rows, intervals));
    return result;
}

}  // namespace

PackedMap pack_map(const Environment& environment) {
    if (const auto* map = std::get_if<FloatImage>(&environment.source)) return pack_image(*map);
    const auto* sky = std::get_if<Sky>(&environment.source);
    if (!sky) return {};
    const Daylight daylight = daylight_of(*sky);
    PackedMap packed = pack_image(daylight.map);
    packed.sun = daylight.sun;
    return packed;
}

}  // namespace rayscope
