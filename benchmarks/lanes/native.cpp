#include "native.hpp"

namespace rayscope::test {
namespace {

struct Stacked {
    uint32_t child;
    float entry;
};

struct NativeRay {
    explicit NativeRay(const GivenRay& ray) : origin(ray.origin), t_min(ray.t_min) {
        const vec3 size = glm::abs(ray.direction);
        z = size.x > std::max(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
        x = (z + 1) % 3;
        y = (z + 2) % 3;
        shear = vec3(ray.direction[x], ray.direction[y], 1) / ray.direction[z];
        for (int axis = 0; axis < 3; ++axis) {
            inverse[axis] = 1 / std::copysign(std::max(size[axis], 1e-20f), ray.direction[axis]);
            near[axis] = 2 * axis + (inverse[axis] < 0);
        }
    }

    vec3 origin, inverse, shear;
    glm::ivec3 near;
    int x, y, z;
    float t_min;
};

/// The nearest ends up on top.
Stacked* push_children(const gpu::FullNode& node, const NativeRay& ray, float t_max, Stacked* top) {
    const Stacked* bottom = top;
    for (int child = 0; child < 4; ++child) {
        const auto at = [&](int axis, int far) {
            return ((&node.planes[ray.near[axis] ^ far].x)[child] - ray.origin[axis]) * ray.inverse[axis];
        };
        const float entry = std::max(std::max(at(0, 0), at(1, 0)), std::max(at(2, 0), ray.t_min));
        const float exit = std::min(std::min(at(0, 1), at(1, 1)), std::min(at(2, 1), t_max));
        if (entry > exit * 1.000001f) continue;
        Stacked* place = top++;
        for (; place > bottom && place[-1].entry < entry; --place) *place = place[-1];
        *place = {node.children[child], entry};
    }
    return top;
}

void test_pair(const gpu::TrianglePair& pair, uint32_t index, const NativeRay& ray, FoundHit& hit) {
    float x[4], y[4], z[4];
    for (int i = 0; i < 4; ++i) {
        z[i] = pair.axis[ray.z][i] - (&ray.origin.x)[ray.z];
        x[i] = pair.axis[ray.x][i] - (&ray.origin.x)[ray.x] - ray.shear.x * z[i];
        y[i] = pair.axis[ray.y][i] - (&ray.origin.x)[ray.y] - ray.shear.y * z[i];
    }
    const auto edge = [&](int a, int b) {
        const float product = y[a] * x[b];
        return std::fma(x[a], y[b], -product) + std::fma(-y[a], x[b], product);
    };
    for (int second = 0; second < 2; ++second) {
        const int a = 3 * second, b = 1 + second, c = 2 - second;
        const float wa = edge(b, c), wb = edge(c, a), wc = edge(a, b);
        if (std::min({wa, wb, wc}) < 0 && std::max({wa, wb, wc}) > 0) continue;
        const float scale = 1 / (wa + wb + wc), t = (wa * z[a] + wb * z[b] + wc * z[c]) * scale * ray.shear.z;
        if (t > ray.t_min && t < hit.t) hit = {t, wb * scale, wc * scale, static_cast<float>(2 * index + second)};
    }
}

}  // namespace

NativeTracer::NativeTracer(const Scene& scene) {
    GeometryLayout layout = arrange_geometry(scene, UINT64_MAX, {});
    SceneArrays arrays;
    pack_geometry(scene, {}, false, layout, arrays);
    pairs_ = make_leaves(arrays.triangles.host, arrays.vertices.host);
    sources_ = triangle_sources(layout);
    bvh_ = build_bvh({pairs_, leaf_groups(layout)});
}

FoundHit NativeTracer::trace(const GivenRay& given) const {
    const NativeRay ray(given);
    FoundHit hit{given.t_max, -1, -1, -1};
    Stacked stack[TREE_STACK_SIZE + 2];
    Stacked* top = stack;
    for (*top++ = {0, 0}; top > stack;) {
        const auto [child, entry] = *--top;
        if (entry > hit.t) continue;
        if (child < CHILD_PAIR) {
            top = push_children(bvh_.full_nodes[child], ray, hit.t, top);
        } else {
            test_pair(pairs_[child & CHILD_INDEX], child & CHILD_INDEX, ray, hit);
        }
    }
    if (hit.triangle < 0) return {-1, -1, -1, -1};
    hit.triangle = static_cast<float>(sources_[static_cast<size_t>(hit.triangle)] >> 2);
    return hit;
}

}  // namespace rayscope::test
