#include "fixture.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include "render/device_builder.hpp"
#include "support/device.hpp"

namespace rayscope::test {
namespace {

const Box unit_cube{vec3(0), vec3(1)};

/// Möller and Trumbore's test, in double precision.
double intersect_triangle(const Ray& ray, glm::dvec3 a, glm::dvec3 b, glm::dvec3 c) {
    const glm::dvec3 ab = b - a, ac = c - a, offset = ray.origin - a;
    const glm::dvec3 p = glm::cross(ray.direction, ac), q = glm::cross(offset, ab);
    const double determinant = glm::dot(ab, p);
    const double u = glm::dot(offset, p) / determinant, v = glm::dot(ray.direction, q) / determinant;
    const double distance = glm::dot(ac, q) / determinant;
    return determinant != 0 && u >= 0 && v >= 0 && u + v <= 1 && distance > 0 ? distance : infinity;
}

double intersect_pair(const Ray& ray, const gpu::TrianglePair& pair) {
    const vec3 a = corner_of(pair, 0), b = corner_of(pair, 1), c = corner_of(pair, 2), d = corner_of(pair, 3);
    return std::min<double>(intersect_triangle(ray, a, b, c), d == c ? infinity : intersect_triangle(ray, d, c, b));
}

/// The distance at which the ray enters the box, or infinity.
double intersect_box(const Ray& ray, const Box& box) {
    if (box.empty()) return infinity;
    double entry = 0, exit = infinity;
    for (int axis = 0; axis < 3; ++axis) {
        const double low = (box.min[axis] - ray.origin[axis]) / ray.direction[axis];
        const double high = (box.max[axis] - ray.origin[axis]) / ray.direction[axis];
        entry = std::max(entry, std::min(low, high));
        exit = std::min(exit, std::max(low, high));
    }
    return entry <= exit ? entry : infinity;
}

Ray transformed(const glm::dmat4& matrix, const Ray& ray) {
    return {matrix * glm::dvec4(ray.origin, 1), matrix * glm::dvec4(ray.direction, 0)};
}

struct Traverser {
    const TestScene& scene;
    const TestBvh& bvh;
    bool compressed;
    Traversal result;

    void visit(uint32_t child, const Ray& ray) {
        const uint32_t index = child & CHILD_INDEX;
        if (is_node(child)) {
            visit_node(index, ray);
        } else if (is_instance(child)) {
            const gpu::Instance& instance = bvh.instances.at(index);
            const mat4 rows(instance.to_object[0], instance.to_object[1], instance.to_object[2], {0, 0, 0, 1});
            visit_node(instance.root, transformed(glm::transpose(rows), ray));
        } else {
            ++result.pair_visits;
            result.distance = std::min(result.distance, intersect_pair(ray, scene.pairs.at(index)));
        }
    }

    void visit_node(uint32_t index, const Ray& ray) {
        ++result.node_visits;
        std::array<std::pair<double, uint32_t>, 4> entries;
        for (int i = 0; i < 4; ++i) {
            const auto entry_of = [&](const auto& node) {
                return std::pair(intersect_box(ray, child_box(node, i)), node.children[i]);
            };
            entries[i] = compressed ? entry_of(bvh.compressed_nodes.at(index)) : entry_of(bvh.full_nodes.at(index));
        }
        std::ranges::sort(entries);
        for (const auto& [entry, child] : entries) {
            if (entry < result.distance) visit(child, ray);
        }
    }
};

void add_random_triangle(TriangleMesh& mesh, vec3 center, float size, Random& random) {
    const vec3 corners[] = {random.direction(), random.direction(), random.direction()};
    mesh.add(center + size * corners[0], center + size * corners[1], center + size * corners[2]);
}

}  // namespace

vec3 Random::direction() {
    while (true) {
        const vec3 candidate = point({vec3(-1), vec3(1)});
        if (const float length = glm::length(candidate); length > 0.01f && length <= 1) return candidate / length;
    }
}

void TriangleMesh::add(vec3 a, vec3 b, vec3 c) {
    triangles.push_back(uvec3(0, 1, 2) + static_cast<uint32_t>(positions.size()));
    positions.insert(positions.end(), {a, b, c});
}

TriangleMesh terrain(int side) {
    TriangleMesh mesh;
    for (int row = 0; row <= side; ++row) {
        for (int column = 0; column <= side; ++column) {
            const vec2 point = vec2(column, row) / static_cast<float>(side);
            mesh.positions.emplace_back(point.x, 0.1f * std::sin(9 * point.x) * std::cos(7 * point.y), point.y);
            if (row == side || column == side) continue;
            const int corner = row * (side + 1) + column, across = corner + side + 1;
            mesh.triangles.emplace_back(corner, across, corner + 1);
            mesh.triangles.emplace_back(corner + 1, across, across + 1);
        }
    }
    return mesh;
}

TriangleMesh triangle_soup(int count, float size, uint32_t seed) {
    Random random(seed);
    TriangleMesh mesh;
    for (int i = 0; i < count; ++i) add_random_triangle(mesh, random.point(unit_cube), size, random);
    return mesh;
}

TriangleMesh beams_among_clutter() {
    TriangleMesh mesh = triangle_soup(6000, 0.005f);
    Random random(2);
    for (int i = 0; i < 200; ++i) {
        const vec3 from = random.point(unit_cube), to = random.point(unit_cube);
        mesh.add(from, to, to + 0.01f * random.direction());
    }
    return mesh;
}

TriangleMesh clumps() {
    Random random(3);
    TriangleMesh mesh;
    for (int clump = 0; clump < 150; ++clump) {
        const vec3 center = random.point(unit_cube);
        const float share = random.number(), radius = 0.002f + 0.2f * share * share * share;
        for (int i = 0, count = 1 + static_cast<int>(120 * random.number()); i < count; ++i) {
            add_random_triangle(mesh, center + radius * random.direction(), radius / 8, random);
        }
    }
    return mesh;
}

LargeVector<gpu::TrianglePair> leaves_of(const TriangleMesh& mesh, std::span<const Pairing> pairings) {
    std::vector<gpu::Vertex> vertices(mesh.positions.size());
    for (size_t i = 0; i < vertices.size(); ++i) vertices[i].position = mesh.positions[i];
    std::vector<gpu::Triangle> triangles;
    for (const Pairing& pairing : pairings) {
        std::ranges::copy(paired_triangles(mesh.triangles, pairing, 0, 0), std::back_inserter(triangles));
    }
    return make_leaves(triangles, vertices);
}

void TestScene::add(const TriangleMesh& mesh, uint32_t group, uint32_t kind) {
    groups.resize(std::max<size_t>(groups.size(), group + 1));
    pairs.pop_back();
    for (const gpu::TrianglePair& leaf : leaves_of(mesh, pair_triangles(mesh.positions, mesh.triangles))) {
        groups[group].push_back(kind | static_cast<uint32_t>(pairs.size()));
        pairs.push_back(leaf);
    }
    // The last leaf is the one for unused children, and belongs to no group.
    groups[group].pop_back();
}

std::vector<LeafGroup> TestScene::leaf_groups(const std::vector<bool>& moves) const {
    std::vector<LeafGroup> result(placements.empty() ? 1 : groups.size());
    for (size_t i = 0; i < result.size(); ++i) {
        LeafGroup& ranges = result[i];
        for (const uint32_t leaf : groups[i]) {
            const bool is_moving = !moves.empty() && moves[leaf & CHILD_INDEX];
            if (ranges.empty() || ranges.back().first + ranges.back().count != leaf ||
                ranges.back().moves != is_moving) {
                ranges.push_back({leaf, 0, is_moving});
            }
            ++ranges.back().count;
        }
    }
    return result;
}

TestBvh TestScene::build(BuiltBy builder) const {
    const std::vector<LeafGroup> leaves = leaf_groups();
    const LargeVector<gpu::Instance> instances = make_instances(placements);
    if (builder == BuiltBy::host) return {build_bvh({pairs, leaves, instances}), instances};

    const Context& context = builder == BuiltBy::device ? test_context() : gpu_form_context();
    KernelLibrary library(context, read_kernel_sources(), {});
    const DeviceBvh built = build_bvh(library, {context.create_buffer_from("pairs", pairs),
                                                context.create_buffer_from("instances", instances), leaves});
    TestBvh bvh{{LargeVector<gpu::FullNode>(built.node_count), LargeVector<gpu::CompressedNode>(built.node_count)},
                instances};
    Queue queue(context);
    queue.read("read back", built.full_nodes, std::as_writable_bytes(std::span(bvh.full_nodes)));
    queue.read("read back", built.compressed_nodes, std::as_writable_bytes(std::span(bvh.compressed_nodes)));
    queue.finish();
    return bvh;
}

TestScene instanced_scene() {
    TestScene scene(terrain(12));
    scene.add(triangle_soup(150, 0.2f), 1);
    scene.add(terrain(6), 2, CHILD_NON_OPAQUE_PAIR);
    Random random(4);
    for (uint32_t i = 0; i < 40; ++i) {
        mat4 transform = glm::translate(mat4(1), random.point(unit_cube));
        const float angle = 6 * random.number();
        transform = glm::rotate(transform, angle, random.direction());
        transform = glm::scale(transform, random.point({vec3(0.05f), vec3(0.3f)}) * (i % 3 == 0 ? -1.0f : 1.0f));
        scene.placements.push_back({1 + i % 2, transform, 1000 * i});
    }
    return scene;
}

Box child_box(const gpu::FullNode& node, int child) {
    const auto plane = [&](int index) { return node.planes[index][child]; };
    return {{plane(0), plane(2), plane(4)}, {plane(1), plane(3), plane(5)}};
}

Box child_box(const gpu::CompressedNode& node, int child) {
    const glm::uvec4 xy = node.planes_xy, z = node.planes_z_step_yz;
    const glm::dvec3 origin(node.origin_step_x);
    const glm::dvec3 step(node.origin_step_x.w, std::bit_cast<float>(z.z), std::bit_cast<float>(z.w));
    const uvec3 bytes = uvec3(xy[child / 2], xy[2 + child / 2], z[child / 2]) >> (16u * (child % 2));
    return {origin + step * glm::dvec3(bytes & 255u), origin + step * glm::dvec3(bytes >> 8u & 255u)};
}

Box node_box(const gpu::FullNode& node) {
    Box box;
    for (int i = 0; i < 4; ++i) box.grow(child_box(node, i));
    return box;
}

bool contains(const Box& outer, const Box& inner) {
    return glm::min(outer.min, inner.min) == outer.min && glm::max(outer.max, inner.max) == outer.max;
}

double brute_force(const TestScene& scene, const Ray& ray) {
    double nearest = infinity;
    const auto try_group = [&](uint32_t group, const Ray& local) {
        for (const uint32_t leaf : scene.groups[group]) {
            nearest = std::min(nearest, intersect_pair(local, scene.pairs[leaf & CHILD_INDEX]));
        }
    };
    try_group(0, ray);
    for (const Placement& placement : scene.placements) {
        try_group(placement.group, transformed(glm::inverse(glm::dmat4(placement.transform)), ray));
    }
    return nearest;
}

Traversal traverse(const TestScene& scene, const TestBvh& bvh, const Ray& ray, bool compressed) {
    Traverser traverser{scene, bvh, compressed};
    traverser.visit_node(0, ray);
    return traverser.result;
}

}  // namespace rayscope::test
