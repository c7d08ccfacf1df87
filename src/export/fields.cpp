#include "export/fields.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "export/literals.hpp"
#include "import/transforms.hpp"
#include "scene/material.hpp"

namespace rayscope::exporting {
namespace {

Field number_field(std::string_view key, float value, float default_value) {
    return {key, number_literal(value), value == default_value};
}

Field angle_field(std::string_view key, float radians, float default_value) {
    return {key, angle_literal(radians), radians == default_value};
}

/// A field that holds a whole number or a flag.
template <class Value>
Field plain_field(std::string_view key, Value value, Value default_value) {
    return {key, fmt::format("{}", value), value == default_value};
}

template <class Enum>
Field name_field(std::string_view key, Enum value, std::optional<Enum> default_value = std::nullopt) {
    return {key, text_literal(name_of(value)), value == default_value};
}

Field only_if(bool applies, Field field) {
    return applies ? std::move(field) : Field{field.key};
}

Field follow_field(const std::optional<Mount>& mount) {
    if (!mount) return {"follow"};
    const auto [object, copy, index] = mount->origin;
    return {"follow", fmt::format("{{ object = {}, copy = {}, index = {} }}", object, copy, index)};
}

/// Splits a light's intensity into a colour of at most 1 and a strength, if their product gives back the intensity
/// exactly. Otherwise the colour is the whole intensity and the strength is 1.
std::pair<vec3, float> split_intensity(vec3 intensity) {
    const float strength = max_component(intensity);
    if (strength == 0 || strength > max_coordinate) return {intensity, 1};
    vec3 color;
    for (int i = 0; i < 3; ++i) {
        color[i] =
            shortest_number(intensity[i] / strength, [&](float part) { return part * strength == intensity[i]; });
    }
    return color * strength == intensity ? std::pair(color, strength) : std::pair(intensity, 1.0f);
}

/// The relative rounding error of a few operations on floats.
constexpr double linear_rounding = 2.5e-7;

vec3 rounded_within(glm::dvec3 values, glm::dvec3 tolerance) {
    vec3 rounded;
    for (int i = 0; i < 3; ++i) {
        rounded[i] =
            shortest_number(values[i], [&](float number) { return std::abs(number - values[i]) <= tolerance[i]; });
    }
    return rounded;
}

/// The inverse of rotation_of. Two sets of Euler angles give each rotation, and this returns the smaller set.
glm::dvec3 angles_of(const glm::dmat3& rotation) {
    const double cosine = std::hypot(rotation[0].x, rotation[0].y), y = std::atan2(-rotation[0].z, cosine);
    if (cosine < linear_rounding) return glm::degrees(glm::dvec3(std::atan2(-rotation[2].y, rotation[1].y), y, 0));
    const glm::dvec3 one =
        glm::degrees(glm::dvec3(std::atan2(rotation[1].z, rotation[2].z), y, std::atan2(rotation[0].y, rotation[0].x)));
    const glm::dvec3 other(std::remainder(one.x + 180, 360), std::remainder(180 - one.y, 360),
                           std::remainder(one.z + 180, 360));
    return glm::length(other) < glm::length(one) ? other : one;
}

glm::dvec3 vector_as_written(vec3 vector) {
    return {as_written(vector.x), as_written(vector.y), as_written(vector.z)};
}

/// `written` is the linear part of the transform as it will be read back.
std::array<std::string, 3> translation_literals(const glm::dmat4& transform, const glm::dmat3& written,
                                                double tolerance, std::optional<glm::dvec3> anchor) {
    if (!anchor) {
        const vec3 step = rounded_within(transform[3], glm::dvec3(tolerance));
        return {number_literal(step.x), number_literal(step.y), number_literal(step.z)};
    }
    const glm::dvec3 step = glm::dvec3(transform[3]) + (glm::dmat3(transform) - written) * *anchor;
    constexpr double double_rounding = 2e-15;
    tolerance += double_rounding * (glm::length(step) + glm::length(written * *anchor));
    return {double_literal(step.x, tolerance), double_literal(step.y, tolerance), double_literal(step.z, tolerance)};
}

}  // namespace

Fields fields_of(const Settings& settings) {
    const auto& [size, samples, trace, display] = settings;
    const Settings defaults;
    return {
        {"size", size ? fmt::format("[{}, {}]", size->x, size->y) : ""},
        {"samples", samples ? std::to_string(*samples) : ""},
        plain_field("bounces", trace.bounces, defaults.trace.bounces),
        plain_field("seed", trace.seed, defaults.trace.seed),
        name_field<Integrator>("integrator", trace.integrator, defaults.trace.integrator),
        name_field<Layer>("layer", trace.layer, defaults.trace.layer),
        name_field<Sampling>("sampling", trace.sampling, defaults.trace.sampling),
        plain_field("guiding", trace.guiding, defaults.trace.guiding),
        plain_field("transparent_background", trace.transparent_background, defaults.trace.transparent_background),
        plain_field("transparent_glass", trace.transparent_glass, defaults.trace.transparent_glass),
        name_field<PixelFilter>("filter", trace.filter, defaults.trace.filter),
        {"cull", trace.cull ? fmt::format("{}", *trace.cull) : ""},
        plain_field("auto_exposure", display.auto_exposure, defaults.display.auto_exposure),
        number_field("exposure", display.exposure, defaults.display.exposure),
        name_field<ToneMap>("tone_map", display.tone_map, defaults.display.tone_map),
    };
}

Fields fields_of(const Camera& camera, glm::dvec3 world_offset) {
    const Camera defaults;
    return {
        {"name", text_literal(camera.name), camera.name.empty()},
        follow_field(camera.mount),
        only_if(!camera.mount, {"position", point_literal(camera.position, world_offset)}),
        only_if(!camera.mount, {"target", point_literal(camera.target, world_offset)}),
        only_if(!camera.mount, {"up", vector_literal(camera.up), camera.up == defaults.up}),
        number_field("fov", camera.fov, defaults.fov),
        number_field("orthographic_height", camera.orthographic_height, defaults.orthographic_height),
        number_field("aperture", camera.aperture, defaults.aperture),
        number_field("focus_distance", camera.focus_distance, defaults.focus_distance),
        number_field("near_distance", camera.near_distance, defaults.near_distance),
        number_field("aspect", camera.aspect, defaults.aspect),
    };
}

Fields fields_of(const Light& light, glm::dvec3 world_offset) {
    const Light defaults;
    const bool is_spot = light.type == LightType::spot, is_distant = light.type == LightType::directional;
    const auto [color, strength] = split_intensity(light.intensity);
    return {
        name_field("type", light.type),
        follow_field(light.mount),
        only_if(!light.mount && !is_distant, {"position", point_literal(light.position, world_offset)}),
        only_if(!light.mount && (is_spot || is_distant), {"direction", vector_literal(light.direction)}),
        {"color", compact_literal(color), color == vec3(1), "intensity"},
        {"intensity", number_literal(strength), strength == 1, "color"},
        only_if(!is_distant, number_field("range", light.range, defaults.range)),
        only_if(is_spot, angle_field("inner_angle", light.inner_angle, defaults.inner_angle)),
        only_if(is_spot, angle_field("outer_angle", light.outer_angle, defaults.outer_angle)),
        only_if(is_distant, angle_field("angular_radius", light.angular_radius, defaults.angular_radius)),
        plain_field("hidden", light.is_hidden, false),
    };
}

Fields fields_of(const AreaLight& light, glm::dvec3 world_offset) {
    const auto [color, strength] = split_intensity(light.radiance);
    const std::string width = number_literal(light.size.x), height = number_literal(light.size.y);
    return {
        name_field("shape", light.shape),
        {"position", point_literal(light.position, world_offset)},
        {"target", point_literal(light.target, world_offset)},
        {"size", width == height ? width : fmt::format("[{}, {}]", width, height)},
        {"color", compact_literal(color), color == vec3(1), "intensity"},
        {"intensity", number_literal(strength), strength == 1, "color"},
        plain_field("visible_to_camera", light.visible_to_camera, AreaLight().visible_to_camera),
        plain_field("hidden", light.is_hidden, false),
    };
}

Fields fields_of(const Material& material) {
    // No value is marked as the default, because a material's defaults depend on its textures and on its model.
    Fields fields;
    for (const auto& field : material_colors) fields.push_back({field.name, compact_literal(material.*field.member)});
    for (const auto& field : material_numbers) {
        fields.push_back({field.name, number_literal(material.*field.member)});
        if (field.name == "opacity") fields.back().partner = "alpha_mode";
    }
    for (const auto& [name, member] : material_flags) fields.push_back({name, fmt::format("{}", material.*member)});
    fields.push_back({"anisotropy_rotation", angle_literal(material.anisotropy_rotation)});
    fields.push_back({"alpha_mode", text_literal(name_of(material.alpha_mode)), false, "opacity"});
    fields.push_back({.key = "emission_strength", .partner = "emission"});
    return fields;
}

Fields fields_of(const Environment& environment, const std::filesystem::path& target) {
    const auto* color = std::get_if<vec3>(&environment.source);
    const auto* own_sky = std::get_if<Sky>(&environment.source);
    const bool is_image = std::holds_alternative<FloatImage>(environment.source);
    const Backdrop& backdrop = environment.backdrop;
    if (is_image && environment.file.empty()) throw Error("the environment's image is in no file");
    const Sky defaults, sky = own_sky ? *own_sky : defaults;
    return {
        {"type", text_literal(type_of(environment))},
        {"color", color ? compact_literal(*color) : ""},
        {"file", is_image ? path_literal(environment.file, target) : ""},
        only_if(own_sky, number_field("sun_elevation", sky.sun_elevation, defaults.sun_elevation)),
        only_if(own_sky, number_field("sun_azimuth", sky.sun_azimuth, defaults.sun_azimuth)),
        only_if(own_sky, number_field("haze", sky.haze, defaults.haze)),
        only_if(own_sky, plain_field("sun", sky.has_sun, defaults.has_sun)),
        number_field("intensity", environment.intensity, 1),
        number_field("rotation", environment.rotation, 0),
        {"backdrop", backdrop.kind == Backdrop::Kind::color     ? compact_literal(backdrop.color)
                     : backdrop.kind == Backdrop::Kind::blurred ? text_literal("blur")
                                                                : ""},
    };
}

Fields fields_of(const Fog& fog, glm::dvec3 world_offset) {
    return {
        {"scattering", compact_literal(fog.scattering), fog.scattering == vec3(0)},
        {"absorption", compact_literal(fog.absorption), fog.absorption == vec3(0)},
        number_field("asymmetry", fog.asymmetry, 0),
        {"low", fog.box ? point_literal(fog.box->min, world_offset) : ""},
        {"high", fog.box ? point_literal(fog.box->max, world_offset) : ""},
    };
}

void write_fields(const Fields& before, const Fields& after, TomlValue& table) {
    const auto differs = [&](std::string_view key) {
        const size_t index = std::ranges::find(after, key, &Field::key) - after.begin();
        return index < after.size() && (before.empty() || before[index] != after[index]);
    };
    for (const auto& [key, literal, is_default, partner] : after) {
        if (!differs(key) && !differs(partner)) continue;
        // A key that the user wrote is kept, with its comment, even if it now has the default value.
        if (literal.empty()) {
            table.erase(key);
        } else if (!is_default || table.find(key)) {
            table.set(key, literal);
        }
    }
}

Fields fields_of(const glm::dmat4& transform, double tolerance, std::optional<glm::dvec3> anchor) {
    const glm::dmat3 linear(transform);
    const glm::dvec3 lengths(glm::length(linear[0]), glm::length(linear[1]), glm::length(linear[2]));
    const glm::dvec3 exact_scale = lengths * glm::dvec3(glm::determinant(linear) < 0 ? -1 : 1, 1, 1);
    const vec3 scale = rounded_within(exact_scale, linear_rounding * lengths);
    const vec3 angles =
        rounded_within(angles_of({linear[0] / exact_scale.x, linear[1] / exact_scale.y, linear[2] / exact_scale.z}),
                       glm::dvec3(glm::degrees(linear_rounding)));

    const glm::dmat3 rebuilt(compose(vec3(0), import::rotation_of(angles), scale));
    bool is_sheared = false;
    for (int i = 0; i < 3; ++i)
        is_sheared |= !(glm::distance(rebuilt[i], linear[i]) <= 3 * linear_rounding * lengths[i]);
    if (!is_sheared) {
        const glm::dmat3 written(compose_in_doubles(glm::dvec3(0), import::rotation_of(vector_as_written(angles)),
                                                    vector_as_written(scale)));
        const auto [x, y, z] = translation_literals(transform, written, tolerance, anchor);
        const std::string translation = fmt::format("[{}, {}, {}]", x, y, z);
        return {{"scale", compact_literal(scale), scale == vec3(1), "rotate"},
                {"rotate", vector_literal(angles), angles == vec3(0), "scale"},
                {"translate", translation, translation == "[0, 0, 0]"},
                {"matrix"}};
    }
    mat3 rows;
    glm::dmat3 written_rows;
    for (int i = 0; i < 3; ++i) {
        rows[i] = rounded_within(glm::transpose(linear)[i], lengths * (linear_rounding / 8));
        written_rows[i] = vector_as_written(rows[i]);
    }
    const auto translation = translation_literals(transform, glm::transpose(written_rows), tolerance, anchor);
    const auto row = [&](int i) {
        return fmt::format("[{}, {}, {}, {}]", number_literal(rows[i].x), number_literal(rows[i].y),
                           number_literal(rows[i].z), translation[i]);
    };
    return {{"scale"}, {"rotate"}, {"translate"}, {"matrix", fmt::format("[{}, {}, {}]", row(0), row(1), row(2))}};
}

}  // namespace rayscope::exporting
