#pragma once

#include "shared/types.h"

/// A bit of LightNode::child, which says that the other bits are a light's index. The emitting triangles have the first
/// indices, which are those of the triangles themselves, and the point lights follow.
#define LIGHT_LEAF 0x80000000u

/// The guide learns how often to sample each cluster of lights. The first clusters are subtrees of the light BVH, and
/// the last two are the environment map and the distant lights.
#define LIGHT_CLUSTERS 16
#define TREE_CLUSTERS 14
#define MAP_CLUSTER 14
#define DISTANT_CLUSTER 15

/// A blurred backdrop is a map of this size, which follows the environment's own in `environment_map`.
#define BLURRED_MAP_WIDTH 128
#define BLURRED_MAP_HEIGHT 64

BEGIN_RECORDS

enum { BACKDROP_ENVIRONMENT, BACKDROP_COLOR, BACKDROP_BLURRED };

/// `light_ranks` holds the rank of each emitting triangle, and then that of each instance.
SHARED_FUNCTION uint instance_rank_index(uint emitting_triangles, uint instance) {
    return emitting_triangles + instance;
}

/// A node of the light BVH, which bounds where its lights are and where they face (Conty Estevez and Kulla 2018). The
/// root is node 0. Emitters that several instances share have a tree of their own, in their object space, and each of
/// those instances has a node in the main tree whose `child` leads into that tree.
typedef RECORD {
    float4 center_intensity;
    float4 half_size;
    float4 cone;      ///< xyz is the axis, and w is the cosine of the angle to the furthest normal
    uint child;       ///< the index of the first child, which the second follows
    uint first_rank;  ///< the rank of its leftmost leaf, where each tree's leaves are numbered from left to right
    uint instance;    ///< that the node stands for, or 0
    uint unused;
}
LightNode;
CHECK_SIZE(LightNode, 64);

/// A subtree of the main light BVH. The clusters are in the order of their ranks, and hold each light exactly once.
typedef struct {
    uint node;
    uint first_rank;
} LightCluster;

/// A point or spot light. The spot's falloff is the square of saturate(cosine * scale + offset).
typedef RECORD {
    float4 position_inverse_range;
    float4 intensity_scale;
    float4 direction_offset;
}
PointLight;
CHECK_SIZE(PointLight, 48);

typedef RECORD {
    float4 direction_cap;           ///< xyz points towards the light, and w is 1 - cos(its angular radius)
    float4 irradiance_probability;  ///< w is its share of the samples that go to the distant lights
}
DistantLight;
CHECK_SIZE(DistantLight, 32);

/// One interval of a piecewise constant distribution, with an entry of a guide table that speeds up its sampling.
typedef RECORD {
    float cdf;  ///< the probability of all the intervals before this one
    float probability;
    uint search_first;  ///< in interval i of n, the index of the interval that holds the quantile i / n
    uint search_last;   ///< the same for the quantile (i + 1) / n
}
Interval;
CHECK_SIZE(Interval, 16);

/// The scene's lighting constants, which every kernel gets beside the scene's arrays.
typedef RECORD {
    float4 environment;   ///< the radiance, which multiplies the map if there is one
    float4 emitters_low;  ///< the corners of a box around all the emitting triangles
    float4 emitters_high;
    float2 rotation;  ///< the cosine and sine of the map's rotation about +Y
    uint map_width;   ///< 0 without a map
    uint map_height;
    uint cell_columns;  ///< the size of the grid of cells by which the map is sampled
    uint cell_rows;
    float map_probability;      ///< that a light sample goes to the map
    float tree_probability;     ///< that it goes to the light BVH
    float distant_probability;  ///< that it goes to one of the distant lights
    uint emitting_triangles;
    uint distant_count;
    uint tree_clusters;
    PackedFloat3 backdrop_color;
    uint backdrop;
}
Lighting;
CHECK_SIZE(Lighting, 112);

END_RECORDS
