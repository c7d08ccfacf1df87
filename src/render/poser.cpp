#include "render/poser.hpp"

#include "core/parallel.hpp"

namespace rayscope {
namespace {

constexpr KernelName vertices_kernel{"pose", "pose_vertices"};
constexpr KernelName instances_kernel{"pose", "place_instances"};
constexpr std::string_view motion_purpose = "the moving geometry";

gpu::Transform pack_transform(const mat4& matrix) {
    const mat4 rows = glm::transpose(matrix);
    return {{rows[0], rows[1], rows[2]}};
}

/// The lists that the kernels pose vertices from.
struct RigArrays {
    std::vector<gpu::RestVertex> rest_vertices;
    std::vector<gpu::Influence> influences;
    std::vector<vec3> offsets;

    /// `Vertices` is a Rig or a Geometry.
    template <class Vertices>
    void add_rest_vertices(const Vertices& from) {
        for (size_t i = 0; i < from.positions.size(); ++i) {
            const vec4 tangent =
                from.tangents.empty() ? vec4(0) : vec4(vec3(from.tangents[i]), from.tangents[i].w < 0 ? -1 : 1);
            rest_vertices.push_back(
                {{from.positions[i], 1}, {from.normals.empty() ? vec3(0) : from.normals[i], 0}, tangent});
        }
    }

    uint32_t add_offsets(const std::vector<vec3>& more) {
        if (more.empty()) return NONE;
        offsets.insert(offsets.end(), more.begin(), more.end());
        return offsets.size() - more.size();
    }

    /// Returns the rig's morph targets.
    std::vector<gpu::Morph> add(const Rig& rig) {
        add_rest_vertices(rig);
        for (size_t i = 0; i < rig.positions.size(); ++i) {
            for (const auto& [joints, weights] : rig.influences) influences.push_back({joints[i], weights[i]});
        }
        std::vector<gpu::Morph> targets;
        targets.reserve(rig.targets.size());
        for (const MorphTarget& target : rig.targets) {
            targets.push_back({0, add_offsets(target.positions),
                               rig.normals.empty() ? NONE : add_offsets(target.normals), add_offsets(target.tangents)});
        }
        return targets;
    }
};

}  // namespace

Poser::Poser(const Scene& source, DeviceScene& scene, FrameState& frame)
    : scene_(scene), frame_(frame), kernels_(*scene.kernels, frame.queue, "pose") {
    list_movers(source);
}

std::span<const KernelName> Poser::kernels() {
    static constexpr KernelName one_of_each_file[] = {vertices_kernel, update_leaves_kernel};
    return one_of_each_file;
}

bool Poser::add_movers(const Scene& source, const std::vector<uint32_t>& instances) {
    if (!mark_moving(scene_.layout.geometry, instances)) return false;
    list_movers(source);
    return true;
}

void Poser::list_movers(const Scene& source) {
    const GeometryLayout& layout = scene_.layout.geometry;
    parts_.clear();
    runs_.clear();
    for (uint32_t i = 0; i < layout.parts.size(); ++i) {
        if (!layout.parts[i].moves) continue;
        if (parts_.empty() || parts_.back().index + 1 != i) runs_.push_back({layout.offsets[i]});
        runs_.back().end = layout.offsets[i + 1];
        parts_.push_back({i, source.animation.find_deformation(layout.parts[i].part.geometry)});
        moves_emitters_ |= i < layout.emitting_parts;
    }
    placements_.clear();
    std::vector<uint32_t> indices;
    std::vector<bool> group_emits(layout.group_count);
    for (size_t i = 0; i < layout.emitting_parts; ++i) group_emits[layout.parts[i].group] = true;
    for (uint32_t i = 0; i < layout.placements.size(); ++i) {
        if (!layout.placement_moves[i]) continue;
        placements_.push_back(i);
        indices.push_back(i + 1);
        moves_emitters_ |= group_emits[layout.placements[i].group];
    }
    if (!indices.empty()) instance_indices_ = frame_.context.create_buffer_from(motion_purpose, indices);
    if (!parts_.empty()) upload_rigs(source);
}

void Poser::upload_rigs(const Scene& source) {
    const GeometryLayout& layout = scene_.layout.geometry;
    RigArrays rigs;
    std::map<const void*, const MovingPart*> first_users;
    std::vector<uint32_t> first_items;
    vertex_count_ = 0;
    for (MovingPart& part : parts_) {
        const Geometry& geometry = source.geometries[layout.parts[part.index].part.geometry];
        const Deformation* deformation = part.deformation ? &source.animation.deformations[*part.deformation] : nullptr;
        const Rig* rig = deformation ? deformation->rig.get() : nullptr;
        const auto [first, is_first] = first_users.try_emplace(rig ? static_cast<const void*>(rig) : &geometry, &part);
        if (is_first) {
            part.record = {.first_rest_vertex = static_cast<uint32_t>(rigs.rest_vertices.size()),
                           .first_influence = static_cast<uint32_t>(rigs.influences.size()),
                           .influences_per_vertex = static_cast<uint32_t>(rig ? rig->influences.size() : 0)};
            if (rig) {
                part.targets = rigs.add(*rig);
            } else {
                rigs.add_rest_vertices(geometry);
            }
        } else {
            part.record = first->second->record;
            part.targets = first->second->targets;
        }
        part.record.first_vertex = layout.offsets[part.index].vertex;
        part.record.limit = deformation ? deformation->limit : max_coordinate;
        first_items.push_back(vertex_count_);
        vertex_count_ += geometry.positions.size();
    }
    const Context& context = frame_.context;
    first_items_ = context.create_buffer_from(motion_purpose, first_items);
    rest_vertices_ = context.create_buffer_from(motion_purpose, rigs.rest_vertices);
    influences_ = context.create_buffer_from(motion_purpose, rigs.influences);
    offsets_ = context.create_buffer_from(motion_purpose, rigs.offsets);
    size_t targets = 0;
    for (const MovingPart& part : parts_) targets += part.targets.size();
    morphs_ = context.create_buffer(motion_purpose, targets * sizeof(gpu::Morph));
}

/// The denoiser computes motion vectors from the previous pose.
void Poser::keep_previous_pose() {
    const Memory &vertices = scene_.arrays.vertices.device, &instances = scene_.arrays.instances.device;
    Queue& queue = frame_.queue;
    if (!scene_.previous_vertices.object) {
        scene_.previous_instances = frame_.context.create_buffer("the previous instances", instances.bytes);
        scene_.previous_vertices = frame_.context.create_buffer("the previous vertices", vertices.bytes);
        queue.copy(scene_upload_stage, vertices, scene_.previous_vertices, 0, vertices.bytes);
    }
    queue.copy(scene_upload_stage, instances, scene_.previous_instances, 0, instances.bytes);
    for (const auto& [begin, end] : runs_) {
        queue.copy(scene_upload_stage, vertices, scene_.previous_vertices, sizeof(gpu::Vertex) * begin.vertex,
                   sizeof(gpu::Vertex) * (end.vertex - begin.vertex));
    }
    scene_.has_moved = true;
}

template <class Items>
void Poser::send(Memory& buffer, const Items& items) {
    frame_.staging.write_growing(scene_upload_stage, motion_purpose, buffer, std::as_bytes(std::span(items)));
}

/// Gives a part in world space its instance's transform. If that starts or stops mirroring, the triangles are reversed.
void Poser::take_transform(const Scene& source, uint32_t part) {
    GeometryLayout& layout = scene_.layout.geometry;
    StoredPart& stored = layout.parts[part];
    const bool was_mirrored = stored.is_mirrored();
    stored.transform = source.instances[stored.instance].transform;
    if (stored.is_mirrored() == was_mirrored) return;
    pack_triangles(source, layout, part, scene_.arrays);
    const auto& triangles = scene_.arrays.triangles;
    const size_t begin = 2 * layout.offsets[part].pair, end = 2 * layout.offsets[part + 1].pair;
    frame_.staging.write(scene_upload_stage, triangles.device, begin * sizeof(gpu::Triangle),
                         std::as_bytes(std::span(triangles.host).subspan(begin, end - begin)));
}

/// The light BVH is built on the host, and so needs the positions there.
void Poser::pose_emitter(const Scene& source, const MovingPart& part) {
    const StoredPart& stored = scene_.layout.geometry.parts[part.index];
    size_t vertex = part.record.first_vertex;
    for (const vec3 position : posed_positions(source, stored.part.geometry)) {
        scene_.arrays.vertices.host[vertex++].position = transform_point(stored.transform, position);
    }
}

void Poser::pose_parts(const Scene& source) {
    const GeometryLayout& layout = scene_.layout.geometry;
    std::vector<gpu::PosedPart> records;
    std::vector<gpu::Transform> transforms;
    std::vector<gpu::Morph> morphs;
    for (const MovingPart& part : parts_) {
        const StoredPart& stored = layout.parts[part.index];
        if (stored.instance != NONE) take_transform(source, part.index);
        if (part.index < layout.emitting_parts) pose_emitter(source, part);
        const RigPose pose =
            part.deformation ? source.animation.pose_of(source.animation.deformations[*part.deformation]) : RigPose();
        gpu::PosedPart& record = records.emplace_back(part.record);
        record.first_transform = transforms.size();
        if (record.influences_per_vertex == 0 || pose.joints.empty())
            transforms.push_back(pack_transform(stored.transform));
        if (record.influences_per_vertex > 0)
            std::ranges::transform(pose.joints, std::back_inserter(transforms), pack_transform);
        record.first_morph = morphs.size();
        for (size_t i = 0; i < std::min(part.targets.size(), pose.morph_weights.size()); ++i) {
            if (pose.morph_weights[i] != 0) morphs.emplace_back(part.targets[i]).weight = pose.morph_weights[i];
        }
        record.morph_count = morphs.size() - record.first_morph;
    }
    send(part_records_, records);
    send(part_transforms_, transforms);
    send(morphs_, morphs);
    const SceneArrays& arrays = scene_.arrays;
    kernels_.launch(vertices_kernel, vertex_count_,
                    {{"count", vertex_count_},
                     {"part_count", static_cast<uint32_t>(parts_.size())},
                     {"first_items", first_items_},
                     {"parts", part_records_},
                     {"rest_vertices", rest_vertices_},
                     {"influences", influences_},
                     {"offsets", offsets_},
                     {"morphs", morphs_},
                     {"transforms", part_transforms_},
                     {"vertices", arrays.vertices.device}});
    for (const auto& [begin, end] : runs_) update_leaves(kernels_, arrays, begin.pair, end.pair);
}

void Poser::place_instances(const Scene& source) {
    GeometryLayout& layout = scene_.layout.geometry;
    LargeVector<gpu::Transform> transforms(placements_.size());
    parallel_chunks(placements_.size(), 1 << 14, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            mat4& transform = layout.placements[placements_[i]].transform;
            transform = source.instances[layout.placed_instances[placements_[i]]].transform;
            transforms[i] = pack_transform(transform);
        }
    });
    send(instance_transforms_, transforms);
    kernels_.launch(instances_kernel, placements_.size(),
                    {{"count", static_cast<uint32_t>(placements_.size())},
                     {"indices", instance_indices_},
                     {"transforms", instance_transforms_},
                     {"instances", scene_.arrays.instances.device}});
}

void Poser::follow(const Scene& source) {
    if (!scene_.has_moved) keep_previous_pose();
    if (!parts_.empty()) pose_parts(source);
    if (!placements_.empty()) place_instances(source);
}

}  // namespace rayscope
