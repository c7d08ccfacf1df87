#pragma once

// Coherent rays across a CPU's vector. Boxes are tested once, against the bundle that holds all the rays (Wald, Boulos
// and Shirley 2007), and triangles against each ray by pair_test.h's method.

#include "geometry/traversal.h"

#if PACKET_SIZE > 1

#if PACKET_SIZE == 16
typedef float16 Floats;
typedef int16 Ints;
#define load_lanes vload16
#define store_lanes vstore16
#define FOLD_TO_EIGHT(combine, lanes) combine((lanes).lo, (lanes).hi)
#else
typedef float8 Floats;
typedef int8 Ints;
#define load_lanes vload8
#define store_lanes vstore8
#define FOLD_TO_EIGHT(combine, lanes) (lanes)
#endif

#define DEFINE_FOLD(name, type, Lanes, combine)              \
    INLINE type name(Lanes lanes) {                          \
        const type##8 eight = FOLD_TO_EIGHT(combine, lanes); \
        const type##4 four = combine(eight.lo, eight.hi);    \
        const type##2 two = combine(four.lo, four.hi);       \
        return combine(two.x, two.y);                        \
    }
#define EITHER(a, b) ((a) | (b))
DEFINE_FOLD(least_lane, float, Floats, SMALLER)
DEFINE_FOLD(most_lane, float, Floats, LARGER)
DEFINE_FOLD(any_lane, int, Ints, EITHER)
DEFINE_DIFFERENCE_OF_PRODUCTS(difference_in_lanes, Floats)

/// Past this many steps the rays are too far apart to gain from each other.
#define MOST_PACKET_STEPS (16 * PACKET_SIZE)

typedef struct {
    Floats origin[3], direction[3];
} Rays;

/// Rays in one space, as the box test and the triangle test take them.
typedef struct {
    BoxRay bundle;
    uint3 axes;
    Floats origin[3], shear[3];  ///< as a PairRay's
} Aim;

typedef struct {
    Floats t_min, t, u, v;
    Ints slot, instance;
} Nearest;

/// False unless all rays have the same signs, and run well along one axis.
INLINE bool aim_packet(Aim* aim, const Rays* rays) {
    float near_origin[3], near_scale[3], far_origin[3], far_scale[3];
    bool is_coherent = true;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
        const Floats inverse = SAFE_INVERSE(rays->direction[axis]);
        const float least = least_lane(inverse), most = most_lane(inverse);
        const float first = least_lane(rays->origin[axis]), last = most_lane(rays->origin[axis]);
        is_coherent &= least > 0 || most < 0;
        near_origin[axis] = least > 0 ? last : first;
        near_scale[axis] = least > 0 ? least : most;
        far_origin[axis] = least > 0 ? first : last;
        far_scale[axis] = least > 0 ? most : least;
    }
    aim->bundle =
        make_box_bundle(vload3(0, near_origin), vload3(0, near_scale), vload3(0, far_origin), vload3(0, far_scale));
    aim->axes = make_pair_ray(0, (float3)(rays->direction[0].s0, rays->direction[1].s0, rays->direction[2].s0)).axes;
    aim->origin[0] = rays->origin[aim->axes.x];
    aim->origin[1] = rays->origin[aim->axes.y];
    aim->origin[2] = rays->origin[aim->axes.z];
    aim->shear[2] = 1 / rays->direction[aim->axes.z];
    aim->shear[0] = rays->direction[aim->axes.x] * aim->shear[2];
    aim->shear[1] = rays->direction[aim->axes.y] * aim->shear[2];
    // A NaN in any ray fails this too.
    const Floats slant =
        fabs(aim->shear[0]) + fabs(aim->shear[1]) + 0 * (aim->origin[0] + aim->origin[1] + aim->origin[2]);
    return is_coherent && !any_lane(!(slant < 3));
}

INLINE Rays transform_rays(__global const float4* rows, const Rays* rays) {
    Rays result;
    for (int axis = 0; axis < 3; ++axis) {
        const float4 row = rows[axis];
        result.origin[axis] = row.x * rays->origin[0] + row.y * rays->origin[1] + row.z * rays->origin[2] + row.w;
        result.direction[axis] = row.x * rays->direction[0] + row.y * rays->direction[1] + row.z * rays->direction[2];
    }
    return result;
}

INLINE Ints stopped_lanes(const Scene* scene, const Ray* rays, uint instance, uint slot, Ints hits, Floats u,
                          Floats v) {
    int stopped[PACKET_SIZE];
    float us[PACKET_SIZE], vs[PACKET_SIZE];
    store_lanes(hits, 0, stopped);
    store_lanes(u, 0, us);
    store_lanes(v, 0, vs);
#pragma unroll 1
    for (int i = 0; i < PACKET_SIZE; ++i) {
        if (stopped[i] && !stops_ray(scene, rays[i].seed + instance, slot, (float2)(us[i], vs[i]))) stopped[i] = 0;
    }
    return load_lanes(0, stopped);
}

/// Returns whether any ray found a nearer hit.
INLINE bool test_pair_in_lanes(const Scene* scene, const Ray* rays, const Aim* aim, uint child, uint instance,
                               Nearest* nearest) {
    const uint index = child & CHILD_INDEX;
    __global const float* corners = (__global const float*)(scene->pairs + index);
    Floats x[4], y[4], z[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        z[i] = corners[4 * aim->axes.z + i] - aim->origin[2];
        x[i] = fma(z[i], -aim->shear[0], corners[4 * aim->axes.x + i] - aim->origin[0]);
        y[i] = fma(z[i], -aim->shear[1], corners[4 * aim->axes.y + i] - aim->origin[1]);
    }
#define EDGE(a, b) difference_in_lanes(x[a], y[b], y[a], x[b])
    const Floats common = EDGE(1, 2);
    const Floats weights[2][3] = {{common, EDGE(2, 0), EDGE(0, 1)}, {-common, EDGE(1, 3), EDGE(3, 2)}};
#undef EDGE
    bool is_nearer = false;
#pragma unroll
    for (int second = 0; second < 2; ++second) {
        const Floats a = weights[second][0], b = weights[second][1], c = weights[second][2];
        Ints hits = IS_INSIDE(a, b, c);
        if (!any_lane(hits)) continue;
        const Floats scale = 1 / (a + b + c), u = b * scale, v = c * scale;
        const Floats t = (a * scale * z[3 * second] + u * z[1 + second] + v * z[2 - second]) * aim->shear[2];
        hits &= (t > nearest->t_min) & (t < nearest->t);
        const uint slot = 2 * index + second;
        if (HAS_ALPHA && child >= CHILD_MASKED_PAIR) hits = stopped_lanes(scene, rays, instance, slot, hits, u, v);
        nearest->t = hits ? t : nearest->t;
        nearest->u = hits ? u : nearest->u;
        nearest->v = hits ? v : nearest->v;
        nearest->slot = hits ? (Ints)(slot) : nearest->slot;
        nearest->instance = hits ? (Ints)(instance) : nearest->instance;
        is_nearer = true;
    }
    return is_nearer;
}

/// False if the rays had better go one by one.
INLINE bool walk_packet(const Scene* scene, const Ray* rays, const Rays* world, Nearest* nearest) {
    Aim aim;
    if (!aim_packet(&aim, world)) return false;
    Stack stack;
    uint next = 0, depth = 0, instance = 0;
    push(&stack, &depth, WALK_DONE, 0, CAMERA_QUERY);
    const float t_min = least_lane(nearest->t_min);
    float t_max = most_lane(nearest->t);
    for (uint steps = 0; next != WALK_DONE; ++steps) {
        if (steps == MOST_PACKET_STEPS) return false;
        if (next < CHILD_PAIR) {
            __global const FullNode* node = scene->full_nodes + next;
            next = descend(test_full_node(node, &aim.bundle, t_min, t_max), node->children, &stack, &depth, t_max,
                           CAMERA_QUERY);
        } else if (!HAS_INSTANCES || is_pair(next)) {
            if (test_pair_in_lanes(scene, rays, &aim, next, instance, nearest)) t_max = most_lane(nearest->t);
            next = pop(&stack, &depth, t_max, CAMERA_QUERY);
        } else {
            instance = next == LEAVE_INSTANCE ? 0 : next & CHILD_INDEX;
            const Rays local_rays = transform_rays(scene->instances[instance].to_object, world);
            if (!aim_packet(&aim, &local_rays)) return false;
            if (instance != 0) push(&stack, &depth, LEAVE_INSTANCE, 0, CAMERA_QUERY);
            next = instance != 0 ? scene->instances[instance].root : pop(&stack, &depth, t_max, CAMERA_QUERY);
        }
    }
    return true;
}

INLINE bool trace_packet(const Scene* scene, const Ray* rays, Found* found) {
    float numbers[8][PACKET_SIZE];
    for (int i = 0; i < PACKET_SIZE; ++i) {
        const Ray ray = rays[i];
        numbers[0][i] = ray.origin.x, numbers[1][i] = ray.origin.y, numbers[2][i] = ray.origin.z;
        numbers[3][i] = ray.direction.x, numbers[4][i] = ray.direction.y, numbers[5][i] = ray.direction.z;
        numbers[6][i] = ray.t_min, numbers[7][i] = ray.t_max;
    }
#define ROW(i) load_lanes(0, numbers[i])
    const Rays world = {{ROW(0), ROW(1), ROW(2)}, {ROW(3), ROW(4), ROW(5)}};
    Nearest nearest = {ROW(6), ROW(7), (Floats)(0), (Floats)(0), (Ints)(NONE), (Ints)(0)};
#undef ROW
    if (!walk_packet(scene, rays, &world, &nearest)) return false;

    int slots[PACKET_SIZE], instances[PACKET_SIZE];
    store_lanes(nearest.t, 0, numbers[0]);
    store_lanes(nearest.u, 0, numbers[1]);
    store_lanes(nearest.v, 0, numbers[2]);
    store_lanes(nearest.slot, 0, slots);
    store_lanes(nearest.instance, 0, instances);
    for (int i = 0; i < PACKET_SIZE; ++i) {
        const Found one = {{numbers[1][i], numbers[2][i], slots[i], instances[i]}, numbers[0][i], (uint4)(0)};
        found[i] = one;
    }
    return true;
}

#endif

/// The nearest hits of PACKET_SIZE rays that run side by side, as a camera's do.
INLINE void trace_coherent(const Scene* scene, const Ray* rays, Found* found) {
#if PACKET_SIZE > 1
    if (trace_packet(scene, rays, found)) return;
#endif
#pragma unroll 1
    for (int i = 0; i < PACKET_SIZE; ++i) found[i] = trace_ray(scene, rays[i], CAMERA_QUERY);
}
