#include "render/device_scene.hpp"

#include <future>
#include <utility>

#include "core/parallel.hpp"
#include "render/albedo_tables.hpp"

namespace rayscope {
namespace {

uint64_t texture_budget(const Device& device, const RenderOptions& options) {
    return options.texture_bytes.value_or(std::min(device.global_memory / 2, device.max_allocation));
}

}  // namespace

Names names_of(SceneBuffer) {
    static constexpr std::string_view names[] = {
        "the BVH",          "the compressed BVH", "the triangles' corners", "the instances",
        "the triangles",    "the vertices",       "the vertex colours",     "the materials",
        "the texture list", "the textures",       "the light tree",         "the light tree's ranks",
        "the point lights", "the distant lights", "the environment",        "the environment's distribution",
        "the albedo tables"};
    return names;
}

DeviceScene upload_scene(const Context& context, const Scene& scene, const RenderOptions& options,
                         const std::function<void(KernelLibrary&)>& build_kernels) {
    DeviceScene result;
    Packing& packing = result.packing;
    const Movers movers = options.movers.value_or(Movers());
    const Arrangement& arrangement = packing.arrangement = arrange(scene, options.copied_triangles, movers);
    Defines features = features_of(scene, !arrangement.placements.empty());
    for (auto& [name, is_on] : features) is_on |= options.all_features;

    result.kernels = std::make_shared<KernelLibrary>(
        context, options.kernel_texts ? *options.kernel_texts : kernel_files(options.kernel_folder), features);
    auto built =
        std::async(std::launch::async, [&] { return build_kernels ? build_kernels(*result.kernels) : void(); });
    auto albedo_tables = std::async(std::launch::async, [&] { return make_albedo_tables(context, *result.kernels); });

    PackedGeometry& geometry = packing.geometry;
    PackedMaterials& surfaces = packing.surfaces;
    Bvh bvh;
    PackedLights lights;
    parallel_invoke(
        [&] {
            geometry = pack_geometry(scene, arrangement, movers, features.at("HAS_VERTEX_EXTRAS"));
            if (!options.movers) geometry.pairings = {};
            parallel_invoke(
                [&] {
                    bvh = build_bvh({geometry.pairs, std::move(geometry.groups), arrangement.placements});
                },
                [&] { lights = pack_lights(scene, geometry, packing.map = pack_map(scene.environment)); });
        },
        [&] { surfaces = pack_materials(scene, texture_budget(context.device(), options)); });
    if (options.movers) {
        for (const gpu::FullNode& node : bvh.full_nodes) packing.node_children.push_back(node.children);
        packing.instances = bvh.instances;
    }

    // All are counted before any is sent, so that a refusal gives the whole need.
    uint64_t bytes = 0;
    std::vector<std::function<void()>> uploads;
    result.buffers.resize(names_of(SceneBuffer()).size());
    const auto upload = [&](SceneBuffer which, auto& items, bool is_kept = false) {
        bytes += std::span(items).size_bytes();
        uploads.emplace_back([&, is_kept, which] {
            result.buffer(which) = context.create_buffer_from(name_of(which), items);
            if (!is_kept) items = std::remove_reference_t<decltype(items)>();
        });
    };
    upload(SceneBuffer::full_nodes, bvh.full_nodes);
    upload(SceneBuffer::compressed_nodes, bvh.compressed_nodes);
    upload(SceneBuffer::pairs, geometry.pairs, options.movers.has_value());
    upload(SceneBuffer::instances, bvh.instances);
    upload(SceneBuffer::triangles, geometry.triangles, options.movers.has_value());
    upload(SceneBuffer::vertices, geometry.vertices, options.movers.has_value());
    upload(SceneBuffer::vertex_extras, geometry.vertex_extras, options.movers.has_value());
    upload(SceneBuffer::materials, surfaces.materials);
    upload(SceneBuffer::textures, surfaces.textures);
    upload(SceneBuffer::texels, surfaces.texels.words);
    upload(SceneBuffer::light_nodes, lights.tree.nodes);
    upload(SceneBuffer::light_ranks, lights.tree.ranks);
    upload(SceneBuffer::point_lights, lights.point_lights);
    upload(SceneBuffer::distant_lights, lights.distant_lights);
    upload(SceneBuffer::environment_map, packing.map.pixels);
    upload(SceneBuffer::environment_cells, packing.map.intervals);
    result.buffer(SceneBuffer::albedo_tables) = albedo_tables.get();
    context.check_room("the scene", bytes);
    for (const auto& send : uploads) send();
    built.get();

    result.lighting = lights.lighting;
    if (surfaces.texels.warning) result.warnings.push_back(*surfaces.texels.warning);
    return result;
}

}  // namespace rayscope
