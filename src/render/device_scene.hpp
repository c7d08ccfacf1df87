#pragma once

#include <functional>
#include <memory>

#include "render/kernel_library.hpp"
#include "render/pack/geometry.hpp"
#include "render/pack/lights.hpp"
#include "render/pack/materials.hpp"

namespace rayscope {

/// Says where the parts of a scene went in its arrays, so that they can be packed again when they change.
struct SceneLayout {
    GeometryLayout geometry;
    std::vector<glm::uvec4> node_children;  ///< of each node of the BVH, in an editable scene
    TexelLayout texels;
    EnvironmentLayout environment;
};

/// A scene as the kernels read it, and the kernels that are specialised for it.
struct DeviceScene {
    std::shared_ptr<KernelLibrary> kernels;
    SceneArrays arrays;
    SceneLayout layout;
    bool is_editable = false;  ///< whether the host keeps what a SceneUpdater needs
    std::vector<std::string> warnings;

    /// If `has_moved`, these hold the vertices and the instances as they were in the last frame that traced rays.
    Memory previous_vertices, previous_instances;
    bool has_moved = false;
    const Memory& last_vertices() const { return has_moved ? previous_vertices : arrays.vertices.device; }
    const Memory& last_instances() const { return has_moved ? previous_instances : arrays.instances.device; }

    /// The arguments for a kernel's SCENE_PARAMETERS. They refer to this object.
    std::vector<KernelArgument> arguments() const;

    uint64_t device_bytes() const;
};

/// Packs the scene, builds its BVH and uploads both. Meanwhile `build_kernels` runs on another thread.
DeviceScene upload_scene(const Context& context, const Scene& scene, const RenderOptions& options,
                         const std::function<void(KernelLibrary&)>& build_kernels = {});

/// Fills the slices of the albedo tables that the library's features need. The kernels' own lobes are integrated on the
/// device, unless the result is in the cache.
void pack_albedo_tables(KernelLibrary& kernels, SceneArrays& arrays);

}  // namespace rayscope
