#pragma once

#include "shared/types.h"

/// In LightNode::child: the rest is a light's index. The emitting triangles' slots come first, then the point lights.
#define LIGHT_LEAF 0x80000000u

BEGIN_RECORDS

/// Bounds on where some lights are and where they face (Conty Estevez and Kulla 2018). The root is node 0.
typedef RECORD {
    float4 center_intensity;
    float4 reach;     ///< half the box's size
    float4 cone;      ///< axis, and the cosine of the angle to the furthest normal
    uint child;       ///< the first of two neighbours
    uint first_rank;  ///< leaves are ranked from left to right
    uint unused[2];
}
LightNode;
CHECK_SIZE(LightNode, 64);

/// A point or spot light. The spot's falloff is the square of saturate(cosine * scale + offset).
typedef RECORD {
    float4 position_inverse_range;
    float4 intensity_scale;
    float4 direction_offset;
}
PointLight;
CHECK_SIZE(PointLight, 48);

typedef RECORD {
    float4 direction_cap;  ///< towards the light; 1 - cos(angular radius), or 0
    float4 irradiance_probability;
}
DistantLight;
CHECK_SIZE(DistantLight, 32);

/// One interval of a piecewise constant distribution.
typedef RECORD {
    float below;  ///< the probability of all before it
    float probability;
    uint guide;       ///< of n intervals, number i names the one that holds the quantile i / n
    uint next_guide;  ///< and (i + 1) / n
}
Interval;
CHECK_SIZE(Interval, 16);

typedef RECORD {
    float4 environment;  ///< the radiance, which multiplies the map if there is one
    float2 rotation;     ///< of the map: cosine and sine
    uint map_width;      ///< 0 without a map
    uint map_height;
    uint cell_columns;  ///< of the map's distribution: the rows' intervals, then each row's own
    uint cell_rows;
    float map_probability;
    float tree_probability;
    uint emitting_slots;
    uint distant_count;
    uint unused[2];
}
Lighting;
CHECK_SIZE(Lighting, 64);

END_RECORDS
