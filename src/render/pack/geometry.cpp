#include "render/pack/geometry.hpp"

#include "core/error.hpp"
#include "core/parallel.hpp"

namespace rayscope {
namespace {

constexpr size_t items_a_task = 1 << 14;

/// The inverse of the kernels' unpack_direction.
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

}  // namespace

void pack_piece(const Scene& scene, const Arrangement& arrangement, size_t index, PackedGeometry& packed) {
    const Piece& piece = arrangement.pieces[index];
    const Geometry& geometry = scene.geometries[piece.part.geometry];
    const std::vector<Pairing>& pairings = packed.pairings[piece.part.geometry];
    const PieceStart start = packed.starts[index];
    const glm::dmat3 linear(piece.transform);
    const bool mirrored = glm::determinant(linear) < 0;
    const mat3 for_normals(glm::transpose(glm::inverse(linear)));

    std::vector<vec3> positions(geometry.positions.size());
    parallel_chunks(positions.size(), items_a_task, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            positions[i] = transform_point(piece.transform, geometry.positions[i]);
            gpu::Vertex& vertex = packed.vertices[start.vertex + i];
            vertex.uv = geometry.uvs[0].empty() ? vec2(0) : geometry.uvs[0][i];
            vertex.normal =
                geometry.normals.empty() ? NO_DIRECTION : pack_any_direction(for_normals * geometry.normals[i]);
            vertex.tangent = 0;
            if (!geometry.tangents.empty()) {
                const vec4 tangent = geometry.tangents[i];
                vertex.tangent = (pack_any_direction(mat3(piece.transform) * vec3(tangent)) & ~1u) |
                                 static_cast<uint32_t>((tangent.w < 0) != mirrored);
            }
            if (!packed.vertex_extras.empty()) packed.vertex_extras[start.vertex + i] = extra_of(geometry, i);
        }
    });

    const uint32_t material = piece.part.material | (mirrored ? TRIANGLE_MIRRORED : 0);
    parallel_chunks(pairings.size(), items_a_task, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            packed.pairs[start.pair + i] = make_pair(positions, geometry.triangles, pairings[i]);
            for (size_t half = 0; half < 2; ++half) {
                const uint32_t corner = pairings[i][half] == NONE ? pairings[i][0] : pairings[i][half];
                const uvec3 vertices = vertices_from(geometry.triangles, corner) + static_cast<uint32_t>(start.vertex);
                const size_t slot = 2 * (start.pair + i) + half;
                packed.triangles[slot] = {{vertices.x, vertices.y, vertices.z}, material};
                packed.sources[slot] = 4 * (piece.first_triangle + corner / 3) + corner % 3;
            }
        }
    });
}

PackedGeometry pack_geometry(const Scene& scene, const Arrangement& arrangement, const Movers& movers,
                             bool with_extras) {
    PackedGeometry packed;
    auto& pairings = packed.pairings;
    pairings.resize(scene.geometries.size());
    parallel_for(pairings.size(), [&](size_t i) {
        pairings[i] = pair_triangles(scene.geometries[i].positions, scene.geometries[i].triangles);
    });

    for (const uint32_t i : movers.geometries) part_loose_pairs(scene.geometries[i].triangles, pairings[i]);

    auto& starts = packed.starts;
    starts.resize(1);
    for (const Piece& piece : arrangement.pieces) {
        starts.push_back({starts.back().pair + pairings[piece.part.geometry].size(),
                          starts.back().vertex + scene.geometries[piece.part.geometry].positions.size()});
    }
    const PieceStart total = starts.back();
    if (total.pair >= CHILD_INDEX || total.vertex >= NONE) {
        throw Error("the scene needs {} pairs of triangles in memory, and the limit is {}", total.pair, CHILD_INDEX);
    }

    packed.pairs.resize(total.pair + 1);
    packed.triangles.resize(2 * packed.pairs.size());
    packed.sources.resize(2 * packed.pairs.size());
    packed.pairs.back() = {};
    packed.vertices.resize(total.vertex);
    packed.vertex_extras.resize(with_extras ? total.vertex : 0);
    parallel_for(arrangement.pieces.size(), [&](size_t i) { pack_piece(scene, arrangement, i, packed); });

    packed.groups.resize(arrangement.group_count);
    for (size_t i = 0; i < arrangement.pieces.size(); ++i) {
        const Piece& piece = arrangement.pieces[i];
        const Material& material = scene.materials[piece.part.material];
        const uint32_t kind = material.alpha_mode == AlphaMode::opaque ? CHILD_PAIR : CHILD_MASKED_PAIR;
        for (size_t pair = starts[i].pair; pair < starts[i + 1].pair; ++pair) {
            packed.groups[piece.group].push_back(kind | static_cast<uint32_t>(pair));
        }
        if (material.emits()) packed.emitting_slots = 2 * starts[i + 1].pair;
    }
    return packed;
}

}  // namespace rayscope
