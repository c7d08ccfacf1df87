#pragma once

#include <map>
#include <vector>

#include "scene/scene.hpp"

namespace rayscope::viewer {

/// Something that can be selected.
struct Item {
    enum class Kind { object, part, light, area_light, area_light_target };

    Kind kind = Kind::object;
    uint32_t index = 0;  ///< for a part, the index of its instance

    bool has_surfaces() const { return kind == Kind::object || kind == Kind::part; }
    auto operator<=>(const Item&) const = default;
};

struct Selection {
    std::vector<Item> items;
    uint32_t material = 0;  ///< the one that the editor shows, if the items have it

    bool contains(Item item) const { return std::ranges::count(items, item) > 0; }

    /// With `adds`, the other items stay, and the item is deselected if it was selected.
    void choose(Item item, bool adds);

    /// Forgets the items that the scene no longer has.
    void keep_existing(const Scene& scene);

    bool operator==(const Selection&) const = default;
};

/// The first of an object's instances, and the one after its last.
std::pair<uint32_t, uint32_t> instances_of_object(const Scene& scene, uint32_t object);

/// In ascending order.
std::vector<uint32_t> instances_of(const Scene& scene, const Selection& selection);

/// Where a light's marker is. That of a directional light lies on the side of `bounds` from which it shines.
vec3 marker_of(const Scene& scene, const Box& bounds, Item item);

/// Finds a box around the selection. It remembers those of the meshes, for as long as their pose stays the same.
class SelectionBounds {
public:
    /// With `to_space`, the box is aligned with that space instead of the world.
    Box of(const Scene& scene, const Box& scene_bounds, const Selection& selection, const mat4& to_space = mat4(1));
    void forget() { meshes_.clear(); }

private:
    std::map<uint32_t, Box> meshes_;
};

/// Where some things stand. A list of lights is either whole or empty.
struct Arrangement {
    std::vector<std::pair<uint32_t, mat4>> instances;
    std::vector<Light> lights;
    std::vector<AreaLight> area_lights;
};

/// The selection as it stood when a move began. Each step starts from there, so rounding errors do not add up.
class Move {
public:
    Move(const Scene& scene, const Box& bounds, Selection selection);

    /// `change` is in world space. An area light that only moves stays aimed at its target.
    Arrangement by(const mat4& change) const;

private:
    Selection selection_;
    Box bounds_;
    Arrangement start_;
};

/// `light` is an item without surfaces.
bool is_hidden_light(const Scene& scene, Item light);

/// Hides or shows the lights among `items`.
Arrangement with_lights_hidden(const Scene& scene, std::span<const Item> items, bool hides);

}  // namespace rayscope::viewer
