#pragma once

// The scene as the kernels see it, and the rays that query it.

#include "math/vector.h"
#include "shared/scene_arrays.h"

#define AS_MEMBER(type, name, description) __global const type* name;
#define AS_PARAMETER(type, name, description) __global const type *restrict name,
#define AS_VALUE(type, name, description) name,

typedef struct {
    FOR_EACH_SCENE_ARRAY(AS_MEMBER)
    Lighting lighting;
    uint medium_bits;  ///< that an index into `media` takes in a MediumStack
    uint has_vertex_extras;
    uint volume_count;
    uint has_boundaries;
    uint root;  ///< of the BVH
} Scene;

// In OpenCL 1.2 an argument cannot contain pointers, so a kernel takes the scene's members one by one, and then puts
// them together with `const Scene scene = SCENE_FROM_PARAMETERS`.
#define SCENE_PARAMETERS                                                                                    \
    FOR_EACH_SCENE_ARRAY(AS_PARAMETER)                                                                      \
    const Lighting lighting, const uint medium_bits, const uint has_vertex_extras, const uint volume_count, \
        const uint has_boundaries
#define SCENE_FROM_PARAMETERS \
    { FOR_EACH_SCENE_ARRAY(AS_VALUE) lighting, medium_bits, has_vertex_extras, volume_count, has_boundaries }

/// The scene as one view of a batch sees it. `scene` must be the one that the kernel was given.
INLINE Scene scene_of_view(Scene scene, uint view) {
    if (!HAS_WORLDS) return scene;
    __global const World* world = scene.worlds + view;
    scene.lighting = world->lighting;
    scene.root = world->root;
    scene.instances += world->first_instance;
    scene.materials += world->first_material;
    scene.light_nodes += world->first_light_node;
    scene.light_ranks += world->first_light_rank;
    scene.light_clusters += world->first_light_cluster;
    scene.point_lights += world->first_point_light;
    scene.distant_lights += world->first_distant_light;
    return scene;
}

#define SCENE_OF_VIEW(view) scene_of_view((Scene)SCENE_FROM_PARAMETERS, view)

/// The t_max of a ray that has no end.
#define FAR_AWAY 1e30f

/// The points origin + t * direction for t between t_min and t_max. The direction may have any length.
typedef struct {
    float3 origin;
    float3 direction;
    float t_min;  ///< never negative
    float t_max;
    uint seed;  ///< decides which partly transparent surfaces stop the ray
} Ray;

INLINE Ray make_ray(float3 origin, float3 direction, float t_max, uint seed) {
    const Ray ray = {origin, direction, 0, t_max, seed};
    return ray;
}

/// The boundary of a solid as a ray meets it: twice the index of its medium, plus 1 if the ray enters it. A surface
/// that bounds no solid has the value 0.
typedef uint SolidFace;

INLINE SolidFace solid_face(uint medium, bool enters) {
    return medium == AIR ? 0 : 2 * medium + enters;
}

/// Where a ray meets the scene. It refers to the indexed geometry, and says nothing about the BVH.
typedef struct {
    uint instance;   ///< an index into `instances`
    uint triangle;   ///< an index into `triangles`, or NONE if the ray hit nothing
    float distance;  ///< the ray's t at the hit
    float u, v;      ///< the barycentric coordinates of the triangle's second and third vertex
    SolidFace
        touching;  ///< the boundary of another solid in the same place, such as the wall of a glass behind its liquid
} Hit;

INLINE bool is_miss(Hit hit) {
    return hit.triangle == NONE;
}

/// Two faces are in the same place if rounding can explain the difference between their distances. `origin` and `depth`
/// are the largest coordinate of the ray's origin and the largest distance of a vertex from it. The macro also takes
/// vectors of them.
#define TIE_MARGIN(origin, depth) (4 * MACHINE_EPSILON * (origin) + 16 * MACHINE_EPSILON * (depth))
