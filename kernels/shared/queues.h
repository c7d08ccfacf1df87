#pragma once

#include "shared/types.h"

// What the wavefront's kernels hand to each other.

BEGIN_RECORDS

typedef RECORD {
    float4 origin_seed;
    float4 direction_tag;  ///< the tag is the index of the path in its wave, or for a shadow ray t_max
}
QueuedRay;
CHECK_SIZE(QueuedRay, 32);

typedef RECORD {
    float u;    ///< the weight of the slot's second corner
    float v;    ///< and of its third
    uint slot;  ///< NONE for a miss
    uint instance;
}
Hit;
CHECK_SIZE(Hit, 16);

typedef RECORD {
    float4 throughput_pdf;
    uint4 normal_cone_medium;
}
QueuedPath;
CHECK_SIZE(QueuedPath, 32);

END_RECORDS
