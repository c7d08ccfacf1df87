#include "viewer/overlay/picture_area.hpp"

#include "viewer/overlay/widgets.hpp"

namespace rayscope::viewer {

PictureArea::PictureArea(vec2 corner, vec2 extent, const Camera& seen_through)
    : low(corner), size(extent), camera(seen_through), axes(axes_of(seen_through)) {}

float PictureArea::scale_at(vec3 point) const {
    return 2 * half_image_height(camera) * (camera.orthographic_height > 0 ? 1 : depth_of(point)) / size.y;
}

vec3 PictureArea::direction_to(vec3 point) const {
    return camera.orthographic_height > 0 ? axes.forward : glm::normalize(point - camera.position);
}

std::optional<vec2> PictureArea::project(vec3 point) const {
    if (!(depth_of(point) > 0.5f * nearest())) return std::nullopt;
    const vec3 offset = point - camera.position;
    return low + 0.5f * size + vec2(glm::dot(offset, axes.right), -glm::dot(offset, axes.up)) / scale_at(point);
}

std::optional<vec3> PictureArea::point_in_plane(vec2 position, vec3 point, vec3 normal) const {
    const vec2 offset = (position - low - 0.5f * size) * 2.0f * half_image_height(camera) / size.y;
    const vec3 across = offset.x * axes.right - offset.y * axes.up;
    const bool is_parallel = camera.orthographic_height > 0;
    const vec3 origin = camera.position + (is_parallel ? across : vec3(0)),
               direction = axes.forward + (is_parallel ? vec3(0) : across);
    const float slope = glm::dot(direction, normal), distance = glm::dot(point - origin, normal) / slope;
    // Near the plane's horizon, the slightest motion would throw things far away.
    if (std::abs(slope) < 0.02f || !(distance > 0)) return std::nullopt;
    return origin + distance * direction;
}

void PictureArea::draw_line(vec3 from, vec3 to, ImU32 color) const {
    if (depth_of(from) > depth_of(to)) std::swap(from, to);
    if (depth_of(to) <= nearest()) return;
    if (depth_of(from) < nearest())
        from = glm::mix(from, to, (nearest() - depth_of(from)) / (depth_of(to) - depth_of(from)));
    if (const auto a = project(from), b = project(to); a && b)
        canvas().AddLine(to_imgui(*a), to_imgui(*b), color, em(0.08f));
}

void PictureArea::draw_box(const Box& box, const mat4& to_world, ImU32 color) const {
    const auto corner = [&](int bits) {
        return transform_point(to_world, glm::mix(box.min, box.max, glm::bvec3(bits & 1, bits & 2, bits & 4)));
    };
    for (int from = 0; from < 8; ++from) {
        for (const int axis : {1, 2, 4}) {
            if (!(from & axis)) draw_line(corner(from), corner(from | axis), color);
        }
    }
}

}  // namespace rayscope::viewer
