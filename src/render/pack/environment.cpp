// Packs the environment map, and the distribution by which shading/environment.h samples it.

#include <numeric>
#include <span>

#include "core/parallel.hpp"
#include "render/pack/lights.hpp"
#include "scene/staging.hpp"

namespace rayscope {
namespace {

constexpr ivec2 max_cells(1024, 512);

/// Fills in the distribution that is proportional to the weights, and its guide table. Returns the sum of the weights.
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
        while (holder + 1 < count && intervals[holder + 1].cdf <= static_cast<double>(i) / count) ++holder;
        if (i < count) intervals[i].search_first = holder;
        if (i > 0) intervals[i - 1].search_last = holder;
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

/// The mean of the bilinearly interpolated map over a cell. Interpolation spreads a bright texel into its neighbours,
/// so those must be sampled more often too.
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

EnvironmentLayout pack_image(const FloatImage& map, SceneArrays& arrays) {
    const ivec2 cells = glm::min(ivec2(map.width, map.height), max_cells);
    const Image<float> means = cell_means(map, cells);
    arrays.environment_map.host.assign(map.pixels.begin(), map.pixels.end());
    arrays.environment_cells.host.resize(cells.y * (1 + cells.x));
    const std::span intervals(arrays.environment_cells.host);

    std::vector<double> rows(cells.y);
    std::vector<glm::dvec3> moments(cells.y, glm::dvec3(0));
    parallel_for(rows.size(), [&](size_t row) {
        std::vector<double> weights(cells.x);
        for (int column = 0; column < cells.x; ++column) weights[column] = interpolated_mean(means, column, row);
        const double fraction_of_sphere =
            0.5 * (std::cos(std::numbers::pi * row / cells.y) - std::cos(std::numbers::pi * (row + 1) / cells.y));
        rows[row] = fraction_of_sphere / cells.x * fill_intervals(weights, intervals.subspan(cells.y + row * cells.x));
        for (int column = 0; column < cells.x; ++column) {
            moments[row] +=
                fraction_of_sphere / cells.x * weights[column] * glm::dvec3(texel_direction({column, row}, cells));
        }
    });
    return {{map.width, map.height},
            cells,
            static_cast<float>(fill_intervals(rows, intervals)),
            std::accumulate(moments.begin(), moments.end(), glm::dvec3(0))};
}

FloatImage map_of(ivec2 size, const std::function<vec4(vec3 direction)>& radiance) {
    FloatImage map(size.x, size.y);
    parallel_for(size.y, [&](size_t y) {
        for (int x = 0; x < size.x; ++x) map.at(x, y) = radiance(texel_direction({x, y}, size));
    });
    return map;
}

/// Blurs by a von Mises-Fisher lobe of about 7 degrees.
FloatImage blurred(const FloatImage& map) {
    constexpr ivec2 size(BLURRED_MAP_WIDTH, BLURRED_MAP_HEIGHT);
    constexpr float sharpness = 64, min_cosine = 0.85f;
    const ivec2 whole(map.width, map.height);
    std::vector<std::pair<vec3, vec4>> cells;
    for (int i = 0; i < size.x * size.y; ++i) {
        const ivec2 cell(i % size.x, i / size.x), begin = cell * whole / size,
                                                  end = glm::max((cell + 1) * whole / size, begin + 1);
        vec4 sum(0);
        for (int y = begin.y; y < end.y; ++y) {
            for (int x = begin.x; x < end.x; ++x) sum += vec4(vec3(map.at(x, y)), 1);
        }
        const vec3 direction = texel_direction(cell, size);
        cells.emplace_back(direction, sum * (std::hypot(direction.x, direction.z) / sum.w));
    }
    return map_of(size, [&](vec3 direction) {
        vec4 sum(0);
        for (const auto& [other, radiance] : cells) {
            if (const float cosine = glm::dot(direction, other); cosine > min_cosine)
                sum += std::exp(sharpness * (cosine - 1)) * radiance;
        }
        return sum / sum.w;
    });
}

}  // namespace

EnvironmentLayout pack_environment(const Environment& environment, SceneArrays& arrays) {
    const auto pack = [&](const FloatImage& map) {
        EnvironmentLayout layout = pack_image(map, arrays);
        if (environment.backdrop.kind == Backdrop::Kind::blurred)
            std::ranges::copy(blurred(map).pixels, std::back_inserter(arrays.environment_map.host));
        return layout;
    };
    EnvironmentLayout layout;
    if (const auto* map = std::get_if<FloatImage>(&environment.source)) {
        layout = pack(*map);
    } else if (const auto* sky = std::get_if<Sky>(&environment.source)) {
        const Daylight daylight = daylight_of(*sky);
        layout = pack(daylight.map);
        layout.sun = daylight.sun;
    } else if (const auto* studio = std::get_if<Studio>(&environment.source)) {
        layout = pack(map_of({512, 256}, [&](vec3 direction) { return vec4(studio_radiance(*studio, direction)); }));
        layout.studio = *studio;
    }
    return layout;
}

}  // namespace rayscope
