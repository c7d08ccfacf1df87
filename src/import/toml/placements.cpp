#include "import/limits.hpp"
#include "import/recentring.hpp"
#include "import/toml/scene_file.hpp"
#include "import/toml/sections.hpp"
#include "import/transforms.hpp"
#include "scene/transforms.hpp"

namespace rayscope::import {
namespace {

void read_grid(Table& grid, Placements& placements) {
    const Value counts = grid.require("count");
    const auto count = counts.vector<glm::ivec3>({1, max_instances});
    placements.step = grid.require("step").vector_or_number<glm::dvec3>();
    const double total = static_cast<double>(placements.cell.size()) * count.x * count.y * count.z;
    if (total > max_instances) {
        counts.fail(fmt::format("makes {:.0f} instances, more than the limit of {}", total, max_instances));
    }
    placements.count = count;
}

template <class Item>
void move_to_end(std::vector<Item>& from, std::vector<Item>& to) {
    to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

void merge_animation(Scene& model, Scene& scene) {
    Animation &from = model.animation, &to = scene.animation;
    const auto renumber = [&](uint32_t& node) { node += to.transforms.size(); };
    for (AnimatedNode& animated : from.nodes) renumber(animated.node);
    for (NodeLink& link : from.links) {
        renumber(link.node);
        renumber(link.parent);
    }
    for (MovingInstance& moving : from.instances) renumber(moving.node);
    for (Skin& skin : from.skins) std::ranges::for_each(skin.nodes, renumber);
    const auto renumber_mount = [&](auto& item) {
        if (item.mount) renumber(item.mount->node);
    };
    std::ranges::for_each(model.lights, renumber_mount);
    std::ranges::for_each(model.cameras, renumber_mount);
    for (Deformation& deformation : from.deformations) {
        deformation.geometry += scene.geometries.size();
        if (deformation.skin) *deformation.skin += to.skins.size();
    }
    to.duration = std::max(to.duration, from.duration);
    if (from.precision == Precision::doubles) to.precision = from.precision;
    move_to_end(from.transforms, to.transforms);
    move_to_end(from.nodes, to.nodes);
    move_to_end(from.links, to.links);
    move_to_end(from.skins, to.skins);
    move_to_end(from.deformations, to.deformations);
}

void place_mount(std::optional<Mount>& mount, const mat4& placement, Origin origin) {
    if (mount) mount = Mount{mount->node, placement, origin};
}

Box rough_bounds(const Scene& model) {
    // A far model may have a stray speck at its file's origin, which would hide that the model is far.
    if (model.world_offset != glm::dvec3(0)) return framing_bounds(model);
    const std::vector<Box> of_meshes = mesh_bounds(model);
    Box bounds;
    for (const auto& [mesh, transform] : model.instances) bounds.grow(transform_box(transform, of_meshes[mesh]));
    return bounds;
}

/// The bounds of all copies of an object, in the coordinates of the scene file.
DoubleBox bounds_in_file(const Prototype& prototype, const PlacedObject& object) {
    const Placements& placements = object.placements;
    const glm::dmat4 to_model = translation_by(prototype.world_offset);
    if (placements.size() == 1 && prototype.instances.size() == 1) {
        // Such an object goes wherever its moves take it.
        glm::dmat4 moved = to_model;
        for (const Move& move : object.moves) moved = move.offset.exact * moved;
        return placed_box(placements.in_file(0) * moved, prototype.bounds);
    }
    const glm::dvec3 last_cell = placements.step * (glm::dvec3(placements.count) - 1.0);
    DoubleBox bounds;
    for (const FileTransform& copy : placements.cell) {
        bounds.grow(placed_box(copy.exact * to_model, prototype.bounds));
        bounds.grow(placed_box(translation_by(last_cell) * copy.exact * to_model, prototype.bounds));
    }
    return bounds;
}

glm::uvec3 grid_cell_of(const Placements& placements, size_t copy) {
    const size_t index = copy / placements.cell.size(), row = index / placements.count.x;
    return {index % placements.count.x, row % placements.count.y, row / placements.count.y};
}

}  // namespace

FileTransform read_transform(Table& table) {
    using glm::dvec3, glm::dvec4;
    const auto translate = table.find("translate"), rotate = table.find("rotate"), scale = table.find("scale");
    if (const auto matrix = table.find("matrix")) {
        if (translate || rotate || scale) matrix->fail("cannot be combined with translate, rotate or scale");
        const std::vector<Value> rows = matrix->list(3, 3);
        const glm::dmat4 exact = glm::transpose(
            glm::dmat4(rows[0].vector<dvec4>(), rows[1].vector<dvec4>(), rows[2].vector<dvec4>(), {0, 0, 0, 1}));
        return {exact, exact};
    }
    const dvec3 step = translate ? translate->vector<dvec3>() : dvec3(0);
    const dvec3 degrees = rotate ? rotate->vector<dvec3>() : dvec3(0);
    const dvec3 factors = scale ? scale->vector_or_number<dvec3>() : dvec3(1);
    return {compose(step, rotate ? rotation_of(vec3(degrees)) : mat3(1), factors),
            compose_in_doubles(step, rotate ? rotation_of(degrees) : glm::dmat3(1), factors)};
}

void read_placements(Table& table, PlacedObject& object) {
    const FileTransform own = read_transform(table);
    if (const auto instances = table.find("instances")) {
        instances->read_tables([&](Table& instance) { object.own_transforms.push_back(read_transform(instance)); });
        for (const auto& [rounded, exact] : object.own_transforms) {
            object.placements.cell.push_back({rounded * own.rounded, exact * own.exact});
        }
    } else {
        object.own_transforms = object.placements.cell = {own};
    }
    if (const auto grid = table.find("grid")) {
        grid->read_table([&](Table& cells) { read_grid(cells, object.placements); });
        object.own_transforms.clear();
    }
}

glm::dmat4 Placements::in_file(size_t copy) const {
    return translation_by(step * glm::dvec3(grid_cell_of(*this, copy))) * cell[copy % cell.size()].exact;
}

glm::dmat4 Placements::in_scene(size_t copy) const {
    if (precision == Precision::doubles) {
        return translation_by(-scene_offset) * in_file(copy) * translation_by(model_offset);
    }
    mat4 placement = cell[copy % cell.size()].rounded;
    placement[3] += vec4(vec3(step) * vec3(grid_cell_of(*this, copy)), 0);
    return placement;
}

void recentre_objects(std::span<const Prototype> prototypes, std::optional<glm::dvec3> world_offset, SceneFile& file) {
    std::vector<DoubleBox> bounds(prototypes.size());
    double reach = 0;
    for (size_t i = 0; i < bounds.size(); ++i) {
        bounds[i] = bounds_in_file(prototypes[i], file.objects[i]);
        reach = std::max(reach, bounds[i].reach());
    }
    file.scene.world_offset = world_offset ? *world_offset : world_offset_for(bounds);
    const auto cancels = [&](const FileTransform& copy) {
        return cancels_far_coordinates(copy.rounded, copy.exact, reach);
    };
    for (size_t i = 0; i < bounds.size(); ++i) {
        Placements& placements = file.objects[i].placements;
        placements.model_offset = prototypes[i].world_offset;
        placements.scene_offset = file.scene.world_offset;
        if (placements.model_offset != glm::dvec3(0) || placements.scene_offset != glm::dvec3(0) ||
            (!bounds[i].empty() && std::ranges::any_of(placements.cell, cancels))) {
            placements.precision = Precision::doubles;
            file.scene.has_far_coordinates = true;
        }
    }
}

Prototype merge_model(Scene model, Scene& scene) {
    const Box bounds = rough_bounds(model);
    scene.has_far_coordinates |= model.has_far_coordinates;
    merge_animation(model, scene);
    for (Instance& instance : model.instances) instance.mesh += scene.meshes.size();
    for (InstanceLabel& label : model.labels) {
        if (label.node_name != InstanceLabel::unnamed) label.node_name += scene.node_names.size();
    }
    for (Mesh& mesh : model.meshes) {
        for (Part& part : mesh.parts) {
            part.geometry += scene.geometries.size();
            part.material += scene.materials.size();
        }
    }
    for (Material& material : model.materials) {
        if (material.blend_with) *material.blend_with += scene.materials.size();
        for (auto& texture : material.textures) {
            if (texture) texture->image += scene.images.size();
        }
    }
    move_to_end(model.geometries, scene.geometries);
    move_to_end(model.meshes, scene.meshes);
    move_to_end(model.materials, scene.materials);
    move_to_end(model.images, scene.images);
    move_to_end(model.node_names, scene.node_names);
    move_to_end(model.files, scene.files);
    move_to_end(model.files_new_since_release, scene.files_new_since_release);
    move_to_end(model.warnings, scene.warnings);
    return {std::move(model.instances),
            std::move(model.labels),
            std::move(model.animation.instances),
            std::move(model.lights),
            std::move(model.cameras),
            model.world_offset,
            bounds};
}

void place_instances(const Prototype& prototype, const Placements& placements, uint32_t object, Scene& scene) {
    for (uint32_t copy = 0; !prototype.instances.empty() && copy < placements.size(); ++copy) {
        const mat4 placement = placements[copy];
        for (MovingInstance moving : prototype.moving) {
            moving.instance += scene.instances.size();
            moving.placement = usable_transform(placement, vec3(0));
            scene.animation.instances.push_back(moving);
        }
        for (uint32_t i = 0; i < prototype.instances.size(); ++i) {
            const auto& [mesh, transform] = prototype.instances[i];
            scene.instances.push_back({mesh, placement * transform});
            scene.labels.push_back({{object, copy, i}, prototype.labels[i].node_name});
        }
    }
}

Light placed(Light light, const mat4& placement, Origin origin) {
    light.position = transform_point(placement, light.position);
    light.direction = mat3(placement) * light.direction;
    place_mount(light.mount, placement, origin);
    return light;
}

Camera placed(Camera camera, const mat4& placement, Origin origin) {
    const float stretch = glm::length(mat3(placement) * axes_of(camera).forward);
    camera.near_distance = std::min(camera.near_distance * stretch, max_coordinate);
    camera.position = transform_point(placement, camera.position);
    camera.target = transform_point(placement, camera.target);
    const vec3 up = mat3(placement) * camera.up;
    camera.orthographic_height *= glm::length(up) / glm::length(camera.up);
    camera.up = up;
    place_mount(camera.mount, placement, origin);
    return camera;
}

}  // namespace rayscope::import
