#include "render/world_packer.hpp"

#include "render/poser.hpp"
#include "scene/transforms.hpp"
#include "shared/compression.h"

namespace rayscope {

WorldPacker::WorldPacker(const Scene& source, DeviceScene& scene, FrameState& frame)
    : scene_(scene), frame_(frame), emitters_(find_emitters(source, scene.layout.geometry, scene.arrays)) {
    pack_materials(source, scene.layout.texels, arrays_);
    materials_ = std::move(arrays_.materials.host);
    const GeometryLayout& layout = scene.layout.geometry;
    for (size_t i = 0; i < layout.placements.size(); ++i) {
        if (!emitters_.boxes[layout.placements[i].group].empty())
            emitting_instances_.push_back(layout.placed_instances[i]);
    }
    std::vector<gpu::FullNode> roots(layout.group_count);
    frame.queue.read(scene_upload_stage, scene.arrays.full_nodes.device, std::as_writable_bytes(std::span(roots)),
                     root_of_group(0, !layout.placements.empty()) * sizeof(gpu::FullNode));
    frame.queue.wait();
    for (const gpu::FullNode& root : roots) group_bounds_.push_back(bounds_of(root));
}

/// Returns the index of the first.
template <class Element>
uint32_t WorldPacker::append(SceneArray<Element>& array, std::span<const Element> elements) {
    array.host.insert(array.host.end(), elements.begin(), elements.end());
    return array.host.size() - elements.size();
}

template <class Element>
void WorldPacker::send(SceneArray<Element>& array) {
    if (array.host.empty()) return;
    frame_.staging.write_growing(scene_upload_stage, array.description, array.device, array.bytes());
    scene_.arrays_of_worlds[array.name] = array.device;
}

std::vector<Placement> WorldPacker::placements_in(const Worlds& world) const {
    const GeometryLayout& layout = scene_.layout.geometry;
    std::vector<Placement> placements = layout.placements;
    for (size_t i = 0; i < placements.size() && !world.poses.empty(); ++i) {
        const Box& bounds = group_bounds_[placements[i].group];
        const vec3 extent = bounds.empty() ? vec3(0) : glm::max(-bounds.min, bounds.max);
        placements[i].transform = usable_transform(world.poses[layout.placed_instances[i]], extent);
    }
    return placements;
}

void WorldPacker::send_poses(const Worlds& worlds) {
    const GeometryLayout& layout = scene_.layout.geometry;
    if (worlds.poses.size() != worlds.count * layout.placements.size()) {
        throw std::logic_error("worlds with poses need a renderer for which every instance moves");
    }
    const size_t stride = layout.placements.size() + 1;
    arrays_.instances.host.resize(worlds.count * stride);
    std::vector<std::vector<gpu::FullNode>> trees(worlds.count);
    parallel_for(worlds.count, [&](size_t i) {
        const LargeVector<gpu::Instance> instances = make_instances(placements_in(worlds.part(i, 1)));
        std::ranges::copy(instances, &arrays_.instances.host[i * stride]);
        trees[i] =
            build_top_level(instances, group_bounds_, CHILD_PAIR | static_cast<uint32_t>(layout.offsets.back().pair));
    });
    const size_t scene_nodes = scene_.arrays.full_nodes.device.bytes / sizeof(gpu::FullNode);
    for (size_t i = 0; i < worlds.count; ++i) {
        gpu::World& world = arrays_.worlds.host[i];
        world.first_instance = i * stride;
        world.root = scene_nodes + arrays_.full_nodes.host.size();
        renumber_nodes(trees[i], world.root);
        append<gpu::FullNode>(arrays_.full_nodes, trees[i]);
    }
    send(arrays_.instances);
    send_nodes();
}

/// The worlds' trees lead into those of the meshes, so their nodes follow a copy of the scene's.
void WorldPacker::send_nodes() {
    const auto& nodes = arrays_.full_nodes.host;
    arrays_.compressed_nodes.host.resize(nodes.size());
    parallel_chunks(nodes.size(), 256, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) arrays_.compressed_nodes.host[i] = gpu::compress(&nodes[i]);
    });
    const size_t scene_nodes = scene_.arrays.full_nodes.device.bytes / sizeof(gpu::FullNode);
    const auto send_after = [&]<class Node>(const SceneArray<Node>& own, SceneArray<Node>& array) {
        const size_t offset = scene_nodes * sizeof(Node);
        if (array.device.bytes < offset + array.bytes().size()) {
            // The number of nodes varies a little with the poses.
            array.device = frame_.context.create_buffer(array.description, offset + 2 * array.bytes().size());
            frame_.queue.copy(scene_upload_stage, own.device, array.device, 0, std::min(offset, own.device.bytes));
        }
        frame_.staging.write(scene_upload_stage, array.device, offset, array.bytes());
        scene_.arrays_of_worlds[array.name] = array.device;
    };
    send_after(scene_.arrays.full_nodes, arrays_.full_nodes);
    send_after(scene_.arrays.compressed_nodes, arrays_.compressed_nodes);
}

void WorldPacker::send_materials(const Worlds& worlds) {
    for (gpu::World& world : arrays_.worlds.host)
        world.first_material = append<gpu::Material>(arrays_.materials, materials_);
    for (size_t i = 0; i < worlds.base_colors.size(); ++i) {
        vec4& color_metallic = arrays_.materials.host[i].base_color_metallic;
        color_metallic = {worlds.base_colors[i], color_metallic.w};
    }
    send(arrays_.materials);
}

bool WorldPacker::have_same_lights(const Worlds& a, const Worlds& b) const {
    const auto stays = [&](uint32_t instance) { return a.poses[instance] == b.poses[instance]; };
    return std::ranges::equal(a.lights, b.lights) && std::ranges::equal(a.environments, b.environments) &&
           (a.poses.empty() || std::ranges::all_of(emitting_instances_, stays));
}

/// A world shares the lights of the one before it if they are the same.
void WorldPacker::send_lights(const Scene& source, const Worlds& worlds) {
    std::vector<std::unique_ptr<SceneArrays>> packed(worlds.count);
    parallel_for(worlds.count, [&](size_t i) {
        const Worlds world = worlds.part(i, 1);
        if (i > 0 && have_same_lights(world, worlds.part(i - 1, 1))) return;
        const Environment& own = source.environment;
        const vec2 setting = world.environments.empty() ? vec2(own.intensity, own.rotation) : world.environments[0];
        // A map is packed already, and too large to copy.
        Environment environment{Sky(), setting.x, setting.y, {}, own.backdrop};
        if (std::holds_alternative<vec3>(own.source)) environment.source = own.source;
        packed[i] = std::make_unique<SceneArrays>();
        pack_lights(emitters_, placements_in(world), world.lights.empty() ? source.lights : world.lights, environment,
                    scene_.layout.environment, *packed[i]);
    });
    gpu::World lit{};
    for (size_t i = 0; i < worlds.count; ++i) {
        if (const SceneArrays* own = packed[i].get()) {
            lit = {.lighting = own->lighting,
                   .first_light_node = append<gpu::LightNode>(arrays_.light_nodes, own->light_nodes.host),
                   .first_light_rank = append<uint32_t>(arrays_.light_ranks, own->light_ranks.host),
                   .first_light_cluster = append<gpu::LightCluster>(arrays_.light_clusters, own->light_clusters.host),
                   .first_point_light = append<gpu::PointLight>(arrays_.point_lights, own->point_lights.host),
                   .first_distant_light = append<gpu::DistantLight>(arrays_.distant_lights, own->distant_lights.host)};
        }
        arrays_.worlds.host.push_back(lit);
    }
    send(arrays_.light_nodes);
    send(arrays_.light_ranks);
    send(arrays_.light_clusters);
    send(arrays_.point_lights);
    send(arrays_.distant_lights);
}

void WorldPacker::send(const Scene& source, const Worlds& worlds) {
    scene_.arrays_of_worlds.clear();
    for_each_array(arrays_, [](auto& array) { array.host.clear(); });
    send_lights(source, worlds);
    if (!worlds.poses.empty()) send_poses(worlds);
    if (!worlds.base_colors.empty()) send_materials(worlds);
    // The layer `flow` reads the world after each view's own.
    arrays_.worlds.host.push_back(arrays_.worlds.host.back());
    send(arrays_.worlds);
}

size_t bytes_per_world(const DeviceScene& scene, const Worlds& worlds) {
    constexpr size_t per_instance = sizeof(gpu::Instance) + sizeof(gpu::FullNode) + sizeof(gpu::CompressedNode);
    const Worlds one = worlds.part(0, 1);
    // Worlds that differ only in their colours share their lights.
    const bool shares_lights = one.poses.empty() && one.lights.empty() && one.environments.empty();
    const size_t lights = scene.arrays.light_nodes.device.bytes + scene.arrays.light_ranks.device.bytes +
                          scene.arrays.light_clusters.device.bytes + scene.arrays.point_lights.device.bytes +
                          scene.arrays.distant_lights.device.bytes;
    return sizeof(gpu::World) + one.poses.size() * per_instance + one.base_colors.size() * sizeof(gpu::Material) +
           (shares_lights ? 0 : lights);
}

}  // namespace rayscope
