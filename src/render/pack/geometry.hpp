#pragma once

#include <vector>

#include "accel/bvh.hpp"
#include "accel/pairing.hpp"
#include "render/scene_arrays.hpp"
#include "scene/animation.hpp"

/// Packs the scene's meshes into the arrays of indexed geometry.
namespace rayscope {

/// One stored copy of a part of a mesh. It is either in world space, for one instance, or in the mesh's own space,
/// where all the instances of the mesh share it.
struct StoredPart {
    Part part;
    mat4 transform{1};            ///< that is applied to its vertices
    uint32_t group = 0;           ///< the BVH that holds it; group 0 is world space
    uint32_t first_triangle = 0;  ///< in the scene's numbering, counted from the first triangle of its placement
    uint32_t instance = NONE;     ///< the scene's instance that it is a copy for, if it is in world space
    bool is_opaque = true;
    bool moves = false;  ///< whether its vertices do

    bool is_mirrored() const { return glm::determinant(glm::dmat3(transform)) < 0; }
};

/// Where a stored part starts in the arrays.
struct PartOffset {
    size_t pair = 0;
    size_t vertex = 0;
};

struct GeometryLayout {
    std::vector<StoredPart> parts;           ///< those that emit light come first
    std::vector<Placement> placements;       ///< the instances that are not copied into world space
    std::vector<uint32_t> placed_instances;  ///< the scene's instance for each placement
    std::vector<bool> placement_moves;
    uint32_t group_count = 1;
    size_t emitting_parts = 0;

    // pack_geometry fills in the rest.
    std::vector<std::vector<Pairing>> pairings;  ///< for each of the scene's geometries
    std::vector<PartOffset> offsets;             ///< for each stored part, and then the end of the last

    uint32_t emitting_triangles() const { return 2 * offsets[emitting_parts].pair; }
};

/// Tells which of the scene's instances a hit on the device belongs to.
struct InstanceTable {
    std::vector<uint32_t> first_triangles;  ///< of each stored part
    std::vector<uint32_t> scene_instances;  ///< of each stored part, and then of each placement

    uint32_t scene_instance(uint32_t instance, uint32_t triangle) const;
};

InstanceTable instance_table_of(const GeometryLayout& layout);

/// Decides which meshes are copied into world space, where they trace faster, and which stay instanced.
///
/// A mesh that is placed once is copied, and so are further meshes until their copies add `copied_triangles`. A mesh
/// that moves stays instanced, so that its motion does not spoil the BVH of world space.
GeometryLayout arrange_geometry(const Scene& scene, uint64_t copied_triangles, const Movers& movers);

/// Notes that these instances move. Returns whether any was not known to.
bool mark_moving(GeometryLayout& layout, std::vector<uint32_t> instances);

/// Fills `triangles` and `vertices`, and `vertex_extras` if `with_extras` is set.
void pack_geometry(const Scene& scene, const Movers& movers, bool with_extras, GeometryLayout& layout,
                   SceneArrays& arrays);

/// Packs the triangles of the stored part `index`, whose winding depends on its transform.
void pack_triangles(const Scene& scene, const GeometryLayout& layout, size_t index, SceneArrays& arrays);

/// The BVH's leaves in each group, for BvhInput.
std::vector<LeafGroup> leaf_groups(const GeometryLayout& layout);

/// For each packed triangle, 8 times its number in the scene, plus 4 if its winding was reversed, plus the corner of
/// that triangle at which it starts.
std::vector<uint32_t> triangle_sources(const GeometryLayout& layout);

}  // namespace rayscope
