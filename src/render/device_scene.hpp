#pragma once

#include <functional>
#include <memory>

#include "render/list_kernels.hpp"
#include "render/pack/geometry.hpp"
#include "render/pack/lights.hpp"
#include "render/pack/materials.hpp"
#include "render/scene_trees.hpp"

namespace rayscope {

/// Says where the parts of a scene went in its arrays, so that they can be packed again when they change.
struct SceneLayout {
    GeometryLayout geometry;
    TexelLayout texels;
    EnvironmentLayout environment;
};

/// A scene as the kernels read it, and the kernels that are specialised for it.
struct DeviceScene {
    std::shared_ptr<KernelLibrary> kernels;
    SceneArrays arrays;  ///< the nodes among them are those of the tree that is in use
    std::unique_ptr<SceneTrees> trees;
    SceneLayout layout;
    InstanceTable instance_table;
    vec3 world_offset{0};
    bool is_editable = false;  ///< whether the host keeps what a SceneUpdater needs
    std::vector<std::string> warnings;
    double bvh_seconds = 0;  ///< that its first tree took, once the triangles were paired and the kernels were built

    /// If `has_moved`, these hold the vertices and the instances as they were in the last frame that traced rays.
    Memory previous_vertices, previous_instances;
    bool has_moved = false;
    const Memory& last_vertices() const { return has_moved ? previous_vertices : arrays.vertices.device; }
    const Memory& last_instances() const { return has_moved ? previous_instances : arrays.instances.device; }

    /// For the layer `flow`, these hold them as they will be in the next frame, if that is known.
    Memory next_vertices, next_instances;

    /// In a view that has worlds, these take the place of the arrays of the same names.
    std::map<std::string_view, Memory> arrays_of_worlds;

    template <class Element>
    const Memory& memory_of(const SceneArray<Element>& array, bool has_worlds) const {
        return has_worlds && arrays_of_worlds.contains(array.name) ? arrays_of_worlds.at(array.name) : array.device;
    }

    /// The arguments for a kernel's SCENE_PARAMETERS. They refer to this object.
    std::vector<KernelArgument> arguments(bool has_worlds = false) const;

    void use_tree(const SceneTree& tree);

    uint64_t device_bytes() const;
};

/// Packs the scene, builds its BVH and uploads both. Meanwhile `build_kernels` runs on another thread.
DeviceScene upload_scene(const Context& context, const Scene& scene, const RenderOptions& options,
                         Builder builder = Builder::host,
                         const std::function<void(KernelLibrary&)>& build_kernels = {});

inline constexpr KernelName update_leaves_kernel{"refit", "update_leaves"};
inline constexpr KernelName albedo_kernel{"albedo_tables", "albedo_tables"};

/// Enqueues the copying of a range of the BVH's leaves from the indexed geometry.
void update_leaves(ListKernels& kernels, const SceneArrays& arrays, size_t first_pair, size_t end_pair);

/// Fills the slices of the albedo tables that the library's features need. The kernels' own lobes are integrated on the
/// device, unless the result is in the cache.
void pack_albedo_tables(KernelLibrary& kernels, SceneArrays& arrays);

}  // namespace rayscope
