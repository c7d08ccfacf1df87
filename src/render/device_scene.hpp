#pragma once

#include <functional>
#include <memory>

#include "render/kernel_library.hpp"
#include "render/options.hpp"
#include "render/pack/lights.hpp"
#include "render/pack/materials.hpp"

namespace rayscope {

/// In the order of the kernels' SCENE_BUFFERS.
enum class SceneBuffer {
    full_nodes,
    compressed_nodes,
    pairs,
    instances,
    triangles,
    vertices,
    vertex_extras,
    materials,
    textures,
    texels,
    light_nodes,
    light_ranks,
    point_lights,
    distant_lights,
    environment_map,
    environment_cells,
    albedo_tables
};

/// For messages.
Names names_of(SceneBuffer);

/// What the host keeps of a scene's packing in order to follow its changes.
struct Packing {
    Arrangement arrangement;
    PackedGeometry geometry;
    std::vector<glm::uvec4> node_children;
    std::vector<gpu::Instance> instances;
    PackedMaterials surfaces;  ///< without the texels
    PackedMap map;             ///< without the pixels and the intervals
};

/// A scene as the kernels read it, and the kernels for it.
struct DeviceScene {
    std::shared_ptr<KernelLibrary> kernels;
    std::vector<Memory> buffers;  ///< with `lighting`, a kernel's SCENE_PARAMETERS
    gpu::Lighting lighting{};
    Memory old_pairs, old_instances;  ///< as the last frame had them; null until something moves
    Packing packing;                  ///< incomplete, unless the options have movers
    std::vector<std::string> warnings;

    Memory& buffer(SceneBuffer which) { return buffers[static_cast<size_t>(which)]; }
    const Memory& buffer(SceneBuffer which) const { return buffers[static_cast<size_t>(which)]; }
};

/// `build_kernels` runs on another thread, while the BVH is built.
DeviceScene upload_scene(const Context& context, const Scene& scene, const RenderOptions& options,
                         const std::function<void(KernelLibrary&)>& build_kernels = {});

}  // namespace rayscope
