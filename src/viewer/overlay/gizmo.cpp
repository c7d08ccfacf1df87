#include "viewer/overlay/gizmo.hpp"

#include <fmt/core.h>

#include <glm/gtx/transform.hpp>
#include <utility>

#include "viewer/overlay/widgets.hpp"

namespace rayscope::viewer {
namespace {

using Handle = Gizmo::Handle;

constexpr ImU32 axis_colors[] = {IM_COL32(235, 80, 80, 255), IM_COL32(90, 190, 70, 255), IM_COL32(70, 130, 245, 255)};
constexpr ImU32 mark_color = IM_COL32(255, 160, 30, 255), outline_color = IM_COL32(0, 0, 0, 150);
constexpr float radius_in_ems = 5.5f, reach_in_ems = 0.6f;

/// More markers than this would hide the picture.
constexpr uint32_t max_markers = 64;

void add_axis_handles(Tool tool, vec3 center, const PictureArea& area, std::vector<Handle>& handles) {
    const float radius = em(radius_in_ems) * area.scale_at(center);
    const auto add = [&](Handle handle, const std::vector<vec3>& offsets) {
        for (const vec3 offset : offsets) {
            if (const auto point = area.project(center + radius * offset)) handle.points.push_back(*point);
        }
        if (handle.points.size() == offsets.size()) handles.push_back(std::move(handle));
    };
    const vec3 view = area.direction_to(center);
    if (tool == Tool::move) {
        add({"move freely", Handle::Kind::plane, area.axes.forward, colors::text}, {vec3(0)});
        if (std::abs(view.y) > 0.1f)
            add({"move on the floor", Handle::Kind::plane, {0, 1, 0}, axis_colors[1]}, {{0.45f, 0, 0.45f}});
    } else if (tool == Tool::scale) {
        add({"scale evenly", Handle::Kind::scale, vec3(0), colors::text}, {vec3(0)});
    }
    for (int i = 0; i < 3; ++i) {
        const vec3 axis = mat3(1)[i];
        const auto name = [&](const char* verb) { return fmt::format("{} {}", verb, "XYZ"[i]); };
        const bool faces_camera = std::abs(view[i]) > 0.97f;
        if (tool == Tool::move && !faces_camera)
            add({name("move"), Handle::Kind::arrow, axis, axis_colors[i]}, {0.2f * axis, axis});
        if (tool == Tool::scale && !faces_camera)
            add({name("scale"), Handle::Kind::scale, axis, axis_colors[i]}, {0.2f * axis, axis});
        if (tool != Tool::rotate) continue;
        // Only the near half of a ring is shown, unless the ring faces the camera.
        const vec3 near = faces_camera ? mat3(1)[(i + 1) % 3] : glm::normalize(view[i] * axis - view);
        std::vector<vec3> ring;
        for (int step = -24; step <= 24; ++step) {
            const float angle = step / 24.0f * (faces_camera ? pi : pi / 2);
            ring.push_back(std::cos(angle) * near + std::sin(angle) * glm::cross(axis, near));
        }
        add({name("rotate"), Handle::Kind::ring, axis, axis_colors[i]}, ring);
    }
}

/// The marker of a light that is out of view stays at the picture's edge. Dragging it fetches the light.
void add_markers(const Document& document, const Selection& selection, const PictureArea& area,
                 std::vector<Handle>& handles) {
    const Scene& scene = document.scene();
    const auto add = [&](Item item, const char* kind) {
        if (is_hidden_light(scene, item) && !selection.contains(item)) return;
        const auto point = area.project(marker_of(scene, document.bounds(), item));
        if (!point || area.size.x < em(4) || area.size.y < em(4)) return;
        const vec2 shown = glm::clamp(*point, area.low + em(1), area.low + area.size - em(1));
        handles.push_back({fmt::format("{} {} marker", kind, item.index + 1),
                           Handle::Kind::plane,
                           area.axes.forward,
                           selection.contains(item) ? mark_color : IM_COL32(255, 235, 150, 255),
                           {shown},
                           item,
                           *point - shown});
    };
    for (uint32_t i = 0; i < std::min<size_t>(scene.lights.size(), max_markers); ++i)
        add({Item::Kind::light, i}, "light");
    for (uint32_t i = 0; i < std::min<size_t>(scene.area_lights.size(), max_markers); ++i) {
        add({Item::Kind::area_light, i}, "area light");
        if (selection.contains({Item::Kind::area_light, i}) || selection.contains({Item::Kind::area_light_target, i}))
            add({Item::Kind::area_light_target, i}, "target");
    }
}

void draw_selected_lights(const Document& document, const Selection& selection, const PictureArea& area) {
    const Scene& scene = document.scene();
    for (const Item item : selection.items) {
        if (item.kind == Item::Kind::light && scene.lights[item.index].type != LightType::point) {
            const vec3 from = marker_of(scene, document.bounds(), item);
            area.draw_line(from, from + em(10) * area.scale_at(from) * scene.lights[item.index].direction, mark_color);
        }
        if (item.kind < Item::Kind::area_light) continue;
        const AreaLight& light = scene.area_lights[item.index];
        const int corners = light.shape == LightShape::disc ? 32 : 4;
        const auto corner = [&](int i) {
            const float angle = pi * (2 * i + 1) / corners, radius = corners == 4 ? std::sqrt(0.5f) : 0.5f;
            return transform_point(scene.instances[light.instance].transform,
                                   radius * vec3(std::cos(angle), 0, std::sin(angle)));
        };
        for (int i = 0; i < corners; ++i) area.draw_line(corner(i), corner(i + 1), mark_color);
        area.draw_line(light.position, light.target, mark_color);
    }
}

void draw_handle(const Handle& handle, bool is_lit) {
    ImDrawList& canvas = PictureArea::canvas();
    const ImU32 color = is_lit ? IM_COL32(255, 220, 60, 255) : handle.color;
    std::vector<ImVec2> line(handle.points.size());
    std::ranges::transform(handle.points, line.begin(), to_imgui);
    canvas.AddPolyline(line.data(), std::ssize(line), color, 0, em(0.18f));
    const vec2 end = handle.points.back(), grip = handle.points[handle.points.size() / 2];
    name_widget(handle.name, to_imgui(grip - em(0.3f)), to_imgui(grip + em(0.3f)));
    if (handle.kind == Handle::Kind::arrow) {
        const vec2 along = em(0.9f) * glm::normalize(end - handle.points[0]), across = 0.4f * vec2(-along.y, along.x);
        canvas.AddTriangleFilled(to_imgui(end + 0.5f * along), to_imgui(end - 0.5f * along + across),
                                 to_imgui(end - 0.5f * along - across), color);
    } else if (handle.kind == Handle::Kind::scale) {
        canvas.AddRectFilled(to_imgui(end - em(0.38f)), to_imgui(end + em(0.38f)), outline_color);
        canvas.AddRectFilled(to_imgui(end - em(0.3f)), to_imgui(end + em(0.3f)), color);
    } else if (handle.kind == Handle::Kind::plane) {
        const float radius = em(handle.marked ? 0.45f : 0.32f);
        canvas.AddCircleFilled(to_imgui(end), radius + em(0.1f), outline_color);
        canvas.AddCircleFilled(to_imgui(end), radius, color);
    }
}

void explain_distant_marker(vec2 marker, const PictureArea& area, bool is_in_use) {
    const char* words = is_in_use ? "out of view; drag to fetch it" : "a light";
    const ImVec2 measured = ImGui::CalcTextSize(words);
    const vec2 size(measured.x, measured.y), margin(em(0.3f), em(0.1f));
    const bool is_on_left = marker.x < area.low.x + 0.5f * area.size.x;
    const vec2 corner = marker + vec2(is_on_left ? em(1.1f) : -em(1.1f) - size.x, -0.5f * size.y);
    PictureArea::canvas().AddRectFilled(to_imgui(corner - margin), to_imgui(corner + size + margin), outline_color,
                                        em(0.25f));
    PictureArea::canvas().AddText(to_imgui(corner), colors::text, words);
}

struct Grab {
    const Handle* handle = nullptr;
    vec2 along{1, 0};
};

/// Of two handles in one place, the earlier one wins.
Grab nearest_handle(const std::vector<Handle>& handles, vec2 cursor) {
    Grab grab;
    float nearest = em(reach_in_ems);
    for (const Handle& handle : handles) {
        for (size_t i = 0; i < handle.points.size(); ++i) {
            const vec2 end = handle.points[i], start = handle.points[i > 0 ? i - 1 : 0], step = end - start;
            const float share =
                step == vec2(0) ? 0 : std::clamp(glm::dot(cursor - start, step) / glm::dot(step, step), 0.0f, 1.0f);
            const float distance = glm::distance(cursor, start + share * step) - (step == vec2(0) ? 0 : 0.01f);
            if (distance >= nearest) continue;
            nearest = distance;
            grab = {&handle, step == vec2(0) ? glm::normalize(vec2(1, -1)) : glm::normalize(step)};
        }
    }
    return grab;
}

}  // namespace

const Box& Gizmo::bounds(const Document& document, const Selection& selection) {
    const std::tuple pose(&document.scene(), document.structure_version(), document.time());
    const bool is_new_pose = std::exchange(pose_, pose) != pose;
    if (is_new_pose) measurer_.forget();
    if (const std::tuple now(document.version(), selection.items);
        std::exchange(measured_, now) != now || is_new_pose) {
        const Scene& scene = document.scene();
        bounds_ = measurer_.of(scene, document.bounds(), selection);
        const std::vector<uint32_t> instances = instances_of(scene, selection);
        outline_to_world_ = instances.empty() ? mat4(1) : scene.instances[instances[0]].transform;
        if (!std::isnormal(glm::determinant(outline_to_world_))) outline_to_world_ = mat4(1);
        outline_ = measurer_.of(scene, document.bounds(), selection, glm::inverse(outline_to_world_));
    }
    return bounds_;
}

std::vector<Handle> Gizmo::handles(const Document& document, const State& state, const PictureArea& area) {
    std::vector<Handle> all;
    if (const Box& box = bounds(document, state.selection); !box.empty())
        add_axis_handles(state.tool, box.center(), area, all);
    add_markers(document, state.selection, area, all);
    return all;
}

mat4 Gizmo::change_for(const PictureArea& area, vec2 cursor, bool snaps) const {
    const auto in_steps = [&](auto value, float step) { return snaps ? glm::round(value / step) * step : value; };
    const Handle& handle = drag_->handle;
    const vec3 center = drag_->bounds.center();
    const float radii = glm::dot(cursor - drag_->grabbed, drag_->along) / em(radius_in_ems);
    if (handle.kind == Handle::Kind::ring)
        return glm::translate(center) * glm::rotate(in_steps(radii, pi / 12), handle.axis) * glm::translate(-center);
    if (handle.kind == Handle::Kind::scale) {
        // What stands on a floor stays there.
        const vec3 foot(center.x, drag_->bounds.min.y, center.z);
        const float factor = std::max(in_steps(std::exp2(radii), 0.1f), snaps ? 0.1f : 1e-3f);
        const vec3 scale = handle.axis == vec3(0) ? vec3(factor) : 1.0f + (factor - 1) * handle.axis;
        return glm::translate(foot) * glm::scale(scale) * glm::translate(-foot);
    }
    // An arrow is followed in the plane through it that faces the camera best.
    const vec3 view = area.direction_to(center);
    const bool is_arrow = handle.kind == Handle::Kind::arrow;
    const vec3 normal = is_arrow ? glm::normalize(view - glm::dot(view, handle.axis) * handle.axis) : handle.axis;
    const auto from = area.point_in_plane(drag_->grabbed, center, normal),
               to = area.point_in_plane(cursor, center, normal);
    if (!from || !to) return drag_->change;
    const float step = std::pow(10.0f, std::round(std::log10(em(1) * area.scale_at(center))));
    const vec3 motion = *to - *from;
    return glm::translate(in_steps(is_arrow ? motion * handle.axis : motion - glm::dot(motion, normal) * normal, step));
}

bool Gizmo::show(Document& document, State& state, const PictureArea& area, const std::optional<LeftPress>& press) {
    const bool is_new_press = !std::exchange(is_pressed_, press && !press->is_released) && press;
    if (!press || (drag_ && drag_->structure != document.structure_version())) drag_.reset();
    if (!state.shows_editor || !state.shows_markers || state.shows_render_panel) {
        drag_.reset();
        return false;
    }
    if (is_new_press && !press->shift) {
        const vec2 grabbed = area.low + press->from * area.size;
        const std::vector<Handle> all = handles(document, state, area);
        if (const auto [handle, along] = nearest_handle(all, grabbed); handle) {
            if (handle->marked) state.selection.choose(*handle->marked, press->control);
            drag_.emplace(Drag{*handle, Move(document.scene(), document.bounds(), state.selection),
                               bounds(document, state.selection), grabbed + handle->overshoot, along, mat4(1),
                               document.structure_version()});
            document.end_gesture();
        }
    }
    const bool takes_press = drag_.has_value();
    if (drag_ && !press->is_click && !drag_->bounds.empty()) {
        const mat4 change = change_for(area, area.low + press->to * area.size, state.snaps != ImGui::GetIO().KeyCtrl);
        if (std::exchange(drag_->change, change) != change) document.arrange(drag_->move.by(change));
    }
    if (drag_ && press->is_released) drag_.reset();

    PictureArea::canvas().PushClipRect(to_imgui(area.low), to_imgui(area.low + area.size));
    if (std::ranges::any_of(state.selection.items, &Item::has_surfaces) && !bounds(document, state.selection).empty())
        area.draw_box(outline_, outline_to_world_, mark_color);
    draw_selected_lights(document, state.selection, area);
    const std::vector<Handle> all = handles(document, state, area);
    const Handle* hovered = nearest_handle(all, {ImGui::GetMousePos().x, ImGui::GetMousePos().y}).handle;
    // The markers in a corner coincide, so they share a label.
    std::map<std::pair<float, float>, bool> is_in_use;
    for (const Handle& handle : all) {
        draw_handle(handle, drag_ ? handle.name == drag_->handle.name : &handle == hovered);
        if (handle.overshoot == vec2(0)) continue;
        is_in_use[{handle.points[0].x, handle.points[0].y}] |=
            &handle == hovered || state.selection.contains(*handle.marked);
    }
    for (const auto& [at, is_used] : is_in_use) explain_distant_marker({at.first, at.second}, area, is_used);
    PictureArea::canvas().PopClipRect();
    return takes_press;
}

}  // namespace rayscope::viewer
