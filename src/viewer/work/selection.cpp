#include "viewer/work/selection.hpp"

#include "scene/animation.hpp"
#include "scene/transforms.hpp"

namespace rayscope::viewer {
namespace {

using enum Item::Kind;

vec3 marker_of_light(const Light& shining, const Box& bounds) {
    if (shining.type != LightType::directional) return shining.position;
    return bounds.empty() ? -shining.direction
                          : bounds.center() - 0.6f * glm::length(bounds.size()) * shining.direction;
}

void move_light(const mat4& change, const Box& bounds, Light& moved) {
    const vec3 marker = transform_point(change, marker_of_light(moved, bounds));
    vec3 direction = mat3(change) * moved.direction;
    if (moved.type != LightType::directional) {
        moved.position = clamped_point(marker, max_coordinate);
    } else if (mat3(change) == mat3(1)) {
        direction = (bounds.empty() ? vec3(0) : bounds.center()) - marker;
    }
    if (unit_or_zero(direction) != vec3(0)) moved.direction = unit_or_zero(direction);
}

void move_area_light(const mat4& change, AreaLight& moved) {
    const CameraAxes axes = axes_of({.position = moved.position, .target = moved.target});
    const vec2 growth(glm::length(mat3(change) * axes.right), glm::length(mat3(change) * axes.up));
    if (glm::distance(growth, vec2(1)) > 1e-5f) {
        moved.size = glm::clamp(moved.size * growth, 1e-12f, max_coordinate);
        return;
    }
    if (mat3(change) != mat3(1)) moved.target = transform_point(change, moved.target);
    moved.position = transform_point(change, moved.position);
}

}  // namespace

void Selection::choose(Item item, bool adds) {
    if (!adds) items.clear();
    if (std::erase(items, item) == 0) items.push_back(item);
}

void Selection::keep_existing(const Scene& scene) {
    std::erase_if(items, [&](Item item) {
        return item.index >= (item.kind == object  ? scene.objects.size()
                              : item.kind == part  ? scene.labels.size()
                              : item.kind == light ? scene.lights.size()
                                                   : scene.area_lights.size());
    });
}

std::pair<uint32_t, uint32_t> instances_of_object(const Scene& scene, uint32_t index) {
    const auto found = std::ranges::equal_range(scene.labels, index, {},
                                                [](const InstanceLabel& label) { return label.origin.object; });
    return {found.begin() - scene.labels.begin(), found.end() - scene.labels.begin()};
}

std::vector<uint32_t> instances_of(const Scene& scene, const Selection& selection) {
    std::vector<uint32_t> instances;
    for (const auto [kind, index] : selection.items) {
        if (kind == part) instances.push_back(index);
        if (kind != object) continue;
        for (auto [instance, end] = instances_of_object(scene, index); instance < end; ++instance)
            instances.push_back(instance);
    }
    std::ranges::sort(instances);
    instances.erase(std::unique(instances.begin(), instances.end()), instances.end());
    return instances;
}

vec3 marker_of(const Scene& scene, const Box& bounds, Item item) {
    if (item.kind == light) return marker_of_light(scene.lights[item.index], bounds);
    const AreaLight& panel = scene.area_lights[item.index];
    return item.kind == area_light ? panel.position : panel.target;
}

Box SelectionBounds::of(const Scene& scene, const Box& scene_bounds, const Selection& selection, const mat4& to_space) {
    Box box;
    for (const uint32_t index : instances_of(scene, selection)) {
        const auto& [mesh, transform] = scene.instances[index];
        Box& own = meshes_[mesh];
        for (const Part& piece : own.empty() ? std::span(scene.meshes[mesh].parts) : std::span<const Part>()) {
            for (const vec3 position : posed_positions(scene, piece.geometry)) own.grow(position);
        }
        box.grow(transform_box(to_space * transform, own));
    }
    for (const Item item : selection.items) {
        if (!item.has_surfaces()) box.grow(transform_point(to_space, marker_of(scene, scene_bounds, item)));
    }
    return box;
}

Move::Move(const Scene& scene, const Box& bounds, Selection selection)
    : selection_(std::move(selection)), bounds_(bounds) {
    for (const uint32_t index : instances_of(scene, selection_))
        start_.instances.emplace_back(index, scene.instances[index].transform);
    for (const Item item : selection_.items) {
        if (item.kind == light && start_.lights.empty()) start_.lights = scene.lights;
        if (item.kind >= area_light) start_.area_lights = scene.area_lights;
    }
}

Arrangement Move::by(const mat4& change) const {
    Arrangement next = start_;
    for (auto& [index, transform] : next.instances) transform = glm::dmat4(change) * glm::dmat4(transform);
    for (const auto [kind, index] : selection_.items) {
        if (kind == light) move_light(change, bounds_, next.lights[index]);
        if (kind == area_light) move_area_light(change, next.area_lights[index]);
        if (kind == area_light_target)
            next.area_lights[index].target = transform_point(change, start_.area_lights[index].target);
    }
    return next;
}

bool is_hidden_light(const Scene& scene, Item light) {
    return light.kind == Item::Kind::light ? scene.lights[light.index].is_hidden
                                           : scene.area_lights[light.index].is_hidden;
}

Arrangement with_lights_hidden(const Scene& scene, std::span<const Item> items, bool hides) {
    Arrangement next{.lights = scene.lights, .area_lights = scene.area_lights};
    for (const auto [kind, index] : items) {
        if (kind == Item::Kind::light) next.lights[index].is_hidden = hides;
        if (kind >= Item::Kind::area_light) next.area_lights[index].is_hidden = hides;
    }
    return next;
}

}  // namespace rayscope::viewer
