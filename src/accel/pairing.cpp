#include "accel/pairing.hpp"

#include <bit>

#include "core/parallel.hpp"

// Each leaf of the BVH holds two triangles that share an edge. Such a pair has four vertices instead of six, and it
// halves the number of leaves. Choosing the pairs is a matching problem, which is solved greedily.
//
// First, a hash table of directed edges finds the neighbours. Two triangles with the same winding run along their
// common edge in opposite directions, so each edge is looked up reversed. A pair's cost is the area of its box over the
// sum of the areas of its triangles' boxes: 0.5 for the two halves of a rectangle, and over 1 if the triangles are
// better kept apart. The candidates are then taken from the cheapest up, as long as neither triangle has been paired
// already.
namespace rayscope {
namespace {

/// Neighbours are sought only within runs of this many consecutive triangles, so that runs can be paired in parallel.
constexpr size_t triangles_per_run = 1 << 16;
constexpr size_t triangles_per_task = 1 << 13;

uint64_t hash_of(vec3 position) {
    const auto bits = std::bit_cast<uvec3>(position);
    const uint64_t mixed = (uint64_t{bits.x} << 32 | bits.y) * 0x9E3779B97F4A7C15u;
    return (mixed ^ mixed >> 29 ^ bits.z) * 0xC2B2AE3D27D4EB4Fu;
}

/// Remembers the last corner that was opposite each directed edge. It knows an edge only by the hashes of its ends, so
/// the caller has to check what it finds.
class EdgeTable {
public:
    explicit EdgeTable(size_t triangles) : slots_(std::bit_ceil(4 * triangles)) {}

    uint32_t find(uint64_t from, uint64_t to) { return slot_for(from, to).corner; }
    void store(uint64_t from, uint64_t to, uint32_t corner) { slot_for(from, to).corner = corner; }

private:
    struct Slot {
        uint32_t tag = 0;
        uint32_t corner = NONE;
    };

    Slot& slot_for(uint64_t from, uint64_t to) {
        const uint64_t hash = (from ^ std::rotl(to, 23)) * 0x9E3779B97F4A7C15u;
        const auto tag = static_cast<uint32_t>(hash >> 8);
        size_t index = hash >> 40 & (slots_.size() - 1);
        while (slots_[index].corner != NONE && slots_[index].tag != tag) index = (index + 1) & (slots_.size() - 1);
        slots_[index].tag = tag;
        return slots_[index];
    }

    std::vector<Slot> slots_;
};

struct Candidate {
    float cost;
    Pairing corners;

    bool operator<(const Candidate& other) const {
        return cost != other.cost ? cost < other.cost : corners < other.corners;
    }
};

Box triangle_box(std::span<const vec3> positions, uvec3 triangle) {
    Box box;
    for (int i = 0; i < 3; ++i) box.grow(positions[triangle[i]]);
    return box;
}

/// For each corner, the corner of an earlier triangle that seems to lie across the opposite edge, or NONE. This is the
/// only step before the matching itself that cannot be shared among threads, so it does nothing else.
LargeVector<uint32_t> find_neighbours(std::span<const vec3> positions, std::span<const uvec3> triangles) {
    LargeVector<uint64_t> hashes(3 * triangles.size());
    parallel_chunks(triangles.size(), triangles_per_task, [&](size_t begin, size_t end) {
        for (size_t i = 3 * begin; i < 3 * end; ++i) hashes[i] = hash_of(positions[triangles[i / 3][i % 3]]);
    });
    EdgeTable edges(triangles.size());
    LargeVector<uint32_t> neighbours(hashes.size());
    for (uint32_t first = 0; first < hashes.size(); first += 3) {
        for (uint32_t i = 0; i < 3; ++i) {
            const uint64_t from = hashes[first + (i + 1) % 3], to = hashes[first + (i + 2) % 3];
            neighbours[first + i] = edges.find(to, from);
            edges.store(from, to, first + i);
        }
    }
    return neighbours;
}

/// The candidates whose second triangle is in the given range, from the cheapest up.
std::vector<Candidate> sorted_candidates(std::span<const vec3> positions, std::span<const uvec3> triangles,
                                         std::span<const uint32_t> neighbours, uint32_t begin, uint32_t end) {
    std::vector<Candidate> candidates;
    if (end - begin > triangles_per_task) {
        const uint32_t middle = (begin + end) / 2;
        std::vector<Candidate> first, second;
        parallel_invoke([&] { first = sorted_candidates(positions, triangles, neighbours, begin, middle); },
                        [&] { second = sorted_candidates(positions, triangles, neighbours, middle, end); });
        candidates.reserve(first.size() + second.size());
        std::merge(first.begin(), first.end(), second.begin(), second.end(), std::back_inserter(candidates));
        return candidates;
    }
    for (uint32_t corner = 3 * begin; corner < 3 * end; ++corner) {
        const uint32_t other = neighbours[corner];
        if (other == NONE || other / 3 == corner / 3) continue;
        const uvec3 own = vertices_from(triangles, corner), theirs = vertices_from(triangles, other);
        if (positions[theirs.y] != positions[own.z] || positions[theirs.z] != positions[own.y]) continue;
        const Box box = triangle_box(positions, own), other_box = triangle_box(positions, theirs);
        const float cost = merged(other_box, box).half_area() / (other_box.half_area() + box.half_area());
        if (cost <= 1) candidates.push_back({cost, {other, corner}});
    }
    std::sort(candidates.begin(), candidates.end());
    return candidates;
}

std::vector<Pairing> pair_within_run(std::span<const vec3> positions, std::span<const uvec3> triangles) {
    const std::vector<Candidate> candidates =
        sorted_candidates(positions, triangles, find_neighbours(positions, triangles), 0, triangles.size());
    std::vector<Pairing> pairing_of(triangles.size(), {NONE, NONE});
    for (const Candidate& candidate : candidates) {
        Pairing& first = pairing_of[candidate.corners[0] / 3];
        Pairing& second = pairing_of[candidate.corners[1] / 3];
        if (first[0] == NONE && second[0] == NONE) first = second = candidate.corners;
    }
    std::vector<Pairing> pairings;
    for (uint32_t triangle = 0; triangle < triangles.size(); ++triangle) {
        const Pairing pairing = pairing_of[triangle];
        if (pairing[0] == NONE) pairings.push_back({3 * triangle, NONE});
        if (pairing[0] / 3 == triangle) pairings.push_back(pairing);
    }
    return pairings;
}

}  // namespace

std::vector<Pairing> pair_triangles(std::span<const vec3> positions, std::span<const uvec3> triangles) {
    std::vector<std::vector<Pairing>> runs(divide_up(triangles.size(), triangles_per_run));
    parallel_chunks(triangles.size(), triangles_per_run, [&](size_t begin, size_t end) {
        runs[begin / triangles_per_run] = pair_within_run(positions, triangles.subspan(begin, end - begin));
    });
    std::vector<Pairing> pairings;
    for (size_t run = 0; run < runs.size(); ++run) {
        const auto offset = static_cast<uint32_t>(3 * run * triangles_per_run);
        for (const auto [first, second] : runs[run]) {
            pairings.push_back({first + offset, second == NONE ? NONE : second + offset});
        }
    }
    return pairings;
}

void separate_loose_pairs(std::span<const uvec3> triangles, std::vector<Pairing>& pairings) {
    for (size_t i = 0; i < pairings.size(); ++i) {
        const auto [first, second] = pairings[i];
        if (second == NONE) continue;
        const uvec3 a = vertices_from(triangles, first), b = vertices_from(triangles, second);
        if (a.y == b.z && a.z == b.y) continue;
        pairings[i][1] = NONE;
        pairings.push_back({second, NONE});
    }
}

uvec3 vertices_from(std::span<const uvec3> triangles, uint32_t corner) {
    const uvec3 t = triangles[corner / 3];
    return corner % 3 == 0 ? t : corner % 3 == 1 ? uvec3(t.y, t.z, t.x) : uvec3(t.z, t.x, t.y);
}

std::array<gpu::Triangle, 2> paired_triangles(std::span<const uvec3> triangles, Pairing pairing, uint32_t first_vertex,
                                              uint32_t material) {
    const uvec3 a = first_vertex + vertices_from(triangles, pairing[0]);
    const uvec3 b = pairing[1] == NONE ? uvec3(a.z, a.z, a.y) : first_vertex + vertices_from(triangles, pairing[1]);
    return {{{{a.x, a.y, a.z}, material}, {{b.x, b.y, b.z}, material}}};
}

LargeVector<gpu::TrianglePair> make_leaves(std::span<const gpu::Triangle> triangles,
                                           std::span<const gpu::Vertex> vertices) {
    LargeVector<gpu::TrianglePair> leaves(triangles.size() / 2 + 1);
    parallel_chunks(triangles.size() / 2, 1 << 14, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) leaves[i] = gpu::make_leaf(&triangles[2 * i], vertices.data());
    });
    leaves.back() = {};
    return leaves;
}

}  // namespace rayscope
