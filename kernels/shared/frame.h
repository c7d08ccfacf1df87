#pragma once

#include "shared/types.h"

// Pixels are numbered in tiles, so that a warp's camera rays stay together.
#define TILE_WIDTH 8
#define TILE_HEIGHT 4

/// Automatic exposure looks at this many cells across and down.
#define METER_SIDE 32

BEGIN_RECORDS

// In the order of the host's enums.
enum { LAYER_PICTURE, LAYER_ALBEDO, LAYER_NORMAL, LAYER_DEPTH, LAYER_COST };
enum { SAMPLING_MIS, SAMPLING_LIGHTS, SAMPLING_BSDF };
enum { TONE_NEUTRAL, TONE_AGX, TONE_ACES, TONE_NONE };

typedef RECORD {
    float4 position_aperture;
    float4 right_extent;  ///< a unit axis, and half the image's width: at distance 1, or in world units if orthographic
    float4 up_extent;     ///< the same for the height
    float4 forward_focus;  ///< a unit axis, and the focus distance, or 0 if orthographic
}
Camera;
CHECK_SIZE(Camera, 64);

/// What a path needs to know of the view.
typedef RECORD {
    uint image_width;
    uint image_height;
    uint region_x;
    uint region_y;
    uint region_width;
    uint region_height;
    uint seed;
    uint bounces;
    uint layer;
    uint sampling;
    uint transparent_background;
    uint unused;
}
View;
CHECK_SIZE(View, 48);

/// The paths in flight at once: some samples of a run of pixels. Path i is sample i / pixels of pixel i % pixels.
typedef RECORD {
    uint first_pixel;
    uint pixels;
    uint first_sample;
    uint samples;
}
Wave;
CHECK_SIZE(Wave, 16);

/// The lengths of one bounce's queues, and how far tracing has come in each.
typedef RECORD {
    uint paths;
    uint shadows;
    uint paths_taken;
    uint shadows_taken;
}
Counters;
CHECK_SIZE(Counters, 16);

/// Since the renderer was made.
typedef RECORD {
    ulong rays;
    uint dropped_samples;
    uint unused;
}
Totals;
CHECK_SIZE(Totals, 16);

typedef RECORD {
    uint width;
    uint height;
    uint samples;
    uint layer;
    uint tone_map;
    uint auto_exposure;
    float exposure;  ///< a factor
    uint unused;
}
Display;
CHECK_SIZE(Display, 32);

END_RECORDS
