#include "render/device_scene.hpp"

#include <future>
#include <utility>

#include "core/parallel.hpp"
#include "render/albedo_tables.hpp"
#include "render/pack/lights.hpp"
#include "render/pack/materials.hpp"

namespace rayscope {
namespace {

uint64_t texture_budget(const Device& device, const RenderOptions& options) {
    return options.texture_bytes.value_or(std::min(device.global_memory / 2, device.max_allocation));
}

}  // namespace

DeviceScene upload_scene(const Context& context, const Scene& scene, const RenderOptions& options,
                         const std::function<void(KernelLibrary&)>& build_kernels) {
    const Arrangement arrangement = arrange(scene, options.copied_triangles);
    Defines features = features_of(scene, !arrangement.placements.empty());
    for (auto& [name, is_on] : features) is_on |= options.all_features;

    DeviceScene result;
    result.kernels = std::make_shared<KernelLibrary>(context, kernel_files(options.kernel_folder), features);
    auto built =
        std::async(std::launch::async, [&] { return build_kernels ? build_kernels(*result.kernels) : void(); });
    auto albedo_tables = std::async(std::launch::async, [&] { return make_albedo_tables(context, *result.kernels); });

    PackedGeometry geometry;
    Bvh bvh;
    PackedLights lights;
    PackedMaterials surfaces;
    parallel_invoke(
        [&] {
            geometry = pack_geometry(scene, arrangement, features.at("HAS_VERTEX_EXTRAS"));
            parallel_invoke(
                [&] {
                    bvh = build_bvh({geometry.pairs, std::move(geometry.groups), arrangement.placements});
                },
                [&] { lights = pack_lights(scene, geometry); });
        },
        [&] { surfaces = pack_materials(scene, texture_budget(context.device(), options)); });

    const auto upload = [&](std::string_view purpose, auto& items) {
        result.buffers.push_back(context.create_buffer_from(purpose, std::exchange(items, {})));
    };
    upload("the BVH", bvh.full_nodes);
    upload("the compressed BVH", bvh.compressed_nodes);
    upload("the triangles' corners", geometry.pairs);
    upload("the instances", bvh.instances);
    upload("the triangles", geometry.triangles);
    upload("the vertices", geometry.vertices);
    upload("the vertex colours", geometry.vertex_extras);
    upload("the materials", surfaces.materials);
    upload("the texture list", surfaces.textures);
    upload("the textures", surfaces.texels.words);
    upload("the light tree", lights.tree.nodes);
    upload("the light tree's ranks", lights.tree.ranks);
    upload("the point lights", lights.point_lights);
    upload("the distant lights", lights.distant_lights);
    upload("the environment", lights.environment_map);
    upload("the environment's distribution", lights.environment_cells);
    result.buffers.push_back(albedo_tables.get());
    built.get();

    result.lighting = lights.lighting;
    result.triangle_sources = std::move(geometry.sources);
    if (surfaces.texels.warning) result.warnings.push_back(*surfaces.texels.warning);
    return result;
}

}  // namespace rayscope
