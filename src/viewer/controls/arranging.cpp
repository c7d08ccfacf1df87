#include "viewer/controls/arranging.hpp"

#include "scene/animation.hpp"
#include "scene/staging.hpp"
#include "scene/transforms.hpp"

namespace rayscope::viewer {
namespace {

/// The selection, sorted into what a Restructuring takes.
struct Targets {
    Targets(const Scene& scene, const Selection& selection) {
        for (const auto [kind, index] : selection.items) {
            if (kind == Item::Kind::object) objects.insert(index);
            if (kind == Item::Kind::light) lights.insert(index);
            if (kind >= Item::Kind::area_light) area_lights.insert(index);
            if (kind != Item::Kind::part) continue;
            const Origin origin = scene.labels[index].origin;
            if (!selection.contains({Item::Kind::object, origin.object})) parts[origin.object].insert(origin.index);
        }
    }

    bool need_restructuring() const { return !objects.empty() || !parts.empty() || !area_lights.empty(); }

    std::set<uint32_t, std::greater<>> objects, lights, area_lights;
    std::map<uint32_t, std::set<uint32_t>> parts;  ///< of each object
};

/// Selects the objects and the area lights that are new since `scene`.
Workspace::Selector additions_to(const Scene& scene) {
    return [objects = scene.objects.size(), lights = scene.area_lights.size()](const Scene& next) {
        Selection added;
        for (uint32_t i = objects; i < next.objects.size(); ++i) added.items.push_back({Item::Kind::object, i});
        for (uint32_t i = lights; i < next.area_lights.size(); ++i) added.items.push_back({Item::Kind::area_light, i});
        return added;
    };
}

/// The same, but it also moves the view back if that does not show them.
Workspace::Selector additions_in_view(const Scene& scene, State& state) {
    return [select = additions_to(scene), &state](const Scene& next) {
        Selection added = select(next);
        const Box box = SelectionBounds().of(next, {}, added);
        if (box.empty()) return added;
        const Camera fitted =
            fitted_to(merged(box, {2.0f * state.camera.target - box.max, 2.0f * state.camera.target - box.min}),
                      state.picture_aspect, state.camera);
        if (glm::distance(fitted.position, fitted.target) > glm::distance(state.camera.position, state.camera.target))
            state.camera = fitted_to(framing_bounds(next), state.picture_aspect, state.camera);
        return added;
    };
}

/// Returns the direction and the distance from the view's target to a new light.
std::pair<vec3, float> key_light_for(const Camera& camera) {
    const CameraAxes axes = axes_of(camera);
    return {glm::normalize(0.9f * axes.up - 0.8f * axes.right - 0.7f * axes.forward),
            0.7f * glm::distance(camera.position, camera.target)};
}

float lowest_point(const Scene& scene, std::span<const uint32_t> instances) {
    float lowest = infinity;
    for (const uint32_t index : instances) {
        const auto& [mesh, transform] = scene.instances[index];
        for (const Part& part : scene.meshes[mesh].parts) {
            for (const vec3 position : posed_positions(scene, part.geometry))
                lowest = std::min(lowest, transform_point(transform, position).y);
        }
    }
    return lowest;
}

}  // namespace

void add_shape(Workspace& workspace, State& state, std::string_view shape) {
    workspace.restructure(
        "the shape", [shape, camera = state.camera](Restructuring& next) { next.add_shape(shape, camera); },
        additions_in_view(workspace.document()->scene(), state));
}

void add_model(Workspace& workspace, State& state, const std::filesystem::path& file) {
    workspace.restructure(
        "the model", [file, camera = state.camera](Restructuring& next) { next.add_model(file, camera); },
        additions_in_view(workspace.document()->scene(), state));
}

void add_floor(Workspace& workspace) {
    workspace.restructure("the floor", &Restructuring::add_floor, additions_to(workspace.document()->scene()));
}

// The lights are bright enough to add about a half to a white surface.

void add_light(Workspace& workspace, State& state, LightType type) {
    const auto [direction, distance] = key_light_for(state.camera);
    std::vector<Light> lights = workspace.document()->scene().lights;
    state.selection = {{{Item::Kind::light, static_cast<uint32_t>(lights.size())}}};
    lights.push_back({.type = type,
                      .intensity = vec3(0.5f * pi * (type == LightType::directional ? 1 : distance * distance)),
                      .position = state.camera.target + distance * direction,
                      .direction = -direction});
    workspace.document()->set_lights(std::move(lights));
}

void add_area_light(Workspace& workspace, const State& state, LightShape shape) {
    const auto [direction, distance] = key_light_for(state.camera);
    const AreaLight light{shape, state.camera.target + distance * direction, state.camera.target, vec2(0.4f * distance),
                          vec3(10)};
    workspace.restructure(
        "the light", [light](Restructuring& next) { next.add_area_light(light); },
        additions_to(workspace.document()->scene()));
}

void duplicate_selection(Workspace& workspace, State& state) {
    const Scene& scene = workspace.document()->scene();
    const Targets targets(scene, state.selection);
    if (!targets.lights.empty()) {
        std::vector<Light> lights = scene.lights;
        state.selection = {};
        for (const uint32_t index : targets.lights) {
            state.selection.items.push_back({Item::Kind::light, static_cast<uint32_t>(lights.size())});
            lights.push_back(scene.lights[index]);
        }
        workspace.document()->set_lights(std::move(lights));
    }
    if (!targets.need_restructuring()) return;
    const auto edit = [targets, panels = scene.area_lights](Restructuring& next) {
        for (const uint32_t object : targets.objects) next.duplicate(object);
        for (const auto& [object, parts] : targets.parts) next.duplicate(object, parts);
        for (const uint32_t index : targets.area_lights) next.add_area_light(panels[index]);
    };
    workspace.restructure("the copy", edit, additions_to(scene));
}

void delete_selection(Workspace& workspace, State& state) {
    const Scene& scene = workspace.document()->scene();
    const Targets targets(scene, std::exchange(state.selection, {}));
    if (!targets.lights.empty()) {
        std::vector<Light> lights = scene.lights;
        for (const uint32_t index : targets.lights) lights.erase(lights.begin() + index);
        workspace.document()->set_lights(std::move(lights));
    }
    if (!targets.need_restructuring()) return;
    const auto edit = [targets](Restructuring& next) {
        for (const auto& [object, parts] : targets.parts) next.set_parts_hidden(object, parts, true);
        for (const uint32_t index : targets.area_lights) next.remove_area_light(index);
        for (const uint32_t object : targets.objects) next.remove(object);
    };
    workspace.restructure("the deletion", edit, [](const Scene&) { return Selection(); });
}

void hide_selection(Workspace& workspace, State& state) {
    const Scene& scene = workspace.document()->scene();
    const Targets targets(scene, state.selection);
    const auto shines = [&](Item item) { return !item.has_surfaces() && !is_hidden_light(scene, item); };
    const bool hides =
        !instances_of(scene, state.selection).empty() || std::ranges::any_of(state.selection.items, shines);
    if (!targets.lights.empty() || !targets.area_lights.empty())
        workspace.document()->arrange(with_lights_hidden(scene, state.selection.items, hides));
    if (targets.objects.empty() && targets.parts.empty()) return;
    std::erase_if(state.selection.items, [](Item item) { return item.kind == Item::Kind::part; });
    workspace.restructure(hides ? "the hiding" : "the showing", [=](Restructuring& next) {
        for (const uint32_t object : targets.objects) next.set_hidden(object, hides);
        for (const auto& [object, parts] : targets.parts) next.set_parts_hidden(object, parts, true);
    });
}

void drop_selection(Workspace& workspace, State& state) {
    Document& document = *workspace.document();
    const Scene& scene = document.scene();
    const std::vector<uint32_t> selected = instances_of(scene, state.selection);
    std::vector<uint32_t> others;
    for (uint32_t i = 0; i < scene.instances.size(); ++i) {
        if (!std::ranges::binary_search(selected, i) && !is_staging(scene, scene.instances[i])) others.push_back(i);
    }
    const std::optional<float> ground = ground_height(scene);
    const float floor = ground ? *ground : others.empty() ? 0 : lowest_point(scene, others);
    // Each object falls by itself, and selected parts fall together.
    std::map<uint32_t, std::vector<uint32_t>> groups;
    for (const uint32_t instance : selected) groups[scene.labels[instance].origin.object].push_back(instance);
    Arrangement dropped;
    for (const auto& [object, instances] : groups) {
        const mat4 fall = compose({0, floor - lowest_point(scene, instances), 0}, mat3(1), vec3(1));
        for (const uint32_t i : instances) dropped.instances.emplace_back(i, fall * scene.instances[i].transform);
    }
    if (!dropped.instances.empty()) document.arrange(std::move(dropped));
}

void frame_selection(Workspace& workspace, State& state) {
    const Document& document = *workspace.document();
    Box box = SelectionBounds().of(document.scene(), document.bounds(), state.selection);
    // A light by itself is only a point.
    if (box.empty() || max_component(box.size()) == 0) box.grow(framing_bounds(document.scene()));
    if (box.empty() || max_component(box.size()) == 0) return;
    state.camera = fitted_to(box, state.picture_aspect, state.camera);
}

}  // namespace rayscope::viewer
