#include <fmt/core.h>

#include <utility>

#include "viewer/overlay/panels.hpp"
#include "viewer/overlay/widgets.hpp"

namespace rayscope::viewer {
namespace {

/// Projects a line segment in world space onto the screen, and draws the part that lies in front of the camera.
void draw_line(const Camera& camera, vec3 from, vec3 to) {
    const CameraAxes axes = axes_of(camera);
    const mat3 to_camera = glm::transpose(mat3(axes.right, -axes.up, axes.forward));
    vec3 a = to_camera * (from - camera.position), b = to_camera * (to - camera.position);
    const float nearest = 1e-2f * glm::distance(camera.position, camera.target);
    if (a.z > b.z) std::swap(a, b);
    if (b.z <= nearest) return;
    if (a.z < nearest) a = glm::mix(a, b, (nearest - a.z) / (b.z - a.z));
    const auto on_screen = [&](vec3 point) {
        const ImVec2 display = ImGui::GetIO().DisplaySize;
        const float height = camera.orthographic_height > 0 ? camera.orthographic_height
                                                            : 2 * point.z * std::tan(glm::radians(camera.fov) / 2);
        return ImVec2(display.x / 2 + point.x / height * display.y, display.y / 2 + point.y / height * display.y);
    };
    ImGui::GetBackgroundDrawList()->AddLine(on_screen(a), on_screen(b), colors::warning, em(0.1f));
}

}  // namespace

void mark_region(const WindowRectangle& region) {
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    ImGui::GetBackgroundDrawList()->AddRect({region.low.x * display.x, region.low.y * display.y},
                                            {region.high.x * display.x, region.high.y * display.y}, colors::accent);
}

void mark_pixel(const Picked& picked, const Scene& scene) {
    ImGui::BeginTooltip();
    text(fmt::format("Pixel {}, {}", picked.pixel.x, picked.pixel.y), colors::faint);
    const vec4 value = picked.value;
    text(fmt::format("{:.4g}   {:.4g}   {:.4g}   alpha {:.3g}", value.r, value.g, value.b, value.a));
    if (const auto& surface = picked.surface; surface && surface->instance < scene.instances.size()) {
        text(name_of_instance(scene, surface->instance.value_or(0)), colors::accent);
        text("at " + describe_in_file_space(surface->position, scene.world_offset, 4), colors::faint);
    }
    ImGui::EndTooltip();
}

void SelectionMark::show(const Document& document, uint32_t instance, const Camera& camera) {
    const Scene& scene = document.scene();
    const Mesh& mesh = scene.meshes[scene.instances[instance].mesh];
    if (const std::tuple now(&mesh, document.time()); std::exchange(measured_, now) != now) {
        box_ = {};
        for (const Part& part : mesh.parts) {
            for (const vec3 position : posed_positions(scene, part.geometry)) box_.grow(position);
        }
    }
    const auto corner = [&](int bits) {
        return transform_point(scene.instances[instance].transform,
                               glm::mix(box_.min, box_.max, glm::bvec3(bits & 1, bits & 2, bits & 4)));
    };
    for (int from = 0; from < 8; ++from) {
        for (const int axis : {1, 2, 4}) {
            if (!(from & axis)) draw_line(camera, corner(from), corner(from | axis));
        }
    }
}

}  // namespace rayscope::viewer
