#pragma once

#include <imgui.h>

#include <optional>

#include "scene/camera.hpp"

namespace rayscope::viewer {

inline ImVec2 to_imgui(vec2 point) {
    return {point.x, point.y};
}

/// The part of the window that shows the picture, in ImGui's units, and the camera that it is seen through.
class PictureArea {
public:
    PictureArea(vec2 corner, vec2 extent, const Camera& seen_through);

    /// Returns nothing for a point behind the camera.
    std::optional<vec2> project(vec3 point) const;

    /// The point that is seen at `position`, and lies in the plane through `point` that has this normal.
    std::optional<vec3> point_in_plane(vec2 position, vec3 point, vec3 normal) const;

    /// The length in the scene that looks one unit long at this point.
    float scale_at(vec3 point) const;

    /// The direction in which the camera sees the point.
    vec3 direction_to(vec3 point) const;

    /// Draws the part of a line that lies in front of the camera.
    void draw_line(vec3 from, vec3 to, ImU32 color) const;
    void draw_box(const Box& box, const mat4& to_world, ImU32 color) const;

    /// It lies under all the panels.
    static ImDrawList& canvas() { return *ImGui::GetBackgroundDrawList(); }

    const vec2 low, size;
    const Camera camera;
    const CameraAxes axes;

private:
    float depth_of(vec3 point) const { return glm::dot(point - camera.position, axes.forward); }
    float nearest() const { return 1e-2f * glm::distance(camera.position, camera.target); }
};

}  // namespace rayscope::viewer
