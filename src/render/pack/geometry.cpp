#include "render/pack/geometry.hpp"

#include "core/error.hpp"
#include "core/parallel.hpp"

namespace rayscope {
namespace {

constexpr size_t items_per_task = 1 << 14;

/// Meshes are copied in the order of the triangles that their copies add, until the budget is spent.
std::vector<bool> meshes_to_copy(const Scene& scene, uint64_t budget, const Movers& movers) {
    std::vector<uint64_t> uses(scene.meshes.size());
    for (const Instance& instance : scene.instances) ++uses[instance.mesh];
    for (const uint32_t instance : movers.instances) uses[scene.instances[instance].mesh] = 0;
    const auto deforms = [&](const Part& part) { return std::ranges::binary_search(movers.geometries, part.geometry); };
    std::vector<std::pair<uint64_t, size_t>> by_cost;
    for (size_t mesh = 0; mesh < uses.size(); ++mesh) {
        if (uses[mesh] == 0 || std::ranges::any_of(scene.meshes[mesh].parts, deforms)) continue;
        by_cost.emplace_back((uses[mesh] - 1) * triangle_count(scene, scene.meshes[mesh]), mesh);
    }
    std::ranges::sort(by_cost);

    std::vector<bool> copied(uses.size());
    for (const auto& [cost, mesh] : by_cost) {
        if (cost > budget) break;
        budget -= cost;
        copied[mesh] = true;
    }
    return copied;
}

/// Like gpu::pack_direction, but a vector that is zero or not finite gives NO_DIRECTION.
uint32_t pack_any_direction(vec3 direction) {
    const float size = std::abs(direction.x) + std::abs(direction.y) + std::abs(direction.z);
    return size > 0 && size < infinity ? gpu::pack_direction(direction) : NO_DIRECTION;
}

gpu::VertexExtra extra_of(const Geometry& geometry, size_t vertex) {
    const vec4 color = geometry.colors.empty() ? vec4(1) : glm::clamp(geometry.colors[vertex], 0.0f, 1.0f);
    const glm::uvec4 bits(color * 65535.0f + 0.5f);
    return {geometry.uvs[1].empty() ? vec2(0) : geometry.uvs[1][vertex],
            {bits.r | bits.g << 16, bits.b | bits.a << 16}};
}

void pack_vertices(const Scene& scene, const GeometryLayout& layout, size_t index, SceneArrays& arrays) {
    const StoredPart& stored = layout.parts[index];
    const Geometry& geometry = scene.geometries[stored.part.geometry];
    const PartOffset offset = layout.offsets[index];
    const glm::dmat3 linear(stored.transform);
    const bool mirrored = stored.is_mirrored();
    const mat3 for_normals(glm::transpose(glm::inverse(linear)));

    parallel_chunks(geometry.positions.size(), items_per_task, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            gpu::Vertex& vertex = arrays.vertices.host[offset.vertex + i];
            vertex = {.position = transform_point(stored.transform, geometry.positions[i]),
                      .normal = geometry.normals.empty() ? NO_DIRECTION
                                                         : pack_any_direction(for_normals * geometry.normals[i]),
                      .uv = geometry.uvs[0].empty() ? vec2(0) : geometry.uvs[0][i]};
            if (!geometry.tangents.empty()) {
                const vec4 tangent = geometry.tangents[i];
                vertex.tangent = (pack_any_direction(mat3(stored.transform) * vec3(tangent)) & ~1u) |
                                 static_cast<uint32_t>((tangent.w < 0) != mirrored);
            }
            if (!arrays.vertex_extras.host.empty())
                arrays.vertex_extras.host[offset.vertex + i] = extra_of(geometry, i);
        }
    });
}

}  // namespace

GeometryLayout arrange_geometry(const Scene& scene, uint64_t copied_triangles, const Movers& movers) {
    const std::vector<bool> copied = meshes_to_copy(scene, copied_triangles, movers);
    const auto emits = [&](const StoredPart& stored) { return scene.materials[stored.part.material].emits(); };
    std::vector<uint32_t> group_of(scene.meshes.size());
    GeometryLayout result;
    uint32_t first = 0;
    for (uint32_t instance = 0; instance < scene.instances.size(); ++instance) {
        const auto& [mesh, transform] = scene.instances[instance];
        const bool starts_group = !copied[mesh] && group_of[mesh] == 0;
        if (starts_group) group_of[mesh] = result.group_count++;
        if (!copied[mesh]) result.placements.push_back({group_of[mesh], transform, first});
        if (!copied[mesh]) result.placed_instances.push_back(instance);
        uint32_t in_mesh = 0;
        for (const Part& part : scene.meshes[mesh].parts) {
            if (copied[mesh]) {
                result.parts.push_back({part, transform, 0, first + in_mesh, instance});
            } else if (starts_group) {
                result.parts.push_back({part, mat4(1), group_of[mesh], in_mesh});
            }
            in_mesh += scene.geometries[part.geometry].triangles.size();
        }
        first += in_mesh;
    }
    for (StoredPart& stored : result.parts) {
        stored.is_opaque = scene.materials[stored.part.material].is_opaque();
        stored.moves = std::ranges::binary_search(movers.geometries, stored.part.geometry);
    }
    result.placement_moves.resize(result.placements.size());
    mark_moving(result, movers.instances);
    result.emitting_parts =
        std::stable_partition(result.parts.begin(), result.parts.end(), emits) - result.parts.begin();
    return result;
}

bool mark_moving(GeometryLayout& layout, std::vector<uint32_t> instances) {
    if (instances.empty()) return false;
    std::ranges::sort(instances);
    const auto moves = [&](uint32_t instance) { return std::ranges::binary_search(instances, instance); };
    bool is_new = false;
    for (StoredPart& stored : layout.parts) {
        if (!stored.moves && moves(stored.instance)) stored.moves = is_new = true;
    }
    for (size_t i = 0; i < layout.placements.size(); ++i) {
        if (!layout.placement_moves[i] && moves(layout.placed_instances[i])) layout.placement_moves[i] = is_new = true;
    }
    return is_new;
}

void pack_triangles(const Scene& scene, const GeometryLayout& layout, size_t index, SceneArrays& arrays) {
    const StoredPart& stored = layout.parts[index];
    const Geometry& geometry = scene.geometries[stored.part.geometry];
    const std::vector<Pairing>& pairings = layout.pairings[stored.part.geometry];
    const PartOffset offset = layout.offsets[index];
    const bool mirrored = stored.is_mirrored();
    parallel_chunks(pairings.size(), items_per_task, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            auto pair = paired_triangles(geometry.triangles, pairings[i], offset.vertex, stored.part.material);
            // A mirroring transform makes the front wind clockwise, so this reverses the winding again.
            for (gpu::Triangle& triangle : pair) {
                if (mirrored) std::swap(triangle.vertex[1], triangle.vertex[2]);
            }
            std::ranges::copy(pair, &arrays.triangles.host[2 * (offset.pair + i)]);
        }
    });
}

void pack_geometry(const Scene& scene, const Movers& movers, bool with_extras, GeometryLayout& layout,
                   SceneArrays& arrays) {
    auto& pairings = layout.pairings;
    pairings.resize(scene.geometries.size());
    parallel_for(pairings.size(), [&](size_t i) {
        pairings[i] = pair_triangles(scene.geometries[i].positions, scene.geometries[i].triangles);
    });
    for (const uint32_t i : movers.geometries) separate_loose_pairs(scene.geometries[i].triangles, pairings[i]);

    PartOffset end;
    layout.offsets = {end};
    for (const StoredPart& stored : layout.parts) {
        end.pair += pairings[stored.part.geometry].size();
        end.vertex += scene.geometries[stored.part.geometry].positions.size();
        layout.offsets.push_back(end);
    }
    if (end.pair >= CHILD_INDEX || end.vertex >= NONE) {
        throw Error("the scene needs {} pairs of triangles in memory, and the limit is {}", end.pair, CHILD_INDEX);
    }

    arrays.triangles.host.resize(2 * end.pair);
    arrays.vertices.host.resize(end.vertex);
    arrays.has_vertex_extras = with_extras;
    arrays.vertex_extras.host.resize(with_extras ? end.vertex : 0);
    parallel_for(layout.parts.size(), [&](size_t i) {
        pack_vertices(scene, layout, i, arrays);
        pack_triangles(scene, layout, i, arrays);
    });
}

std::vector<LeafGroup> leaf_groups(const GeometryLayout& layout) {
    std::vector<LeafGroup> groups(layout.group_count);
    for (size_t i = 0; i < layout.parts.size(); ++i) {
        const StoredPart& stored = layout.parts[i];
        const auto first = static_cast<uint32_t>(layout.offsets[i].pair);
        const LeafRange range{(stored.is_opaque ? CHILD_PAIR : CHILD_NON_OPAQUE_PAIR) | first,
                              static_cast<uint32_t>(layout.offsets[i + 1].pair - first), stored.moves};
        LeafGroup& group = groups[stored.group];
        if (!group.empty() && group.back().first + group.back().count == range.first &&
            group.back().moves == range.moves) {
            group.back().count += range.count;
        } else {
            group.push_back(range);
        }
    }
    return groups;
}

std::vector<uint32_t> triangle_sources(const GeometryLayout& layout) {
    std::vector<uint32_t> sources;
    sources.reserve(2 * layout.offsets.back().pair);
    for (const StoredPart& stored : layout.parts) {
        const uint32_t reversed = stored.is_mirrored() ? 4 : 0;
        for (const Pairing& pairing : layout.pairings[stored.part.geometry]) {
            for (const uint32_t corner : pairing) {
                sources.push_back(corner == NONE ? NONE
                                                 : 8 * (stored.first_triangle + corner / 3) + reversed + corner % 3);
            }
        }
    }
    return sources;
}

InstanceTable instance_table_of(const GeometryLayout& layout) {
    InstanceTable table;
    for (size_t i = 0; i < layout.parts.size(); ++i) {
        table.first_triangles.push_back(2 * layout.offsets[i].pair);
        table.scene_instances.push_back(layout.parts[i].instance);
    }
    std::ranges::copy(layout.placed_instances, std::back_inserter(table.scene_instances));
    return table;
}

uint32_t InstanceTable::scene_instance(uint32_t instance, uint32_t triangle) const {
    if (instance != 0) return scene_instances[first_triangles.size() + instance - 1];
    return scene_instances[std::ranges::upper_bound(first_triangles, triangle) - first_triangles.begin() - 1];
}

}  // namespace rayscope
