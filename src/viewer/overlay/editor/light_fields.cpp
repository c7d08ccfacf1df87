#include "viewer/overlay/editor/editor.hpp"
#include "viewer/overlay/editor/fields.hpp"

namespace rayscope::viewer {
namespace {

void edit_light(Light& light, glm::dvec3 world_offset, float step) {
    choose_enum("Type", light.type);
    edit_radiance("Colour", light.intensity);
    tooltip(light.type == LightType::directional ? "In lux." : "In candela.");
    if (light.type != LightType::directional) edit_position("Position", light.position, world_offset, step);
    if (vec3 direction = light.direction; light.type != LightType::point &&
                                          edit_vector("Direction", direction, 0.005f) &&
                                          glm::length(direction) > 1e-6f) {
        light.direction = glm::normalize(direction);
    }
    if (light.type == LightType::directional) edit_angle("Radius", light.angular_radius, 0, 45);
    if (light.type != LightType::spot) return;
    edit_angle("Outer angle", light.outer_angle, 0.1f, 90);
    edit_angle("Inner angle", light.inner_angle, 0, 90);
    light.inner_angle = std::min(light.inner_angle, light.outer_angle);
}

void edit_area_light(AreaLight& light, glm::dvec3 world_offset, float step) {
    edit_radiance("Colour", light.radiance);
    edit_position("Position", light.position, world_offset, step);
    edit_position("Aimed at", light.target, world_offset, step);
    edit_amount("Width", light.size.x, step, max_coordinate);
    edit_amount("Height", light.size.y, step, max_coordinate);
    light.size = glm::max(light.size, 1e-3f * step);
    edit_flag("Seen by camera", light.visible_to_camera);
}

void edit_backdrop(Document& document) {
    static constexpr std::string_view kinds[] = {"as it is", "a colour", "blurred"};
    Backdrop backdrop = document.scene().environment.backdrop;
    choose_enum("Backdrop", backdrop.kind, kinds);
    tooltip("What the camera sees behind the scene. It lights nothing.");
    if (backdrop.kind == Backdrop::Kind::color) {
        const float strength = std::max(max_component(backdrop.color), 1.0f);
        if (vec3 color = backdrop.color / strength; edit_color("   colour", color)) backdrop.color = strength * color;
    }
    if (backdrop != document.scene().environment.backdrop) document.set_backdrop(backdrop);
}

}  // namespace

void show_light(Document& document, Item item) {
    const Scene& scene = document.scene();
    if (item.kind == Item::Kind::light) {
        Light light = scene.lights[item.index];
        edit_light(light, scene.world_offset, drag_step(document));
        if (light == scene.lights[item.index]) return;
        std::vector<Light> lights = scene.lights;
        lights[item.index] = light;
        return document.set_lights(std::move(lights));
    }
    std::vector<AreaLight> lights = scene.area_lights;
    AreaLight& light = lights[item.index];
    edit_area_light(light, scene.world_offset, drag_step(document));
    if (lights != scene.area_lights && light.position != light.target) document.set_area_lights(std::move(lights));
}

void show_environment(Document& document, Requests& requests) {
    const Environment& environment = document.scene().environment;
    float rotation = environment.rotation, intensity = environment.intensity;
    const auto use = [&](auto source) {
        document.set_environment({source, intensity, rotation, {}, environment.backdrop});
    };

    // The studios follow the other kinds, which are in the order of Environment::source.
    static constexpr std::string_view kinds[] = {"colour",           "sky",         "image…", "studio", "studio, soft",
                                                 "studio, contrast", "studio, dark"};
    constexpr size_t first_studio = 3;
    const auto* studio = std::get_if<Studio>(&environment.source);
    if (size_t kind = environment.source.index() + (studio ? static_cast<size_t>(*studio) : 0);
        choose(labelled("Environment"), kinds, kind)) {
        if (kind == 0) use(vec3(1));
        if (kind == 1) use(Sky());
        requests.choose_environment = kind == 2;
        if (kind >= first_studio) use(static_cast<Studio>(kind - first_studio));
    }
    if (const auto* color = std::get_if<vec3>(&environment.source)) {
        if (vec3 radiance = *color; edit_radiance("Colour", radiance)) use(radiance);
    } else if (const auto* current = std::get_if<Sky>(&environment.source)) {
        Sky sky = *current;
        edit_number("Sun's height", sky.sun_elevation, -10, 90, "%.1f°");
        edit_number("Sun's bearing", sky.sun_azimuth, -180, 180, "%.1f°");
        edit_number("Haze", sky.haze, 0, 10, "%.2f");
        edit_flag("Sunshine", sky.has_sun);
        if (sky != *current) use(sky);
    } else if (!environment.file.empty()) {
        wrapped_text(environment.file.filename().string(), colors::faint);
    }
    const bool scales = edit_amount("Intensity", intensity, 0.1f, max_coordinate);
    if (edit_number("Turn", rotation, -180, 180, "%.1f°") || scales) {
        document.turn_and_scale_environment(rotation, intensity);
    }
    edit_backdrop(document);
    if (Fog fog = document.scene().fog; begin_section("Fog", fog.exists())) {
        edit_medium(fog.scattering, fog.absorption, fog.asymmetry, size_of(document));
        if (fog != document.scene().fog) document.set_fog(fog);
    }
    wrapped_text("The Add menu has more lights.", colors::faint);
}

}  // namespace rayscope::viewer
