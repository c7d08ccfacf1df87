#include "render/device_scene.hpp"

#include <utility>

#include "core/parallel.hpp"
#include "core/stopwatch.hpp"

namespace rayscope {
namespace {

uint64_t texture_budget(const Device& device, const RenderOptions& options) {
    return options.texture_bytes.value_or(std::min(device.global_memory / 2, device.max_allocation));
}

void make_leaves_on_device(KernelLibrary& library, size_t count, SceneArrays& arrays) {
    const Context& context = library.context();
    const gpu::TrianglePair filler{};
    arrays.pairs.device = context.create_buffer(arrays.pairs.description, (count + 1) * sizeof filler);
    context.write(arrays.pairs.description, arrays.pairs.device, count * sizeof filler,
                  std::as_bytes(std::span(&filler, 1)));
    Queue queue(context, Queue::Profiles::no);
    ListKernels kernels(library, queue, "BVH build");
    update_leaves(kernels, arrays, 0, count);
    queue.wait();
}

/// `bvh` is the host's tree, if it has built one.
void upload_geometry(DeviceScene& scene, std::optional<Bvh> bvh) {
    const Context& context = scene.kernels->context();
    SceneArrays& arrays = scene.arrays;
    // All that is still to be sent is counted first, so that a refusal can say how much more the scene needs.
    uint64_t bytes = arrays.texels.device.object ? 0 : scene.layout.texels.bytes;
    for_each_array(arrays, [&](const auto& array) { bytes += array.bytes().size(); });
    if (bvh) bytes += bvh->full_nodes.size() * (sizeof(gpu::FullNode) + sizeof(gpu::CompressedNode));
    context.check_room("the scene", bytes);

    const std::string_view made_elsewhere[] = {arrays.texels.name, arrays.full_nodes.name,
                                               arrays.compressed_nodes.name};
    const std::string_view needed_for_edits[] = {arrays.triangles.name, arrays.vertices.name,
                                                 arrays.vertex_extras.name};
    for_each_array(arrays, [&](auto& array) {
        if (std::ranges::count(made_elsewhere, array.name) > 0) return;
        array.upload(context);
        if (!scene.is_editable || std::ranges::count(needed_for_edits, array.name) == 0) array.release_host();
    });
    const GeometryLayout& layout = scene.layout.geometry;
    const Stopwatch watch;
    if (!bvh) make_leaves_on_device(*scene.kernels, layout.offsets.back().pair, arrays);
    scene.trees = std::make_unique<SceneTrees>(scene.kernels, arrays.pairs.device, arrays.instances.device,
                                               leaf_groups(layout), scene.is_editable);
    bvh ? scene.trees->store(*bvh) : scene.trees->build(Builder::device, nullptr, true);
    scene.bvh_seconds += watch.milliseconds() / 1000;
}

}  // namespace

uint64_t stored_triangles(const Scene& scene, const RenderOptions& options) {
    uint64_t distinct = 0;
    for (const Geometry& geometry : scene.geometries) distinct += geometry.triangles.size();
    return std::min(triangle_count(scene), distinct + options.copied_triangles);
}

bool device_builds_sooner(const Device& device, const Scene& scene, const RenderOptions& options) {
    // On a CPU, both builders run on the same cores, and compiling the device's builder takes as long as the host needs
    // for this many triangles.
    constexpr uint64_t min_triangles_on_cpu = 2'000'000;
    const uint64_t leaves = stored_triangles(scene, options) + scene.instances.size();
    return (!device.is_cpu || leaves >= min_triangles_on_cpu) && has_room_to_build(device, leaves);
}

std::vector<KernelArgument> DeviceScene::arguments(bool has_worlds) const {
    std::vector<KernelArgument> all{{"lighting", arrays.lighting},
                                    {"medium_bits", arrays.medium_bits},
                                    {"has_vertex_extras", arrays.has_vertex_extras},
                                    {"volume_count", arrays.volume_count},
                                    {"has_boundaries", arrays.has_boundaries}};
    for_each_array(arrays, [&](const auto& array) { all.emplace_back(array.name, memory_of(array, has_worlds)); });
    return all;
}

void DeviceScene::use_tree(const SceneTree& tree) {
    arrays.full_nodes.device = tree.bvh.full_nodes;
    arrays.compressed_nodes.device = tree.bvh.compressed_nodes;
}

void update_leaves(ListKernels& kernels, const SceneArrays& arrays, size_t first_pair, size_t end_pair) {
    kernels.launch(update_leaves_kernel, end_pair - first_pair,
                   {{"begin", static_cast<uint32_t>(first_pair)},
                    {"end", static_cast<uint32_t>(end_pair)},
                    {"triangles", arrays.triangles.device},
                    {"vertices", arrays.vertices.device},
                    {"pairs", arrays.pairs.device}});
}

uint64_t DeviceScene::device_bytes() const {
    uint64_t bytes = 0;
    for_each_array(arrays, [&](const auto& array) { bytes += array.device.bytes; });
    return bytes;
}

DeviceScene upload_scene(const Context& context, const Scene& scene, const RenderOptions& options, Builder builder,
                         const std::function<void(KernelLibrary&)>& build_kernels) {
    validate(scene);
    DeviceScene result{.world_offset = scene.world_offset, .is_editable = options.movers.has_value()};
    SceneArrays& arrays = result.arrays;
    SceneLayout& layout = result.layout;
    const Movers movers = options.movers.value_or(Movers());
    layout.geometry = arrange_geometry(scene, options.copied_triangles, movers);
    Defines features = features_of(scene, !layout.geometry.placements.empty());
    if (options.all_features) features = compiled_features(general_variant(), features);

    result.kernels = std::make_shared<KernelLibrary>(
        context, options.kernel_sources ? *options.kernel_sources : read_kernel_sources(options.kernel_folder),
        features);
    KernelLibrary& library = *result.kernels;
    auto kernels = on_own_thread([&] { return build_kernels ? build_kernels(library) : void(); });
    auto albedo_tables = on_own_thread([&] { pack_albedo_tables(library, arrays); });
    auto upload_kernels = on_own_thread([&] {
        std::vector<KernelName> names;
        if (builder == Builder::device) {
            names.assign(builder_kernels().begin(), builder_kernels().end());
            names.push_back(update_leaves_kernel);
        }
        if (!scene.images.empty()) names.push_back(mip_level_kernel);
        library.build(names, general_variant());
    });

    // Textures that leave plenty of room for building the BVH are sent while the geometry is being packed.
    const auto send_texels = [&] { upload_texels(library, scene, layout.texels, arrays); };
    std::future<void> early_texels;
    std::optional<Bvh> bvh;
    // Each of these tasks fills different arrays.
    const auto pack_all_lights = [&] {
        layout.environment = pack_environment(scene.environment, arrays);
        pack_lights(scene, layout.geometry, layout.environment, arrays);
    };
    const auto build_on_host = [&] {
        if (builder != Builder::host) return;
        const Stopwatch watch;
        arrays.pairs.host = make_leaves(arrays.triangles.host, arrays.vertices.host);
        bvh = build_bvh({arrays.pairs.host, leaf_groups(layout.geometry), arrays.instances.host});
        result.bvh_seconds = watch.milliseconds() / 1000;
    };
    parallel_invoke(
        [&] {
            pack_geometry(scene, movers, features.at("HAS_VERTEX_EXTRAS"), layout.geometry, arrays);
            arrays.instances.host = make_instances(layout.geometry.placements);
            parallel_invoke(build_on_host, pack_all_lights);
        },
        [&] {
            layout.texels = lay_out_texels(scene, texture_budget(context.device(), options));
            if (layout.texels.bytes <= context.device().global_memory / 16) early_texels = on_own_thread(send_texels);
            pack_materials(scene, layout.texels, arrays);
            pack_grids(scene, arrays);
        });
    result.instance_table = instance_table_of(layout.geometry);
    albedo_tables.get();
    upload_kernels.get();
    if (early_texels.valid()) early_texels.get();
    upload_geometry(result, std::move(bvh));
    result.use_tree(*result.trees->latest(builder));
    if (!arrays.texels.device.object) send_texels();
    kernels.get();

    if (layout.texels.warning) result.warnings.push_back(*layout.texels.warning);
    return result;
}

}  // namespace rayscope
