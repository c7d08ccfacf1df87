#pragma once

// Picks a light by a bound on what each subtree can give (Conty Estevez and Kulla 2018, "Importance sampling of many
// lights with adaptive tree splitting").

#include "geometry/scene.h"
#include "math/warps.h"

/// Where light is wanted.
typedef struct {
    float3 position;
    float3 normal;  ///< 0 if light from both sides counts
} Receiver;

/// Angles from 0 to pi are held as (cosine, sine).
INLINE float2 angle_with(float cosine) {
    return (float2)(cosine, safe_sqrt(1 - square(cosine)));
}

/// max(a - b, 0)
INLINE float2 angle_less(float2 a, float2 b) {
    return a.x >= b.x ? (float2)(1, 0) : (float2)(a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y);
}

INLINE float light_importance(__global const LightNode* node, Receiver receiver) {
    const float4 sphere = node->sphere, cone = node->cone;
    const float3 offset = receiver.position - sphere.xyz;
    const float squared = fmax(dot(offset, offset), 1e-30f);
    if (squared <= square(sphere.w)) return node->intensity / square(sphere.w);

    const float inverse_distance = rsqrt(squared);
    const float2 seen = angle_with(sphere.w * inverse_distance).yx;
    const float2 aside = angle_less(angle_with(dot(cone.xyz, offset) * inverse_distance), angle_with(cone.w));
    const float emitted = angle_less(aside, seen).x;
    const float received = dot(receiver.normal, receiver.normal) > 0
                               ? angle_less(angle_with(-dot(receiver.normal, offset) * inverse_distance), seen).x
                               : 1;
    return node->intensity * fmax(emitted, 0.0f) * fmax(received, 0.0f) / squared;
}

/// Of going to the first child. NaN if neither gives any light.
INLINE float first_child_chance(__global const LightNode* children, Receiver receiver) {
    const float first = light_importance(children, receiver), second = light_importance(children + 1, receiver);
    return second == 0 && first > 0 ? 1 : first / (first + second);
}

/// A light's index, or NONE. Multiplies `*probability` by that of the choice.
INLINE uint pick_light(const Scene* scene, Receiver receiver, float u, float* probability) {
    uint child = scene->light_nodes[0].child;
    while (!(child & LIGHT_LEAF)) {
        const float chance = first_child_chance(scene->light_nodes + child, receiver);
        if (!(chance >= 0)) return NONE;
        const bool second = u >= chance;
        const float width = second ? 1 - chance : chance;
        u = reuse(u, second ? chance : 0, width);
        *probability *= width;
        child = scene->light_nodes[child + second].child;
    }
    return child & ~LIGHT_LEAF;
}

INLINE float pick_probability(const Scene* scene, Receiver receiver, uint light) {
    const uint rank = scene->light_ranks[light];
    if (rank == NONE) return 0;
    float probability = 1;
    uint child = scene->light_nodes[0].child;
    while (!(child & LIGHT_LEAF)) {
        const float chance = first_child_chance(scene->light_nodes + child, receiver);
        if (!(chance >= 0)) return 0;
        const bool second = rank >= scene->light_nodes[child + 1].first_rank;
        probability *= second ? 1 - chance : chance;
        child = scene->light_nodes[child + second].child;
    }
    return probability;
}
