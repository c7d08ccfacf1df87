#pragma once

// The guide: what is learned about the light in a scene. docs/guiding.md explains the method.

#include "shared/lights.h"

/// A cell divides the directions into this many bins across and down.
#define GUIDE_SIDE 16
#define GUIDE_BINS (GUIDE_SIDE * GUIDE_SIDE)

/// The most cells that a guide has. Cell 0 is never used, so that its index can stand for no cell.
#define GUIDE_CELLS 32768

/// The hash table that finds cells has 2 to the power of this many slots.
#define GUIDE_SLOT_BITS 20

/// The number of camera rays by which a view is judged to be enclosed or in the open.
#define GUIDE_PROBES 1024

BEGIN_RECORDS

/// How one view uses the guide. Cells grow with the height of the picture at their distance from the camera.
typedef RECORD {
    float4 eye;
    float height_at_eye;
    float height_per_distance;
    uint is_cache;         ///< if set, paths end early and take the rest of their light from a cell, which is biased
    uint visits_for_cell;  ///< training makes a cell once this many vertices have been in it
}
GuideView;
CHECK_SIZE(GuideView, 32);

/// What paths read of one cell. Light is given as the radiance that it causes on a white diffuse surface.
typedef RECORD {
    float direct;        ///< the light that shadow rays find
    float indirect;      ///< the light that bounce rays find
    float guided_share;  ///< the fraction of the diffuse lobe's samples that the guide takes over
    float vertices;      ///< the number of path vertices on which the estimates rest; older ones count for less
    float4 cache;        ///< xyz is the indirect light for a path that ends here, and w counts the vertices behind it

    ushort cluster_cdf[LIGHT_CLUSTERS];
    ushort shadow_ray_probability[LIGHT_CLUSTERS];  ///< of tracing a shadow ray to each cluster
    ushort row_cdf[GUIDE_SIDE];
    ushort column_cdfs[GUIDE_SIDE][GUIDE_SIDE];
}
GuideCell;
CHECK_SIZE(GuideCell, 96 + 2 * (GUIDE_SIDE + GUIDE_BINS));

/// A 64-bit sum that 32-bit atomic operations can add to.
typedef struct {
    uint low;
    uint high;
} WideSum;

/// What training paths add to one cell. The sums are integers, so they do not depend on the order of the additions.
typedef RECORD {
    WideSum direct;
    WideSum indirect;
    WideSum cache[4];  ///< the light that paths found, in RGB, and then their weights
    uint cache_vertices;
    uint vertices;
    float direction_scale;  ///< each value for `directions` is multiplied by this before it is squared
    float cluster_scale;    ///< the same for `clusters`
    uint key;               ///< as from cell_key
    uint idle_passes;       ///< since a path last visited the cell, or NONE if the cell has been removed
    uint earlier_vertices;  ///< `vertices` at the start of the pass
    uint unused;

    uint clusters[LIGHT_CLUSTERS];  ///< the second moment of the light from each cluster
    uint shadow_rays[LIGHT_CLUSTERS];
    uint unblocked_rays[LIGHT_CLUSTERS];
    uint directions[GUIDE_BINS];  ///< the second moment of the light from each bin
}
GuideSums;
CHECK_SIZE(GuideSums, 272 + 4 * GUIDE_BINS);

/// A slot of the hash table whose cell does not exist yet.
typedef struct {
    uint visits;
    uint claim;  ///< the check bits of the cell's key, above the slot of the larger cell that its visitors use now
} GuideCandidate;

typedef RECORD {
    uint last_cell;      ///< the highest index that a cell has had
    uint removed_cells;  ///< the length of the list of indices that are free again
    uint new_cells;      ///< the number of candidates that have had enough visits in this pass
    uint is_crowded;     ///< if set, cells that paths no longer visit are removed
}
GuideCounters;
CHECK_SIZE(GuideCounters, 16);

/// How many of the probes hit a surface, and how many of their bounces then hit another.
typedef struct {
    uint first_hits;
    uint second_hits;
} ProbeCounts;

END_RECORDS
