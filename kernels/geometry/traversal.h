#pragma once

// A ray's walk through the BVH, a step at a time, so that a scheduler can swap rays between steps.

#include "geometry/attributes.h"
#include "geometry/box_test.h"
#include "geometry/pair_test.h"
#include "geometry/ray.h"
#include "math/random.h"

// Markers on the stack, beside the kinds of child.
#define WALK_DONE 0xFFFFFFFFu
#define LEAVE_INSTANCE 0xFFFFFFFEu

#define STACK_SIZE ((HAS_INSTANCES ? 2 : 1) * TREE_STACK_SIZE + 2)

/// Kept apart from Walk, which then fits in registers.
typedef union {
    uint children[STACK_SIZE];
    uint2 with_entries[STACK_SIZE];  ///< and where the ray enters each, for a query that culls
} Stack;

/// Constant at each call.
typedef struct {
    bool any_hit;
    bool compressed;
    bool culls;  ///< skips stacked children that a hit has since hidden. That pays unless a warp's lanes diverge.
    uint
        nodes_a_turn;  ///< a ray meets several nodes for each pair, so pairs fill more lanes if they come up less often
} Query;

#define CAMERA_QUERY ((Query){false, false, true, 1})
#define BOUNCE_QUERY ((Query){false, COMPRESSED_FOR_BOUNCES, IS_CPU, IS_CPU ? 1 : 3})
#define SHADOW_QUERY ((Query){true, COMPRESSED_FOR_BOUNCES, false, IS_CPU ? 1 : 3})

INLINE void push(Stack* stack, uint* depth, uint child, int entry, Query query) {
    if (query.culls) {
        stack->with_entries[(*depth)++] = (uint2)(child, entry);
    } else {
        stack->children[(*depth)++] = child;
    }
}

/// A marker has the entry 0, which no hit hides.
INLINE uint pop(const Stack* stack, uint* depth, float t_max, Query query) {
    if (!query.culls) return stack->children[--*depth];
    uint2 top;
    do {
        top = stack->with_entries[--*depth];
    } while (as_float(top.y) > fabs(t_max) * EXIT_MARGIN);
    return top.x;
}

/// A finished walk.
typedef struct {
    Hit hit;
    float t;
    uint4 work;  ///< nodes and pairs visited; with COUNTS_WORK, this ray's share of its warp's turns at each
} Found;

typedef struct {
    Ray ray;  ///< in world space; t_max shrinks to the nearest hit
    BoxRay box_ray;
    PairRay pair_ray;
    Hit hit;
    uint next;
    uint depth;
    uint instance;
    uint4 work;
} Walk;

INLINE void aim_walk(Walk* walk, float3 origin, float3 direction) {
    walk->box_ray = make_box_ray(origin, direction);
    walk->pair_ray = make_pair_ray(origin, direction);
}

INLINE void start_walk(Walk* walk, Stack* stack, Ray ray, Query query) {
    const Hit miss = {0, 0, NONE, 0};
    walk->ray = ray;
    aim_walk(walk, ray.origin, ray.direction);
    walk->hit = miss;
    walk->next = 0;
    walk->instance = 0;
    walk->work = 0;
    walk->depth = 0;
    push(stack, &walk->depth, WALK_DONE, 0, query);
}

/// Stacks the children that are hit, and returns what to visit next: the nearest of them, unless any hit will do.
INLINE uint descend(int4 keys, uint4 children, Stack* stack, uint* depth, float t_max, Query query) {
#define ORDER(a, b)                             \
    {                                           \
        const bool swap = keys.b < keys.a;      \
        const int key = keys.a;                 \
        const uint child = children.a;          \
        keys.a = swap ? keys.b : key;           \
        keys.b = swap ? key : keys.b;           \
        children.a = swap ? children.b : child; \
        children.b = swap ? child : children.b; \
    }
    if (!query.any_hit) {
        ORDER(x, y) ORDER(z, w) ORDER(x, z) ORDER(y, w) ORDER(y, z)
    }
#undef ORDER
    if (keys.w != MISSED) push(stack, depth, children.w, keys.w, query);
    if (keys.z != MISSED) push(stack, depth, children.z, keys.z, query);
    if (keys.y != MISSED) push(stack, depth, children.y, keys.y, query);
    return keys.x != MISSED ? children.x : pop(stack, depth, t_max, query);
}

INLINE void visit_node(const Scene* scene, Walk* walk, Stack* stack, Query query) {
    const float t_min = walk->ray.t_min, t_max = walk->ray.t_max;
    int4 keys;
    uint4 children;
    if (query.compressed) {
        keys = test_compressed_node(scene->compressed_nodes + walk->next, &walk->box_ray, t_min, t_max);
        children = scene->compressed_nodes[walk->next].children;
    } else {
        __global const FullNode* node = scene->full_nodes + walk->next;
        keys = CHILDREN_IN_TURN ? test_children_in_turn(node, &walk->box_ray, t_min, t_max)
                                : test_full_node(node, &walk->box_ray, t_min, t_max);
        children = node->children;
    }
    walk->next = descend(keys, children, stack, &walk->depth, t_max, query);
    ++walk->work.x;
}

/// `seed` is the ray's, plus its instance.
INLINE bool stops_ray(const Scene* scene, uint seed, uint slot, float2 weights) {
    const Triangle triangle = scene->triangles[slot];
    const Attributes attributes = attributes_at(scene, triangle, weights);
    // By hash, so that meeting a triangle twice gives one answer.
    const float chance = to_fraction(hash2(seed, slot));
    return chance < coverage(scene, scene->materials + material_index(triangle), &attributes);
}

INLINE void visit_pair(const Scene* scene, Walk* walk, Stack* stack, Query query) {
    const uint index = walk->next & CHILD_INDEX;
    const bool masked = HAS_ALPHA && walk->next >= CHILD_MASKED_PAIR;
    const PairWeights weights = weigh_pair(scene->pairs + index, &walk->pair_ray);
    ++walk->work.y;

    // Both are inside only on the common edge, or where the pair folds over.
    uint inside = is_inside(weights.first) | is_inside(weights.second) << 1;
#pragma unroll 1
    for (; inside; inside &= inside - 1) {
        const bool second = inside == 2;
        const float3 tuv = locate_hit(&weights, second, &walk->pair_ray);
        const uint slot = 2 * index + second;
        if (tuv.x > walk->ray.t_min && tuv.x < walk->ray.t_max &&
            (!masked || stops_ray(scene, walk->ray.seed + walk->instance, slot, tuv.yz))) {
            const Hit hit = {tuv.y, tuv.z, slot, walk->instance};
            walk->hit = hit;
            walk->ray.t_max = tuv.x;
        }
    }
    walk->next = query.any_hit && walk->hit.slot != NONE ? WALK_DONE : pop(stack, &walk->depth, walk->ray.t_max, query);
}

/// Enters or leaves an instance.
INLINE void change_space(const Scene* scene, Walk* walk, Stack* stack, Query query) {
    if (walk->next == LEAVE_INSTANCE) {
        walk->instance = 0;
        walk->next = pop(stack, &walk->depth, walk->ray.t_max, query);
    }
    float3 origin = walk->ray.origin, direction = walk->ray.direction;
    if (walk->next >= CHILD_INSTANCE && walk->next != WALK_DONE) {
        walk->instance = walk->next & CHILD_INDEX;
        __global const Instance* instance = scene->instances + walk->instance;
        origin = transform_point(instance->to_object, origin);
        direction = transform_vector(instance->to_object, direction);
        push(stack, &walk->depth, LEAVE_INSTANCE, 0, query);
        walk->next = instance->root;
    }
    aim_walk(walk, origin, direction);
}

INLINE bool is_pair(uint child) {
    return (int)child < (int)CHILD_INSTANCE;
}

/// 1 in one of the lanes that want a turn.
INLINE uint books_turn(bool wanted) {
    return COUNTS_WORK ? warp_rank(wanted) == 0 && wanted : 0;
}

/// At most a few nodes and one pair, which keeps a warp's lanes together. Does nothing once the walk is done.
INLINE void step_walk(const Scene* scene, Walk* walk, Stack* stack, Query query) {
#pragma unroll
    for (uint i = 0; i < query.nodes_a_turn; ++i) {
        walk->work.z += books_turn(walk->next < CHILD_PAIR);
        if (walk->next < CHILD_PAIR) visit_node(scene, walk, stack, query);
    }
    walk->work.w += books_turn(is_pair(walk->next));
    if (is_pair(walk->next)) visit_pair(scene, walk, stack, query);
    if (HAS_INSTANCES && walk->next >= CHILD_INSTANCE && walk->next != WALK_DONE)
        change_space(scene, walk, stack, query);
}

INLINE Found found_by(const Walk* walk) {
    const Found found = {walk->hit, walk->ray.t_max, walk->work};
    return found;
}

INLINE Found trace_ray(const Scene* scene, Ray ray, Query query) {
    Walk walk;
    Stack stack;
    start_walk(&walk, &stack, ray, query);
    while (COUNTS_WORK ? warp_count(walk.next != WALK_DONE) > 0 : walk.next != WALK_DONE) {
        step_walk(scene, &walk, &stack, query);
    }
    return found_by(&walk);
}
