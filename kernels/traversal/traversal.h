#pragma once

// One ray's traversal of the BVH.
//
// The traversal is depth first. At a node it tests the four boxes, goes on to the nearest child that is hit, and pushes
// the other hit children on a stack. At a leaf it tests a pair of triangles and pops the next child. At an instance it
// transforms the ray, and pushes a marker that will take the ray back to world space.
//
// The state is a record that advances by short steps. So the lanes of a warp come back together after every step, and a
// scheduler (stream.h) can give a new ray to a lane that has finished.

#include "geometry/attributes.h"
#include "math/random.h"
#include "traversal/box_test.h"
#include "traversal/pair_test.h"

// These markers go on the stack like children.
#define TRAVERSAL_DONE 0xFFFFFFFFu
#define LEAVE_INSTANCE 0xFFFFFFFEu

/// A warp that gives up on its packet leaves up to one more entry from each lane (warp_packet.h).
#define STACK_SIZE ((HAS_INSTANCES ? 2 : 1) * TREE_STACK_SIZE + 2 + 32 * WARPS_TRACE_PACKETS)

/// Further panes block a shadow ray. This many clear ones reflect three quarters of the light.
#define MAX_PANES 32

/// The stack is kept apart from the rest of the state, which the compiler can then hold in registers.
#if IS_MESA
// Mesa 22.3 crashes on a private array of uint2.
typedef struct {
    uint children[STACK_SIZE], distances[STACK_SIZE];
} Stack;
#define PUT_WITH_DISTANCE(stack, index, entry) \
    (stack)->children[index] = (entry).x, (stack)->distances[index] = (entry).y
#define GET_WITH_DISTANCE(stack, index) (uint2)((stack)->children[index], (stack)->distances[index])
#else
typedef union {
    uint children[STACK_SIZE];
    uint2 with_distances[STACK_SIZE];  ///< each child and the distance at which the ray enters it, if the query prunes
} Stack;
#define PUT_WITH_DISTANCE(stack, index, entry) (stack)->with_distances[index] = (entry)
#define GET_WITH_DISTANCE(stack, index) (stack)->with_distances[index]
#endif

/// The form of traversal that suits one kind of ray. It is a constant at each call, so unused branches compile away.
typedef struct {
    bool any_hit;     ///< stop at the first hit that blocks light, instead of looking for the nearest
    bool compressed;  ///< read CompressedNodes instead of FullNodes

    /// Skip a popped child if it lies behind a hit that was found after it was pushed. That is faster unless the lanes
    /// of a warp diverge.
    bool prunes;

    /// A ray visits several nodes for each leaf. If a step has several node visits and one leaf visit, more lanes of a
    /// warp have reached a leaf when its turn comes.
    uint nodes_per_step;

    bool is_geometric;      ///< report the nearest triangle, without regard to which way it faces
    bool ignores_opaque;    ///< look only for surfaces that have alpha or transmission
    uint culled_materials;  ///< as in a View; it need not be a constant
    bool rounds_alpha;      ///< a blended surface stops the ray if its alpha is at least 0.5, instead of by chance
    bool is_from_camera;    ///< pass the surfaces that are hidden from the camera
    bool seeks_exit;        ///< look only for the backs of materials with subsurface scattering
    bool lists_boundaries;  ///< with `any_hit`: pass everything, and list the invisible boundaries of media in `panes`
    Hit* panes;             ///< for `any_hit`: an array of MAX_PANES, which gets the hits on panes of thin glass
} Query;

#define CAMERA_QUERY ((Query){.prunes = true, .nodes_per_step = 1})
#define BOUNCE_QUERY ((Query){.compressed = COMPRESSED_FOR_BOUNCES, .prunes = IS_CPU, .nodes_per_step = IS_CPU ? 1 : 3})
#define SHADOW_QUERY(pane_array)                   \
    ((Query){.any_hit = true,                      \
             .compressed = COMPRESSED_FOR_BOUNCES, \
             .nodes_per_step = IS_CPU ? 1 : 3,     \
             .panes = (pane_array)})
#define NON_OPAQUE_QUERY ((Query){.prunes = true, .nodes_per_step = 1, .ignores_opaque = true})
#define EXIT_QUERY ((Query){.prunes = true, .nodes_per_step = 1, .is_geometric = true, .seeks_exit = true})
#define BOUNDARY_QUERY(hit_array) \
    ((Query){                     \
        .any_hit = true, .nodes_per_step = 1, .ignores_opaque = true, .lists_boundaries = true, .panes = (hit_array)})

INLINE void push(Stack* stack, uint* depth, uint child, uint entry_distance, Query query) {
    if (query.prunes) {
        const uint top = (*depth)++;
        PUT_WITH_DISTANCE(stack, top, (uint2)(child, entry_distance));
    } else {
        stack->children[(*depth)++] = child;
    }
}

/// Markers are pushed with a distance of 0, so they are never pruned.
INLINE uint pop(const Stack* stack, uint* depth, float t_max, Query query) {
    if (!query.prunes) return stack->children[--*depth];
    uint2 top;
    do {
        --*depth;
        top = GET_WITH_DISTANCE(stack, *depth);
    } while (top.y > last_key(t_max));
    return top.x;
}

typedef struct {
    Hit hit;
    uint pane_count;  ///< of the entries in Query::panes

    /// x and y are the numbers of nodes and leaves that the ray visited. With COUNTS_WORK, z and w summed over a warp
    /// are the numbers of times that the warp ran the code for a node and for a leaf.
    uint4 work;
} TraceResult;

typedef struct {
    Ray ray;           ///< in world space; its t_max shrinks to the rank of the nearest hit
    BoxRay box_ray;    ///< in the space of the current instance
    PairRay pair_ray;  ///< likewise
    Hit hit;           ///< the nearest so far
    SolidFace face;    ///< of that hit
    uint pane_count;
    uint next;  ///< the child or marker to visit
    uint stack_depth;
    uint instance;
    uint4 work;
} Traversal;

INLINE void set_local_ray(Traversal* state, float3 origin, float3 direction) {
    state->box_ray = make_box_ray(origin, direction);
    state->pair_ray = make_pair_ray(origin, direction);
}

INLINE void start_traversal(const Scene* scene, Traversal* state, Stack* stack, Ray ray, Query query) {
    const Hit miss = {.triangle = NONE, .distance = ray.t_max};
    state->ray = ray;
    set_local_ray(state, ray.origin, ray.direction);
    state->hit = miss;
    state->face = 0;
    state->pane_count = 0;
    state->next = scene->root;
    state->instance = 0;
    state->work = 0;
    state->stack_depth = 0;
    push(stack, &state->stack_depth, TRAVERSAL_DONE, 0, query);
}

/// Returns the child to visit next, and pushes the other children that are hit. Unless any hit will do, a sorting
/// network first orders them by distance.
INLINE uint descend(uint4 keys, uint4 children, Stack* stack, uint* depth, float t_max, Query query) {
#define ORDER(a, b)                             \
    {                                           \
        const bool swap = keys.b < keys.a;      \
        const uint key = keys.a;                \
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
    const uint last = last_key(t_max);
    if (keys.w <= last) push(stack, depth, children.w, keys.w, query);
    if (keys.z <= last) push(stack, depth, children.z, keys.z, query);
    if (keys.y <= last) push(stack, depth, children.y, keys.y, query);
    return keys.x <= last ? children.x : pop(stack, depth, t_max, query);
}

INLINE void visit_node(const Scene* scene, Traversal* state, Stack* stack, Query query) {
    uint4 keys, children;
    if (query.compressed) {
        keys = test_compressed_node(scene->compressed_nodes + state->next, &state->box_ray);
        children = scene->compressed_nodes[state->next].children;
    } else {
        __global const FullNode* node = scene->full_nodes + state->next;
        keys = CHILDREN_ONE_BY_ONE ? test_children_one_by_one(node, &state->box_ray)
                                   : test_full_node(node, &state->box_ray);
        children = node->children;
    }
    state->next = descend(keys, children, stack, &state->stack_depth, state->ray.t_max, query);
    ++state->work.x;
}

/// The stochastic alpha test. `seed` is the ray's seed plus the index of the instance.
INLINE bool passes_alpha_test(const Scene* scene, uint seed, uint index, float2 barycentrics, Query query) {
    const Triangle triangle = scene->triangles[index];
    if (query.is_from_camera && scene->materials[triangle.material].flags & MATERIAL_HIDDEN_FROM_CAMERA) return false;
    if (HAS_BOUNDARIES && query.ignores_opaque && scene->materials[triangle.material].flags & MATERIAL_BOUNDARY)
        return true;
    const Attributes attributes = attributes_at(scene, triangle, barycentrics);
    // Spatial splits can put a triangle in several leaves. A hash gives the same answer in each of them.
    const float u = query.rounds_alpha ? 0x1.fffffep-2f : to_unit_float(hash2(seed, index));
    return u < opacity_at(scene, scene->materials + triangle.material, &attributes);
}

INLINE __global const Material* material_of(const Scene* scene, uint triangle) {
    return scene->materials + scene->triangles[triangle].material;
}

INLINE bool is_opaque(uint pair) {
    return !(HAS_ALPHA || HAS_THIN || HAS_GLASS) || pair < CHILD_NON_OPAQUE_PAIR;
}

INLINE bool is_culled(const Scene* scene, uint triangle, Query query) {
    return query.culled_materials != 0 && material_of(scene, triangle)->flags & query.culled_materials;
}

/// Records a pane that a shadow ray passes. Returns false if the list is full.
///
/// Hits in one place are one pane, of which the face that faces the ray counts. They come from a face that is stored
/// twice, or from a triangle that spatial splits have put in several leaves.
INLINE bool add_pane(Traversal* state, Hit* panes, Hit hit, bool is_front, float margin) {
#pragma unroll 1
    for (uint i = 0; i < state->pane_count; ++i) {
        if (fabs(panes[i].distance - hit.distance) > 2 * margin) continue;
        if (is_front) panes[i] = hit;
        return true;
    }
    if (state->pane_count == MAX_PANES) return false;
    panes[state->pane_count++] = hit;
    return true;
}

/// Records a boundary, with its SolidFace in `touching`. One that lies in the surface at the ray's end is left out,
/// because a ray that bounces there stays on this side of it.
INLINE void add_boundary(Traversal* state, Hit* boundaries, Hit hit, float margin) {
    if (state->pane_count == MAX_PANES || hit.distance + 4 * margin >= state->ray.t_max) return;
#pragma unroll 1
    for (uint i = 0; i < state->pane_count; ++i) {
        if (boundaries[i].touching == hit.touching && fabs(boundaries[i].distance - hit.distance) <= 2 * margin) return;
    }
    boundaries[state->pane_count++] = hit;
}

/// A warp visits the leaves in an order that depends on all its rays. So of two hits with exactly the same rank, a
/// GPU's camera ray takes the one with the lower index, and a cropped picture shows the same one as the whole.
INLINE bool is_nearer(const Traversal* state, float rank, uint triangle, Query query) {
    const bool wins_tie = !IS_CPU && query.prunes && !is_miss(state->hit) &&
                          upsample(state->instance, triangle) < upsample(state->hit.instance, state->hit.triangle);
    return rank < state->ray.t_max || (rank == state->ray.t_max && wins_tie);
}

/// Records a hit on a back, or on the boundary of a solid, for a ray that looks for the nearest.
///
/// Of two faces in one place, the one that faces the ray must win, whichever is found first. So hits are compared by a
/// rank, which is the distance plus two margins for a back. The front of a solid gets one margin, which keeps the
/// search open for the boundary of another solid that touches it.
INLINE void add_hit(Traversal* state, Hit hit, bool is_front, SolidFace face, float margin, Query query) {
    const float rank = hit.distance + (is_front ? margin : 2 * margin);
    if (is_nearer(state, rank, hit.triangle, query)) {
        if (!HAS_GLASS || state->hit.distance >= rank) {
            state->hit.touching = 0;
        } else if (face != state->face) {
            state->hit.touching = state->face;
        }
        // If the whole record is assigned here, NVIDIA's compiler can go into an endless loop.
        state->hit.instance = hit.instance;
        state->hit.triangle = hit.triangle;
        state->hit.distance = hit.distance;
        state->hit.u = hit.u;
        state->hit.v = hit.v;
        state->face = face;
        state->ray.t_max = rank;
    } else if (face != 0 && face != state->face) {
        state->hit.touching = face;
    }
}

INLINE float tie_margin(const Traversal* state, const PairEdges* edges) {
    const float scale = fabs(state->pair_ray.shear.z);
    // In an instance, the origin was rounded in world space too.
    const float in_world =
        HAS_INSTANCES ? max3(fabs(state->ray.origin)) * reciprocal(max3(fabs(state->ray.direction))) : 0;
    const float origin = max3(fabs(state->pair_ray.origin)) * scale + in_world;
    return TIE_MARGIN(origin, fmax(max3(fabs(edges->depth.xyz)), fabs(edges->depth.w)) * scale);
}

INLINE void test_pair(const Scene* scene, Traversal* state, uint child, Query query) {
    const uint index = child & CHILD_INDEX;
    const bool opaque = is_opaque(child);
    const PairEdges edges = edge_functions(scene->pairs + index, &state->pair_ray);
    ++state->work.y;

    // The ray is inside both triangles only on their common edge, or where the pair folds over itself.
    uint inside = is_inside(edges.first) | is_inside(edges.second) << 1;
    if (query.ignores_opaque && opaque) inside = 0;
#pragma unroll 1
    for (; inside; inside &= inside - 1) {
        const bool second = inside == 2;
        const float3 tuv = locate_hit(&edges, second, &state->pair_ray);
        const uint triangle = 2 * index + second;
        if (!(tuv.x > state->ray.t_min && is_nearer(state, tuv.x, triangle, query))) continue;
        if (HAS_ALPHA && !opaque &&
            !passes_alpha_test(scene, state->ray.seed + state->instance, triangle, tuv.yz, query))
            continue;
        const Hit hit = {.instance = state->instance, .triangle = triangle, .distance = tuv.x, .u = tuv.y, .v = tuv.z};
        const bool is_front = sees_front(&edges, second, &state->pair_ray);
        if (query.seeks_exit && (is_front || !(material_of(scene, triangle)->flags & MATERIAL_SUBSURFACE))) continue;
        if (query.lists_boundaries) {
            __global const Material* material = material_of(scene, triangle);
            const Hit boundary = {.distance = tuv.x, .touching = solid_face(material->medium, is_front)};
            if (material->flags & MATERIAL_BOUNDARY)
                add_boundary(state, query.panes, boundary, tie_margin(state, &edges));
            continue;
        }
        if (query.any_hit) {
            const bool is_pane = HAS_THIN && !opaque && material_of(scene, triangle)->flags & MATERIAL_PANE;
            if (is_pane && add_pane(state, query.panes, hit, is_front, tie_margin(state, &edges))) continue;
            state->hit = hit;
            continue;
        }
        const uint medium = HAS_GLASS && !opaque ? material_of(scene, triangle)->medium : AIR;
        if (query.is_geometric || (is_front && medium == AIR)) {
            // This is the usual case, and it needs no margin.
            state->hit = hit;
            state->face = 0;
            state->ray.t_max = hit.distance;
        } else if (is_front || !is_culled(scene, triangle, query)) {
            add_hit(state, hit, is_front, solid_face(medium, is_front), tie_margin(state, &edges), query);
        }
    }
}

INLINE void visit_pair(const Scene* scene, Traversal* state, Stack* stack, Query query) {
    test_pair(scene, state, state->next, query);
    state->next = query.any_hit && !is_miss(state->hit) ? TRAVERSAL_DONE
                                                        : pop(stack, &state->stack_depth, state->ray.t_max, query);
}

/// Enters an instance, leaves one, or does both.
INLINE void change_space(const Scene* scene, Traversal* state, Stack* stack, Query query) {
    if (state->next == LEAVE_INSTANCE) {
        state->instance = 0;
        state->next = pop(stack, &state->stack_depth, state->ray.t_max, query);
    }
    float3 origin = state->ray.origin, direction = state->ray.direction;
    if (state->next >= CHILD_INSTANCE && state->next != TRAVERSAL_DONE) {
        state->instance = state->next & CHILD_INDEX;
        __global const Instance* instance = scene->instances + state->instance;
        origin = transform_point(instance->to_object, origin);
        direction = transform_vector(instance->to_object, direction);
        push(stack, &state->stack_depth, LEAVE_INSTANCE, 0, query);
        state->next = instance->root;
    }
    set_local_ray(state, origin, direction);
}

INLINE bool is_pair(uint child) {
    return (int)child < (int)CHILD_INSTANCE;
}

/// Returns 1 in the first active lane and 0 in the others, so that the warp counts this step once.
INLINE uint count_once_per_warp(bool is_active) {
    return COUNTS_WORK ? warp_rank(is_active) == 0 && is_active : 0;
}

/// Visits at most a few nodes and one leaf. It does nothing once the traversal is done.
INLINE void step_traversal(const Scene* scene, Traversal* state, Stack* stack, Query query) {
#pragma unroll
    for (uint i = 0; i < query.nodes_per_step; ++i) {
        state->work.z += count_once_per_warp(state->next < CHILD_PAIR);
        if (state->next < CHILD_PAIR) visit_node(scene, state, stack, query);
    }
    state->work.w += count_once_per_warp(is_pair(state->next));
    if (is_pair(state->next)) visit_pair(scene, state, stack, query);
    if (HAS_INSTANCES && state->next >= CHILD_INSTANCE && state->next != TRAVERSAL_DONE) {
        change_space(scene, state, stack, query);
    }
}

INLINE TraceResult result_of(const Traversal* state) {
    const TraceResult result = {state->hit, state->pane_count, state->work};
    return result;
}

INLINE TraceResult trace_ray(const Scene* scene, Ray ray, Query query) {
    Traversal state;
    Stack stack;
    start_traversal(scene, &state, &stack, ray, query);
    // Counting takes a vote in each step, so all the lanes must stay in the loop until the last has finished.
    while (COUNTS_WORK ? warp_count(state.next != TRAVERSAL_DONE) > 0 : state.next != TRAVERSAL_DONE) {
        step_traversal(scene, &state, &stack, query);
    }
    return result_of(&state);
}
