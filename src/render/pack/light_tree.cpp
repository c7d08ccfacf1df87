// Builds the light BVH (Conty Estevez and Kulla 2018), from the top down. At each node it sorts the lights into bins
// along each axis, and takes the split whose two sides have the lowest total cost. The cost of a cluster grows with its
// power, its size and the spread of its directions, because those decide how loose its bound on importance is.

#include <array>
#include <span>

#include "accel/splits.hpp"
#include "core/parallel.hpp"
#include "render/pack/lights.hpp"

namespace rayscope {
namespace {

constexpr int bin_count = 12;
constexpr size_t min_lights_per_task = 2048;

struct Cluster {
    Box box;
    vec3 axes{0};  ///< weighted by intensity
    float intensity = 0;

    void add(const Cluster& other) {
        box.grow(other.box);
        axes += other.axes;
        intensity += other.intensity;
    }
    void add(const LightBounds& light) { add(Cluster{light.box, light.intensity * light.axis, light.intensity}); }

    /// The intensity times the squared size times the solid angle that is lit. That angle grows from pi, if all the
    /// axes agree, to 4 pi, if they cancel.
    double cost() const {
        return glm::dot(box.size(), box.size()) * (4.0 * intensity - 3.0 * glm::length(glm::dvec3(axes)));
    }
};

gpu::LightNode bounds_of(std::span<const LightBounds> lights) {
    Cluster all;
    for (const LightBounds& light : lights) all.add(light);
    const vec3 mean = all.axes / all.intensity;
    const vec3 axis = glm::length(mean) > 1e-6f ? glm::normalize(mean) : vec3(0, 1, 0);
    float cosine = 1;
    for (const LightBounds& light : lights) {
        cosine = std::min(cosine, light.axis == vec3(0) ? -1 : std::max(glm::dot(axis, light.axis), -1.0f));
    }
    return {.center_intensity = {all.box.center(), all.intensity},
            .half_size = {0.5f * all.box.size(), 0},
            .cone = {axis, cosine}};
}

/// Reorders the lights, and returns how many go to the first child.
size_t divide(std::span<LightBounds> lights) {
    Box centers;
    for (const LightBounds& light : lights) centers.grow(light.box.center());
    const Binning binning(centers, bin_count);
    const auto bin_of = [&](const LightBounds& light, int axis) {
        return binning.bin_of(light.box.center()[axis], axis);
    };

    double least = infinity;
    int best_axis = 0, first_right = 0;
    for (int axis = 0; axis < 3; ++axis) {
        std::array<Cluster, bin_count> bins;
        for (const LightBounds& light : lights) bins[bin_of(light, axis)].add(light);
        std::array<Cluster, bin_count> from = bins;
        for (int bin = bin_count - 2; bin > 0; --bin) from[bin].add(from[bin + 1]);
        Cluster left;
        for (int bin = 1; bin < bin_count; ++bin) {
            left.add(bins[bin - 1]);
            if (left.box.empty() || from[bin].box.empty()) continue;
            if (const double cost = left.cost() + from[bin].cost(); cost < least) {
                std::tie(least, best_axis, first_right) = std::tuple(cost, axis, bin);
            }
        }
    }
    if (first_right == 0) return lights.size() / 2;
    const auto is_left = [&](const LightBounds& light) { return bin_of(light, best_axis) < first_right; };
    return std::partition(lights.begin(), lights.end(), is_left) - lights.begin();
}

/// The node's descendants take the 2 * (lights - 1) indices that start at `below`.
void build(std::span<LightBounds> lights, uint32_t node, uint32_t below, uint32_t first_rank, SceneArrays& arrays) {
    arrays.light_nodes.host[node] = bounds_of(lights);
    arrays.light_nodes.host[node].first_rank = first_rank;
    if (lights.size() == 1) {
        arrays.light_nodes.host[node].child = lights[0].child;
        arrays.light_nodes.host[node].instance = lights[0].instance;
        if (lights[0].rank_index != NONE) arrays.light_ranks.host[lights[0].rank_index] = first_rank;
        return;
    }
    arrays.light_nodes.host[node].child = below;
    const auto count = static_cast<uint32_t>(divide(lights));
    const auto first = [&] { build(lights.first(count), below, below + 2, first_rank, arrays); };
    const auto second = [&] { build(lights.subspan(count), below + 1, below + 2 * count, first_rank + count, arrays); };
    if (lights.size() >= min_lights_per_task) return parallel_invoke(first, second);
    first();
    second();
}

/// Builds a tree with the given root, and appends its other nodes.
void build_tree(std::span<LightBounds> lights, uint32_t root, SceneArrays& arrays) {
    const auto below = static_cast<uint32_t>(arrays.light_nodes.host.size());
    arrays.light_nodes.host.resize(below + 2 * (lights.size() - 1));
    build(lights, root, below, 0, arrays);
}

/// The bounds in world space of a shared tree. Its lights count as shining in all directions, unless they all face one
/// way.
LightBounds placed_bounds(const gpu::LightNode& root, const mat4& transform) {
    const vec3 center(root.center_intensity), half_size(root.half_size);
    LightBounds light{.box = transform_box(transform, {center - half_size, center + half_size}), .child = root.child};
    const glm::dmat3 linear(transform);
    const double volume_scale = std::abs(glm::determinant(linear));
    double area_scale = std::pow(volume_scale, 2.0 / 3);
    if (root.cone.w > 0.9999f) {
        const glm::dvec3 normal = glm::transpose(glm::inverse(linear)) * glm::dvec3(root.cone);
        light.axis = glm::normalize(normal);
        area_scale = volume_scale * glm::length(normal);
    }
    light.intensity = static_cast<float>(root.center_intensity.w * area_scale);
    return light;
}

/// Starts from the root, and keeps splitting the cluster whose lights differ the most in where they can be seen from.
void cut_into_clusters(SceneArrays& arrays) {
    const auto& nodes = arrays.light_nodes.host;
    auto& clusters = arrays.light_clusters.host;
    const auto gain_of_splitting = [&](const gpu::LightCluster& cluster) {
        const gpu::LightNode& node = nodes[cluster.node];
        const bool is_leaf = node.child & LIGHT_LEAF || node.instance != 0;
        return is_leaf ? -1 : std::sqrt(node.center_intensity.w) * glm::length(vec3(node.half_size));
    };
    clusters.assign(1, {0, 0});
    while (clusters.size() < TREE_CLUSTERS) {
        const auto widest = std::ranges::max_element(clusters, {}, gain_of_splitting);
        if (gain_of_splitting(*widest) < 0) break;
        const uint32_t child = nodes[widest->node].child;
        widest->node = child;
        clusters.insert(widest + 1, {child + 1, nodes[child + 1].first_rank});
    }
    arrays.lighting.tree_clusters = clusters.size();
}

}  // namespace

void build_light_trees(Emitters emitters, std::span<const Placement> placements, SceneArrays& arrays) {
    auto& groups = emitters.groups;
    auto& nodes = arrays.light_nodes.host;
    const uint32_t triangles = emitters.triangles;
    arrays.light_ranks.host.assign(triangles > 0 ? gpu::instance_rank_index(triangles, placements.size() + 1) : 0,
                                   NONE);

    // The main tree is built last, so until then its root is free to take the root of each shared tree.
    nodes.resize(1);
    std::vector<std::optional<gpu::LightNode>> roots(groups.size());
    for (size_t group = 1; group < groups.size(); ++group) {
        if (groups[group].empty()) continue;
        build_tree(groups[group], 0, arrays);
        roots[group] = nodes[0];
    }
    for (uint32_t instance = 1; instance <= placements.size(); ++instance) {
        const Placement& placement = placements[instance - 1];
        const std::optional<gpu::LightNode>& root = roots[placement.group];
        if (!root) continue;
        LightBounds light = placed_bounds(*root, placement.transform);
        light.instance = instance;
        light.rank_index = gpu::instance_rank_index(triangles, instance);
        if (light.intensity > 0) groups[0].push_back(light);
    }
    if (groups[0].empty()) return nodes.clear();
    build_tree(groups[0], 0, arrays);
    cut_into_clusters(arrays);
}

}  // namespace rayscope
