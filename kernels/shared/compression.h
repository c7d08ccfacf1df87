#pragma once

// Turns a FullNode into a CompressedNode. Both builders and the refit share this code. Along each axis,
// the node's extent is divided into 255 steps, and each child's planes are rounded outwards to whole steps.

#include "shared/bvh.h"

/// Each box is widened by this fraction of a step, to cover the rounding errors here and in the box test.
#define SPARE_STEPS (1.0f / 64)

BEGIN_RECORDS

typedef struct {
    float origin;
    float step;
    uint first_word;
    uint second_word;
} QuantizedAxis;

SHARED_FUNCTION float least_of(float4 v) {
    const float a = v.x < v.y ? v.x : v.y, b = v.z < v.w ? v.z : v.w;
    return a < b ? a : b;
}

SHARED_FUNCTION float most_of(float4 v) {
    return -least_of(-v);
}

/// Returns the two bytes of a child.
SHARED_FUNCTION uint quantize_child(const QuantizedAxis* axis, float low, float high) {
    const float first = (low - axis->origin) / axis->step - SPARE_STEPS;
    const float last = (high - axis->origin) / axis->step + SPARE_STEPS;
    return low > high ? 255 : (first < 0 ? 0 : (uint)first) | (last > 254 ? 255 : (uint)last + 1) << 8;
}

SHARED_FUNCTION QuantizedAxis quantize(float4 lows, float4 highs) {
    const float low = least_of(lows), high = most_of(highs);
    QuantizedAxis axis = {0, 1, 0, 0};
    if (low <= high) {
        // The last two terms keep the origin below `low`, and the step a normal number, in a flat box.
        axis.origin = low - ((high - low) * (SPARE_STEPS / 128) + (low < 0 ? -low : low) * 0x1p-23f + 1e-25f);
        axis.step = (high - axis.origin) / (255 - 2 * SPARE_STEPS);
    }
    axis.first_word = quantize_child(&axis, lows.x, highs.x) | quantize_child(&axis, lows.y, highs.y) << 16;
    axis.second_word = quantize_child(&axis, lows.z, highs.z) | quantize_child(&axis, lows.w, highs.w) << 16;
    return axis;
}

SHARED_FUNCTION CompressedNode compress(const FullNode* node) {
    const QuantizedAxis x = quantize(node->planes[0], node->planes[1]);
    const QuantizedAxis y = quantize(node->planes[2], node->planes[3]);
    const QuantizedAxis z = quantize(node->planes[4], node->planes[5]);
    const float4 origin_step_x = {x.origin, y.origin, z.origin, x.step};
    const uint4 planes_xy = {x.first_word, x.second_word, y.first_word, y.second_word};
    const uint4 planes_z_step_yz = {z.first_word, z.second_word, as_uint(y.step), as_uint(z.step)};
    const CompressedNode compressed = {origin_step_x, planes_xy, planes_z_step_yz, node->children};
    return compressed;
}

END_RECORDS
