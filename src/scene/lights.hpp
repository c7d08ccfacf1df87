#pragma once

#include <filesystem>
#include <optional>
#include <variant>

#include "core/math.hpp"
#include "core/names.hpp"
#include "image/image.hpp"
#include "scene/animation_data.hpp"

namespace rayscope {

enum class LightType { point, spot, directional };

inline Names names_of(LightType) {
    static constexpr std::string_view names[] = {"point", "spot", "directional"};
    return names;
}

/// A light without a surface, as in KHR_lights_punctual.
struct Light {
    LightType type = LightType::point;
    vec3 intensity{1};  ///< in candela, or in lux for a directional light
    vec3 position{0};
    vec3 direction{0, -1, 0};    ///< the way the light travels; unit length
    float inner_angle = 0;       ///< radians from the axis at which a spot starts to fade
    float outer_angle = pi / 4;  ///< radians from the axis at which a spot is dark
    float range = infinity;      ///< distance at which a point or spot has faded to nothing
    float angular_radius = 0;    ///< in radians; above 0, a directional light is a disc in the sky
    bool is_hidden = false;      ///< a hidden light gives no light
    std::optional<Mount> mount;
    Animator<Light> animator;

    bool operator==(const Light&) const = default;
};

enum class LightShape { rectangle, disc };

inline Names names_of(LightShape) {
    static constexpr std::string_view names[] = {"rectangle", "disc"};
    return names;
}

/// A glowing panel that faces a point. The renderer sees only its instance, which `place_area_light` keeps in step.
struct AreaLight {
    LightShape shape = LightShape::rectangle;
    vec3 position{0, 1, 0};
    vec3 target{0};
    vec2 size{1};  ///< the width and the height
    vec3 radiance{1};
    bool visible_to_camera = false;
    bool is_hidden = false;
    uint32_t instance = 0;

    bool operator==(const AreaLight&) const = default;
};

/// A clear sky with its sun.
struct Sky {
    float sun_elevation = 62;  ///< degrees above the horizon
    float sun_azimuth = 55;    ///< degrees from +Z towards +X
    float haze = 1;            ///< the density of aerosols, relative to a clear day
    bool has_sun = true;       ///< if not, the sun lights only the sky

    bool operator==(const Sky&) const = default;
};

/// A photographer's set-up of soft boxes, in front of a plain backdrop.
enum class Studio { neutral, soft, contrast, dark };

inline Names names_of(Studio) {
    static constexpr std::string_view names[] = {"studio", "studio-soft", "studio-contrast", "studio-dark"};
    return names;
}

/// What the camera sees in place of the environment, also through smooth glass. It lights nothing.
struct Backdrop {
    enum class Kind { environment, color, blurred };

    Kind kind = Kind::environment;
    vec3 color{1};  ///< a radiance

    bool operator==(const Backdrop&) const = default;
};

/// Light from infinitely far away.
struct Environment {
    /// An image is an equirectangular map that has +Y at its top and -Z in its middle.
    std::variant<vec3, Sky, FloatImage, Studio> source = vec3(0);
    float intensity = 1;
    float rotation = 0;          ///< degrees about +Y, anticlockwise from above
    std::filesystem::path file;  ///< the file that the map was read from
    Backdrop backdrop;
};

/// The direction of the centre of a texel of an equirectangular map.
inline vec3 texel_direction(ivec2 texel, ivec2 size) {
    const vec2 uv = (vec2(texel) + 0.5f) / vec2(size);
    const float down = pi * uv.y, around = 2 * pi * (uv.x - 0.5f);
    return {std::sin(down) * std::sin(around), std::cos(down), -std::sin(down) * std::cos(around)};
}

/// The name of the environment's kind in a scene file.
inline std::string_view type_of(const Environment& environment) {
    static constexpr std::string_view types[] = {"color", "sky", "image"};
    const auto* studio = std::get_if<Studio>(&environment.source);
    return studio ? name_of(*studio) : types[environment.source.index()];
}

}  // namespace rayscope
