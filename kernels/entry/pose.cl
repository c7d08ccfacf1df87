// Moves the scene's vertices and instances.

#include "builder/work_groups.h"
#include "shared/geometry.h"
#include "shared/motion.h"

/// A linear map's columns, each scaled by a power of two to a size near 1, so that their products neither overflow nor
/// underflow.
typedef struct {
    float3 columns[3];
    float3 scales;  ///< that were applied
} Balanced;

/// The power of two that brings the largest component between 1 and 2.
INLINE float balancing_scale(float3 v) {
    return as_float(0x7F000000u - (as_uint(clamp(max3(fabs(v)), 1e-30f, 1e30f)) & 0x7F800000u));
}

INLINE Balanced balanced(const Transform* transform) {
    const float4 a = transform->rows[0], b = transform->rows[1], c = transform->rows[2];
    const float3 x = (float3)(a.x, b.x, c.x), y = (float3)(a.y, b.y, c.y), z = (float3)(a.z, b.z, c.z);
    const float3 scales = (float3)(balancing_scale(x), balancing_scale(y), balancing_scale(z));
    return (Balanced){{x * scales.x, y * scales.y, z * scales.z}, scales};
}

/// Column `index` of the matrix of cofactors, which transforms normals and exists even if the map has no inverse.
INLINE float3 cofactors(const Balanced* map, int index) {
    return exact_cross(map->columns[(index + 1) % 3], map->columns[(index + 2) % 3]);
}

INLINE float determinant(const Balanced* map) {
    return dot(map->columns[0], cofactors(map, 0));
}

INLINE float3 apply(const Transform* transform, float4 v) {
    return (float3)(dot(transform->rows[0], v), dot(transform->rows[1], v), dot(transform->rows[2], v));
}

INLINE uint pack_any_direction(float3 v) {
    const float size = fabs(v.x) + fabs(v.y) + fabs(v.z);
    return size > 0 && size < INFINITY ? pack_direction(v * balancing_scale(v)) : NO_DIRECTION;
}

/// Exporters round the weights, so the blend is divided by their sum. A vertex without any weight stays where it is.
INLINE Transform blend_joints(__global const Influence* influences, uint count, __global const Transform* joints) {
    Transform sum = {0};
    float total = 0;
    for (uint i = 0; i < 4 * count; ++i) {
        const float weight = ((__global const float*)&influences[i / 4].weights)[i % 4];
        if (weight == 0) continue;
        __global const Transform* joint = joints + ((__global const uint*)&influences[i / 4].joints)[i % 4];
        for (int row = 0; row < 3; ++row) sum.rows[row] += weight * joint->rows[row];
        total += weight;
    }
    if (!(total > 0)) return (Transform){{(float4)(1, 0, 0, 0), (float4)(0, 1, 0, 0), (float4)(0, 0, 1, 0)}};
    for (int row = 0; row < 3; ++row) sum.rows[row] /= total;
    return sum;
}

/// Does on the device what `deform` in scene/rig.hpp does on the host. `first_items` numbers the vertices of all the
/// parts in a row.
LIST_KERNEL void pose_vertices(const uint count, const uint part_count, __global const uint* first_items,
                               __global const PosedPart* parts, __global const RestVertex* rest_vertices,
                               __global const Influence* influences, __global const PackedFloat3* offsets,
                               __global const Morph* morphs, __global const Transform* transforms,
                               __global Vertex* vertices) {
    FOR_EACH_ELEMENT(item, count) {
        const uint index = last_not_above(first_items, part_count, item), i = item - first_items[index];
        const PosedPart part = parts[index];
        RestVertex rest = rest_vertices[part.first_rest_vertex + i];
        for (uint m = part.first_morph; m < part.first_morph + part.morph_count; ++m) {
            const Morph morph = morphs[m];
            if (morph.positions != NONE) rest.position.xyz += morph.weight * unpack3(offsets[morph.positions + i]);
            if (morph.normals != NONE) rest.normal.xyz += morph.weight * unpack3(offsets[morph.normals + i]);
            if (morph.tangents != NONE) rest.tangent.xyz += morph.weight * unpack3(offsets[morph.tangents + i]);
        }
        Transform transform = transforms[part.first_transform];
        if (part.influences_per_vertex > 0) {
            transform = blend_joints(influences + part.first_influence + i * part.influences_per_vertex,
                                     part.influences_per_vertex, transforms + part.first_transform);
        }
        const Balanced map = balanced(&transform);
        const bool mirrors = determinant(&map) < 0;
        const float3 position = apply(&transform, (float4)(rest.position.xyz, 1));
        const float3 scaled = rest.normal.xyz * map.scales;
        const float3 normal =
            scaled.x * cofactors(&map, 0) + scaled.y * cofactors(&map, 1) + scaled.z * cofactors(&map, 2);

        __global Vertex* vertex = vertices + part.first_vertex + i;
        vertex->position = pack3(clamp(isnan(position) ? (float3)(0) : position, -part.limit, part.limit));
        vertex->normal = pack_any_direction(mirrors ? -normal : normal);
        if (rest.tangent.w == 0) continue;
        vertex->tangent = (pack_any_direction(apply(&transform, (float4)(rest.tangent.xyz, 0))) & ~1u) |
                          ((rest.tangent.w < 0) != mirrors);
    }
}

/// Gives the instances `indices` their transforms, which must be invertible.
LIST_KERNEL void place_instances(const uint count, __global const uint* indices, __global const Transform* transforms,
                                 __global Instance* instances) {
    FOR_EACH_ELEMENT(i, count) {
        const Transform transform = transforms[i];
        const Balanced map = balanced(&transform);
        const float volume = determinant(&map);
        const float3 translation = (float3)(transform.rows[0].w, transform.rows[1].w, transform.rows[2].w);
        __global Instance* instance = instances + indices[i];
#pragma unroll
        for (int row = 0; row < 3; ++row) {
            const float3 inverse = cofactors(&map, row) / volume * component(map.scales.xyzz, row);
            instance->to_object[row] = (float4)(inverse, -dot(inverse, translation));
            instance->to_world[row] = transform.rows[row];
        }
        instance->handedness = volume < 0 ? -1 : 1;
    }
}
