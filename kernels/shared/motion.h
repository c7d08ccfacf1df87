#pragma once

// The records with which the device moves geometry and refits the BVH.

#include "shared/types.h"

BEGIN_RECORDS

/// An affine transform, as the rows of its matrix.
typedef RECORD {
    float4 rows[3];
}
Transform;
CHECK_SIZE(Transform, 48);

/// A vertex before it is morphed, skinned or transformed. A direction of zero stands for none.
typedef RECORD {
    float4 position;
    float4 normal;
    float4 tangent;  ///< w is the handedness, or 0 if the geometry has no tangents
}
RestVertex;
CHECK_SIZE(RestVertex, 48);

/// Four joints of one vertex. A joint whose weight is 0 need not exist.
typedef RECORD {
    uint4 joints;
    float4 weights;
}
Influence;
CHECK_SIZE(Influence, 32);

/// A morph target that has a weight. The indices are those of its first vertex in the list of offsets, or NONE.
typedef RECORD {
    float weight;
    uint positions, normals, tangents;
}
Morph;
CHECK_SIZE(Morph, 16);

/// How a stored part's vertices are posed. Each `first_` is an index into the list of that name.
typedef RECORD {
    uint first_vertex;
    uint first_rest_vertex;
    uint first_influence;
    uint influences_per_vertex;  ///< with none, all the vertices follow the part's first transform
    uint first_transform;
    uint first_morph, morph_count;
    float limit;  ///< on the size of the coordinates
}
PosedPart;
CHECK_SIZE(PosedPart, 32);

/// A node whose boxes have to be computed again.
typedef RECORD {
    uint node;
    uint changing;  ///< a bit for each child whose box changes
    uint root;      ///< of the tree that the node is in
    uint unused;
}
RefitEntry;
CHECK_SIZE(RefitEntry, 16);

END_RECORDS
