#include <fmt/core.h>

#include "viewer/overlay/editor/fields.hpp"
#include "viewer/overlay/editor/tabs.hpp"

namespace rayscope::viewer {
namespace {

void edit_light(Light& light, float step) {
    choose_enum("Type", light.type);
    edit_radiance("Colour", light.intensity);
    tooltip(light.type == LightType::directional ? "In lux." : "In candela.");
    if (light.type != LightType::directional) edit_vector("Position", light.position, step);
    if (vec3 way = light.direction;
        light.type != LightType::point && edit_vector("Direction", way, 0.005f) && glm::length(way) > 1e-6f) {
        light.direction = glm::normalize(way);
    }
    if (light.type == LightType::directional) edit_angle("Radius", light.angular_radius, 0, 45);
    if (light.type != LightType::spot) return;
    edit_angle("Outer angle", light.outer_angle, 0.1f, 90);
    edit_angle("Inner angle", light.inner_angle, 0, 90);
    light.inner_angle = std::min(light.inner_angle, light.outer_angle);
}

/// A white surface at the target gets a mid grey from it, on top of the light that it has.
Light light_at(const Camera& camera) {
    const float reach = glm::distance(camera.position, camera.target);
    return {.intensity = vec3(0.18f * pi * reach * reach),
            .position = camera.position,
            .direction = axes_of(camera).forward};
}

void list_lights(const std::vector<Light>& lights, size_t& chosen) {
    ImGui::BeginChild("lights", {0, em(7)}, true);
    if (lights.empty()) wrapped_text("None. Glowing surfaces are under Objects.", colors::faint);
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(lights.size()));
    while (clipper.Step()) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
            if (selectable(fmt::format("{}  {}", i + 1, name_of(lights[i].type)), chosen == size_t(i), i)) chosen = i;
        }
    }
    ImGui::EndChild();
}

}  // namespace

void show_lights(Document& document, const Camera& viewpoint, size_t& chosen) {
    const std::vector<Light>& lights = document.scene().lights;
    const auto change = [&](const auto& edit) {
        std::vector<Light> next = lights;
        edit(next);
        document.set_lights(std::move(next));
    };
    list_lights(lights, chosen);
    if (button("Add one at the camera")) {
        chosen = lights.size();
        change([&](auto& next) { next.push_back(light_at(viewpoint)); });
    }
    ImGui::SameLine();
    if (button("Remove", chosen < lights.size())) change([&](auto& next) { next.erase(next.begin() + chosen); });
    if (chosen >= lights.size()) return;
    Light light = lights[chosen];
    edit_light(light, step_in(document));
    if (light != lights[chosen]) change([&](auto& next) { next[chosen] = light; });
}

void show_environment(Document& document, Requests& requests) {
    const Environment& environment = document.scene().environment;
    float rotation = environment.rotation, intensity = environment.intensity;
    const auto use = [&](auto source) { document.set_environment({source, intensity, rotation}); };

    static constexpr std::string_view kinds[] = {"colour", "sky", "image…"};
    if (size_t kind = environment.source.index(); choose(labelled("Type"), kinds, kind)) {
        if (kind == 0) use(vec3(1));
        if (kind == 1) use(Sky());
        requests.choose_environment = kind == 2;
    }
    if (const auto* color = std::get_if<vec3>(&environment.source)) {
        if (vec3 radiance = *color; edit_radiance("Colour", radiance)) use(radiance);
    } else if (const auto* current = std::get_if<Sky>(&environment.source)) {
        Sky sky = *current;
        edit_number("Sun's height", sky.sun_elevation, -10, 90, "%.1f°");
        edit_number("Sun's bearing", sky.sun_azimuth, -180, 180, "%.1f°");
        edit_number("Haze", sky.haze, 0, 10, "%.2f");
        if (sky != *current) use(sky);
    } else {
        wrapped_text(environment.file.filename().string(), colors::faint);
    }
    const bool scales = edit_amount("Intensity", intensity, 0.1f, max_coordinate);
    if (edit_number("Rotation", rotation, -180, 180, "%.1f°") || scales) {
        document.turn_and_scale_environment(rotation, intensity);
    }
}

}  // namespace rayscope::viewer
