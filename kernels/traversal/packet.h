#pragma once

// Traces a packet of coherent rays in the lanes of a CPU's vectors.
//
// The packet traverses the BVH as one. Each box is tested once, against intervals that bound the origins and the
// directions of all the rays (Wald, Boulos and Shirley 2007). Triangles are tested against every ray at once, by the
// method of pair_test.h. If the rays turn out not to be coherent, they are traced one by one instead.

#include "traversal/warp_packet.h"

#if PACKET_SIZE > 1

// Every function is inlined, so it does not matter how a CPU with narrower registers would pass these vectors.
#pragma clang diagnostic ignored "-Wpsabi"

#if PACKET_SIZE == 16
typedef float16 Floats;
typedef int16 Ints;
#define load_lanes vload16
#define store_lanes vstore16
#define FOLD_TO_EIGHT(combine, lanes) combine((lanes).lo, (lanes).hi)
DEFINE_DIFFERENCE_OF_PRODUCTS(difference_in_lanes, 16, fma)
#else
typedef float8 Floats;
typedef int8 Ints;
#define load_lanes vload8
#define store_lanes vstore8
#define FOLD_TO_EIGHT(combine, lanes) (lanes)
DEFINE_DIFFERENCE_OF_PRODUCTS(difference_in_lanes, 8, fma)
#endif

#define DEFINE_FOLD(name, type, Lanes, combine)              \
    INLINE type name(Lanes lanes) {                          \
        const type##8 eight = FOLD_TO_EIGHT(combine, lanes); \
        const type##4 four = combine(eight.lo, eight.hi);    \
        const type##2 two = combine(four.lo, four.hi);       \
        return combine(two.x, two.y);                        \
    }
#define EITHER(a, b) ((a) | (b))
DEFINE_FOLD(min_lane, float, Floats, SMALLER)
DEFINE_FOLD(max_lane, float, Floats, LARGER)
DEFINE_FOLD(any_lane, int, Ints, EITHER)

/// A packet that needs more steps than this has rays that are too far apart to share their work.
#define MAX_PACKET_STEPS (16 * PACKET_SIZE)

typedef struct {
    Floats origin[3], direction[3];
} Rays;

/// The packet's rays in the space of one instance, as the box test and the triangle test need them.
typedef struct {
    BoxRay bundle;
    uint3 axes;
    Floats origin[3], shear[3];  ///< as in a PairRay
} LocalPacket;

typedef struct {
    Floats t_min, t, u, v;
    Floats rank;         ///< as in add_hit
    Floats origin_size;  ///< the largest coordinate of the ray's origin in world space, in units of t
    Ints triangle, instance;
} PacketHits;

/// The largest magnitude among three values, in each lane.
INLINE Floats largest_size(const Floats* values) {
    return fmax(fabs(values[0]), fmax(fabs(values[1]), fabs(values[2])));
}

/// Returns false unless all the directions have the same signs, and all run roughly along the same axis.
INLINE bool make_local_packet(LocalPacket* packet, const Rays* rays) {
    float near_origin[3], near_scale[3], far_origin[3], far_scale[3];
    bool is_coherent = true;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
        const Floats inverse = SAFE_INVERSE(rays->direction[axis]);
        const float least = min_lane(inverse), most = max_lane(inverse);
        const float first = min_lane(rays->origin[axis]), last = max_lane(rays->origin[axis]);
        is_coherent &= least > 0 || most < 0;
        near_origin[axis] = least > 0 ? last : first;
        near_scale[axis] = least > 0 ? least : most;
        far_origin[axis] = least > 0 ? first : last;
        far_scale[axis] = least > 0 ? most : least;
    }
    packet->bundle =
        make_box_bundle(vload3(0, near_origin), vload3(0, near_scale), vload3(0, far_origin), vload3(0, far_scale));
    packet->axes = make_pair_ray(0, (float3)(rays->direction[0].s0, rays->direction[1].s0, rays->direction[2].s0)).axes;
    packet->origin[0] = rays->origin[packet->axes.x];
    packet->origin[1] = rays->origin[packet->axes.y];
    packet->origin[2] = rays->origin[packet->axes.z];
    packet->shear[2] = 1 / rays->direction[packet->axes.z];
    packet->shear[0] = rays->direction[packet->axes.x] * packet->shear[2];
    packet->shear[1] = rays->direction[packet->axes.y] * packet->shear[2];
    // The last term makes a NaN in any origin fail the test too.
    const Floats slant = fabs(packet->shear[0]) + fabs(packet->shear[1]) +
                         0 * (packet->origin[0] + packet->origin[1] + packet->origin[2]);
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

INLINE Ints alpha_test_lanes(const Scene* scene, const Ray* rays, uint instance, uint triangle, Ints hits, Floats u,
                             Floats v, Query query) {
    int passed[PACKET_SIZE];
    float us[PACKET_SIZE], vs[PACKET_SIZE];
    store_lanes(hits, 0, passed);
    store_lanes(u, 0, us);
    store_lanes(v, 0, vs);
#pragma unroll 1
    for (int i = 0; i < PACKET_SIZE; ++i) {
        if (passed[i] && !passes_alpha_test(scene, rays[i].seed + instance, triangle, (float2)(us[i], vs[i]), query))
            passed[i] = 0;
    }
    return load_lanes(0, passed);
}

/// The lanes' form of tie_margin. `z` holds the depths of the pair's corners.
INLINE Floats tie_margins(const LocalPacket* packet, const PacketHits* nearest, const Floats* z) {
    const Floats scale = fabs(packet->shear[2]);
    const Floats origin = largest_size(packet->origin) * scale + (HAS_INSTANCES ? nearest->origin_size : (Floats)(0));
    return TIE_MARGIN(origin, fmax(largest_size(z), fabs(z[3])) * scale);
}

/// Returns whether any ray found a nearer hit.
INLINE bool test_pair_in_lanes(const Scene* scene, const Ray* rays, const LocalPacket* packet, uint child,
                               uint instance, PacketHits* nearest, Query query) {
    const uint index = child & CHILD_INDEX;
    __global const float* corners = (__global const float*)(scene->pairs + index);
    Floats x[4], y[4], z[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        z[i] = corners[4 * packet->axes.z + i] - packet->origin[2];
        x[i] = fma(z[i], -packet->shear[0], corners[4 * packet->axes.x + i] - packet->origin[0]);
        y[i] = fma(z[i], -packet->shear[1], corners[4 * packet->axes.y + i] - packet->origin[1]);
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
        const Floats t = (a * scale * z[3 * second] + u * z[1 + second] + v * z[2 - second]) * packet->shear[2];
        const uint triangle = 2 * index + second;
        Floats rank = t;
        const Ints backs = hits & ~IS_FRONT(a + b + c, packet->shear[2]);
        if (!query.is_geometric && any_lane(backs)) {
            if (is_culled(scene, triangle, query)) hits &= ~backs;
            rank = backs ? t + 2 * tie_margins(packet, nearest, z) : t;
        }
        hits &= (t > nearest->t_min) & (rank < nearest->rank);
        if (HAS_ALPHA && !is_opaque(child)) hits = alpha_test_lanes(scene, rays, instance, triangle, hits, u, v, query);
        nearest->rank = hits ? rank : nearest->rank;
        nearest->t = hits ? t : nearest->t;
        nearest->u = hits ? u : nearest->u;
        nearest->v = hits ? v : nearest->v;
        nearest->triangle = hits ? (Ints)(triangle) : nearest->triangle;
        nearest->instance = hits ? (Ints)(instance) : nearest->instance;
        is_nearer = true;
    }
    return is_nearer;
}

/// Returns false if the rays should be traced one by one instead.
INLINE bool traverse_packet(const Scene* scene, const Ray* rays, const Rays* world, PacketHits* nearest, Query query) {
    LocalPacket packet;
    if (!make_local_packet(&packet, world)) return false;
    Stack stack;
    uint next = scene->root, depth = 0, instance = 0;
    push(&stack, &depth, TRAVERSAL_DONE, 0, query);
    float t_max = max_lane(nearest->rank);
    for (uint steps = 0; next != TRAVERSAL_DONE; ++steps) {
        if (steps == MAX_PACKET_STEPS) return false;
        if (next < CHILD_PAIR) {
            __global const FullNode* node = scene->full_nodes + next;
            next = descend(test_full_node(node, &packet.bundle), node->children, &stack, &depth, t_max, query);
        } else if (!HAS_INSTANCES || is_pair(next)) {
            // Only the traversal of single rays finds solids that touch.
            if (HAS_GLASS && !query.is_geometric && !is_opaque(next) &&
                material_of(scene, 2 * (next & CHILD_INDEX))->medium != AIR)
                return false;
            if (test_pair_in_lanes(scene, rays, &packet, next, instance, nearest, query))
                t_max = max_lane(nearest->rank);
            next = pop(&stack, &depth, t_max, query);
        } else {
            instance = next == LEAVE_INSTANCE ? 0 : next & CHILD_INDEX;
            const Rays local_rays = transform_rays(scene->instances[instance].to_object, world);
            if (!make_local_packet(&packet, &local_rays)) return false;
            if (instance != 0) push(&stack, &depth, LEAVE_INSTANCE, 0, query);
            next = instance != 0 ? scene->instances[instance].root : pop(&stack, &depth, t_max, query);
        }
    }
    return true;
}

INLINE bool trace_packet(const Scene* scene, const Ray* rays, TraceResult* results, Query query) {
    float numbers[8][PACKET_SIZE];
    for (int i = 0; i < PACKET_SIZE; ++i) {
        const Ray ray = rays[i];
        numbers[0][i] = ray.origin.x, numbers[1][i] = ray.origin.y, numbers[2][i] = ray.origin.z;
        numbers[3][i] = ray.direction.x, numbers[4][i] = ray.direction.y, numbers[5][i] = ray.direction.z;
        numbers[6][i] = ray.t_min, numbers[7][i] = ray.t_max;
    }
#define ROW(i) load_lanes(0, numbers[i])
    const Rays world = {{ROW(0), ROW(1), ROW(2)}, {ROW(3), ROW(4), ROW(5)}};
    PacketHits nearest = {.t_min = ROW(6),
                          .t = ROW(7),
                          .rank = ROW(7),
                          .origin_size = largest_size(world.origin) / largest_size(world.direction),
                          .triangle = (Ints)(NONE)};
#undef ROW
    if (!traverse_packet(scene, rays, &world, &nearest, query)) return false;

    int triangles[PACKET_SIZE], instances[PACKET_SIZE];
    store_lanes(nearest.t, 0, numbers[0]);
    store_lanes(nearest.u, 0, numbers[1]);
    store_lanes(nearest.v, 0, numbers[2]);
    store_lanes(nearest.triangle, 0, triangles);
    store_lanes(nearest.instance, 0, instances);
    for (int i = 0; i < PACKET_SIZE; ++i) {
        const TraceResult one = {{instances[i], triangles[i], numbers[0][i], numbers[1][i], numbers[2][i]}};
        results[i] = one;
    }
    return true;
}

#endif

/// Finds the nearest hits of PACKET_SIZE rays that run side by side, as camera rays do. `query` is a variation of
/// CAMERA_QUERY. All the lanes of a warp must call this together.
INLINE void trace_coherent(const Scene* scene, const Ray* rays, TraceResult* results, Query query) {
#if PACKET_SIZE > 1
    if (trace_packet(scene, rays, results, query)) return;
#elif WARPS_TRACE_PACKETS && !COUNTS_WORK && !RECORDS_COST
    results[0] = trace_in_warp(scene, rays[0], query);
    return;
#endif
#pragma unroll 1
    for (int i = 0; i < PACKET_SIZE; ++i) results[i] = trace_ray(scene, rays[i], query);
}
