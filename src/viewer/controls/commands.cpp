#include "viewer/controls/commands.hpp"

#include <GLFW/glfw3.h>

#include "viewer/controls/arranging.hpp"

namespace rayscope::viewer {
namespace {

using Target = const CommandTarget&;

bool has_scene(Target target) {
    return target.workspace.document() != nullptr;
}

bool can_add(Target target) {
    return has_scene(target) && !target.workspace.is_restructuring();
}

bool has_selection(Target target) {
    return can_add(target) && !target.state.selection.items.empty();
}

auto request(bool Requests::*flag) {
    return [flag](Target target) { target.requests.*flag = true; };
}

auto arranging(void (*command)(Workspace&, State&)) {
    return [command](Target target) { command(target.workspace, target.state); };
}

template <class Adder, class Kind>
Command adding(const char* label, Adder add, Kind kind) {
    return {"Add", label, "", {}, [=](Target target) { add(target.workspace, target.state, kind); }, can_add};
}

Command toggling(std::string_view menu, const char* label, const char* keys, int key, bool State::*flag) {
    return {menu, label, keys, {key}, [flag](Target target) { target.state.*flag ^= true; }, {}, flag};
}

Command tool(const char* label, const char* keys, int key, Tool chosen) {
    return {"Edit", label, keys, {key}, [chosen](Target target) { target.state.tool = chosen; }};
}

auto step_camera(size_t step) {
    return [step](Target target) {
        target.state.use_camera(*target.workspace.document(), target.state.camera_index + step);
    };
}

auto scale_picture(float factor) {
    return [factor](Target target) {
        target.state.render_scale = std::clamp(factor * target.state.render_scale, min_render_scale, 1.0f);
    };
}

void toggle_panels(Target target) {
    target.state.shows_editor = target.state.shows_overlay ^= true;
    target.state.shows_render_panel = false;
}

void toggle_preview(Target target) {
    Integrator& integrator = target.state.trace.integrator;
    integrator = integrator == Integrator::preview ? Integrator::path : Integrator::preview;
}

void next_layer(Target target) {
    Layer& layer = target.state.trace.layer;
    layer = static_cast<Layer>((static_cast<size_t>(layer) + 1) % viewable_layers().size());
}

constexpr Keystroke with_control(int key, bool shift = false) {
    return {key, shift, true};
}

Command first(Command command) {
    command.starts_group = true;
    return command;
}

}  // namespace

std::span<const Command> commands() {
    const auto can_undo = [](Target target) { return has_scene(target) && target.workspace.document()->can_undo(); };
    const auto can_redo = [](Target target) { return has_scene(target) && target.workspace.document()->can_redo(); };
    static const Command table[] = {
        {"File", "Open…", "Ctrl+O", with_control(GLFW_KEY_O), request(&Requests::open)},
        {"File", "Reload", "Ctrl+R", with_control(GLFW_KEY_R), request(&Requests::reload), has_scene},
        {"File", "Save", "Ctrl+S", with_control(GLFW_KEY_S), request(&Requests::save), has_scene},
        {"File", "Save as…", "Ctrl+Shift+S", with_control(GLFW_KEY_S, true), request(&Requests::save_as), has_scene},
        first(toggling("File", "Render…", "F11", GLFW_KEY_F11, &State::shows_render_panel)),
        {"File", "Save the picture", "F12", {GLFW_KEY_F12}, request(&Requests::save_picture)},
        {"File", "Save the window", "Shift+F12", {GLFW_KEY_F12, true}, request(&Requests::save_window)},
        first({"File", "Quit", "Ctrl+Q", with_control(GLFW_KEY_Q), request(&Requests::quit)}),

        {"Edit", "Undo", "Ctrl+Z", with_control(GLFW_KEY_Z), request(&Requests::undo), can_undo},
        {"Edit", "Redo", "Ctrl+Shift+Z", with_control(GLFW_KEY_Z, true), request(&Requests::redo), can_redo},
        first({"Edit", "Duplicate", "Ctrl+D", with_control(GLFW_KEY_D), arranging(duplicate_selection), has_selection}),
        {"Edit", "Hide or show", "Ctrl+H", with_control(GLFW_KEY_H), arranging(hide_selection), has_selection},
        {"Edit", "Delete", "Delete", {GLFW_KEY_DELETE}, arranging(delete_selection), has_selection},
        {"Edit", "Drop to the floor", "G", {GLFW_KEY_G}, arranging(drop_selection), has_selection},
        first(tool("Move", "1", GLFW_KEY_1, Tool::move)),
        tool("Rotate", "2", GLFW_KEY_2, Tool::rotate),
        tool("Scale", "3", GLFW_KEY_3, Tool::scale),
        toggling("Edit", "Snap to steps", "4", GLFW_KEY_4, &State::snaps),
        toggling("Edit", "Click selects parts", "5", GLFW_KEY_5, &State::picks_parts),

        {"Add", "Floor", "", {}, [](Target target) { add_floor(target.workspace); }, can_add},
        {"Add", "Model…", "Ctrl+I", with_control(GLFW_KEY_I), request(&Requests::add_model), can_add},
        first(adding("Rectangular light", add_area_light, LightShape::rectangle)),
        adding("Round light", add_area_light, LightShape::disc),
        adding("Spot light", add_light, LightType::spot),
        adding("Point light", add_light, LightType::point),
        adding("Directional light", add_light, LightType::directional),
        first(adding("Box", add_shape, "box")),
        adding("Sphere", add_shape, "sphere"),
        adding("Cylinder", add_shape, "cylinder"),
        adding("Torus", add_shape, "torus"),

        {"View", "Frame the selection", "Z", {GLFW_KEY_Z}, arranging(frame_selection), has_scene},
        {"View", "Reset the view", "R", {GLFW_KEY_R}, step_camera(0), has_scene},
        {"View", "Next camera", "C", {GLFW_KEY_C}, step_camera(1), has_scene},
        toggling("View", "Play", "K", GLFW_KEY_K, &State::is_playing),
        first(toggling("View", "Denoise", "F", GLFW_KEY_F, &State::denoises)),
        {"View", "Preview or path tracing", "P", {GLFW_KEY_P}, toggle_preview},
        {"View", "Next layer", "L", {GLFW_KEY_L}, next_layer},
        {"View", "Halve the render scale", "-", {GLFW_KEY_MINUS}, scale_picture(0.5f)},
        {"View", "Double the render scale", "=", {GLFW_KEY_EQUAL}, scale_picture(2)},
        first(toggling("View", "Editor", "Tab", GLFW_KEY_TAB, &State::shows_editor)),
        toggling("View", "Markers and gizmo", "M", GLFW_KEY_M, &State::shows_markers),
        {"View", "Hide or show all panels", "H", {GLFW_KEY_H}, toggle_panels},

        toggling("Measure", "Details of the timings", "J", GLFW_KEY_J, &State::shows_details),
        {"Measure",
         "Switch between A and B",
         "Space",
         {GLFW_KEY_SPACE},
         [](Target target) { target.state.side_index ^= 1; }},
        {"Measure", "Test whether B is faster", "T", {GLFW_KEY_T}, request(&Requests::test)},
        {"Measure", "Restart the sampling", "N", {GLFW_KEY_N}, request(&Requests::restart)},
        first(toggling("Measure", "Value at the cursor", "X", GLFW_KEY_X, &State::inspects_pixel)),
        toggling("Measure", "OpenCL calls and objects", "I", GLFW_KEY_I, &State::shows_runtime),
        toggling("Measure", "Vsync", "V", GLFW_KEY_V, &State::vsync),

        toggling("Help", "Mouse and keys", "F1", GLFW_KEY_F1, &State::shows_help),
    };
    return table;
}

std::span<const std::pair<const char*, const char*>> gestures() {
    static constexpr std::pair<const char*, const char*> table[] = {
        {"Left drag", "Orbit"},
        {"Middle or Shift + left drag", "Pan"},
        {"Wheel", "Move closer or away"},
        {"Right drag", "Look around; the wheel then sets the flying speed"},
        {"W A S D, Q E", "Fly; faster with Shift"},
        {"Click", "Select"},
        {"Ctrl + click", "Select one more"},
        {"Drag a handle or a marker", "Move, rotate or scale; with Ctrl, in steps"},
        {"Ctrl + click on a number", "Type its value"},
        {"Double click", "Orbit about that point"},
        {"Shift + click", "Focus the lens there"},
        {"Ctrl + left drag", "Render only that rectangle; Ctrl + click ends that"},
        {"Drop a file", "Open it, or light the scene with it"},
        {"H", "Hide or show the panels and the menus, which list the other keys"},
        {"Esc", "Close a panel, cancel a load, deselect, or quit"},
    };
    return table;
}

bool press_key(Keystroke press, const CommandTarget& target) {
    target.requests.escape |= press.key == GLFW_KEY_ESCAPE;
    const auto table = commands();
    auto found = std::ranges::find(table, press, &Command::press);
    // Shift may be held only to fly faster, so a press that has no command with Shift is tried without it.
    if (found == table.end())
        found = std::ranges::find(table, Keystroke{press.key, false, press.control}, &Command::press);
    if (found == table.end()) return true;
    if (!found->can_run(target)) return false;
    found->action(target);
    return true;
}

}  // namespace rayscope::viewer
