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

/// The cosine of max(a - b, 0), from those of a and b.
INLINE float cosine_of_difference(float a, float b) {
    return a >= b ? 1 : a * b + safe_sqrt((1 - square(a)) * (1 - square(b)));
}

/// The cosines are bounds over the node's box (Walter et al. 2005, "Lightcuts"). Unlike a sphere's, they stay small for
/// a flat cluster that is seen from the side.
INLINE float light_importance(__global const LightNode* node, Receiver receiver) {
    const float4 center = node->center_intensity, cone = node->cone;
    const float3 offset = receiver.position - center.xyz, reach = node->reach.xyz;
    const float3 gap = fmax(fabs(offset) - reach, 0.0f), span = fabs(offset) + reach;
    const float over_nearest = rsqrt(fmax(dot(gap, gap), 1e-30f));

    const float ahead = dot(cone.xyz, offset) + dot(fabs(cone.xyz), reach);
    const float emitted =
        cosine_of_difference(ahead * (ahead > 0 ? over_nearest : rsqrt(dot(span, span) + 1e-30f)), cone.w);
    const float above = dot(fabs(receiver.normal), reach) - dot(receiver.normal, offset);
    const float received = dot(receiver.normal, receiver.normal) > 0 ? saturate(above * over_nearest) : 1;
    return center.w * fmax(emitted, 0.0f) * received / fmax(fmax(dot(offset, offset), dot(reach, reach)), 1e-20f);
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
