// The sky model: sunlight that is scattered once by air and haze in a spherical atmosphere (Nishita et al. 1993).
//
// For each direction it marches along the view ray to the top of the atmosphere. At each step it adds the sunlight that
// reaches that point and is scattered towards the viewer, dimmed by the air on both legs of the way. Lengths are in
// kilometres.

#include "core/parallel.hpp"
#include "render/pack/lights.hpp"

namespace rayscope {
namespace {

constexpr float ground_radius = 6360, top_radius = 6420;
constexpr vec3 observer(0, ground_radius + 0.2f, 0);
constexpr vec2 scale_heights(8, 1.2f);  // of air and of haze
constexpr vec3 air_scattering(5.8e-3f, 13.5e-3f, 33.1e-3f);
constexpr vec3 ozone_absorption(1.2e-3f, 3.5e-3f, 0.16e-3f);  // ozone is taken to be distributed like the air
constexpr float clear_haze_scattering = 12e-3f;
constexpr float haze_asymmetry = 0.76f;
constexpr vec3 ground_albedo(0.2f, 0.19f, 0.17f);

/// With this value, a white surface in full sun has a radiance a little over 1.
constexpr float sun_irradiance = 4.4f;

/// This factor makes up for the light that is scattered more than once.
constexpr float sky_gain = 2.6f;

/// Wider than the real sun's, for softer shadows and less noise in caustics.
constexpr float sun_radius = glm::radians(1.0f);

struct Atmosphere {
    vec3 to_sun;
    float haze_scattering;

    /// Calls `visit(point, amounts of air and haze)` along the ray to the top of the atmosphere, in
    /// steps that grow longer.
    template <class Visit>
    static void march(vec3 from, vec3 direction, int steps, Visit visit) {
        const float along = glm::dot(from, direction);
        const float length =
            std::sqrt(std::max(along * along - glm::dot(from, from) + top_radius * top_radius, 0.0f)) - along;
        for (int i = 0; i < steps; ++i) {
            const float fraction = (static_cast<float>(i) + 0.5f) / static_cast<float>(steps);
            const vec3 point = from + fraction * fraction * length * direction;
            // Below the ground the density keeps rising, which gives the earth a soft shadow.
            const float height = std::max(glm::length(point) - ground_radius, -20.0f);
            visit(point, glm::exp(-height / scale_heights) * (2 * fraction * length / static_cast<float>(steps)));
        }
    }

    vec3 transmittance(vec2 amounts) const {
        return glm::exp(-(air_scattering + ozone_absorption) * amounts.x - 1.1f * haze_scattering * amounts.y);
    }

    vec3 sunlight_at(vec3 point) const {
        vec2 amounts(0);
        march(point, to_sun, 6, [&](vec3, vec2 step) { amounts += step; });
        return sun_irradiance * transmittance(amounts);
    }

    vec3 radiance(vec3 direction) const {
        const float cosine = glm::dot(direction, to_sun), g = haze_asymmetry;
        const float air_phase = 3 / (16 * pi) * (1 + cosine * cosine);
        const float haze_phase = (1 - g * g) / (4 * pi * std::pow(1 + g * g - 2 * g * cosine, 1.5f));
        vec2 passed(0);
        vec3 sum(0);
        march(observer, direction, 16, [&](vec3 point, vec2 step) {
            // Light that is scattered out of the view is partly scattered back in, which keeps the horizon pale.
            sum += sunlight_at(point) * transmittance(0.6f * (passed + 0.5f * step)) *
                   (sky_gain * air_scattering * air_phase * step.x + haze_scattering * haze_phase * step.y);
            passed += step;
        });
        return sum;
    }
};

}  // namespace

Daylight daylight_of(const Sky& sky) {
    const float elevation = glm::radians(sky.sun_elevation), azimuth = glm::radians(sky.sun_azimuth);
    const vec3 to_sun(std::cos(elevation) * std::sin(azimuth), std::sin(elevation),
                      std::cos(elevation) * std::cos(azimuth));
    const Atmosphere atmosphere{to_sun, sky.haze * clear_haze_scattering};
    const vec3 sunlight = to_sun.y > 0 ? atmosphere.sunlight_at(observer) : vec3(0);

    constexpr int width = 256, height = 128, horizon = height / 2;
    FloatImage map(width, height);
    parallel_for(horizon, [&](size_t row) {
        for (int column = 0; column < width; ++column) {
            const vec3 direction = texel_direction({column, row}, {width, height});
            map.at(column, static_cast<int>(row)) = {atmosphere.radiance(direction), 1};
        }
    });

    const vec3 skylight = atmosphere.radiance(glm::normalize(vec3(-to_sun.z, 1, to_sun.x)));
    const vec4 ground(ground_albedo * (sunlight * to_sun.y / pi + skylight), 1);
    for (int row = horizon; row < height; ++row) {
        const float haze = std::exp(-0.35f * static_cast<float>(row + 1 - horizon));
        for (int column = 0; column < width; ++column) {
            map.at(column, row) = glm::mix(ground, map.at(column, horizon - 1), haze);
        }
    }
    return {std::move(map),
            {.type = LightType::directional,
             .intensity = sky.has_sun ? sunlight : vec3(0),
             .direction = -to_sun,
             .angular_radius = sun_radius}};
}

}  // namespace rayscope
