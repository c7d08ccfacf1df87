#pragma once

#include "shared/types.h"

// Pixels are numbered in tiles, so that a warp's camera rays stay together.
#define TILE_WIDTH 8
#define TILE_HEIGHT 4

/// Automatic exposure looks at this many cells across and down.
#define METER_SIDE 32

/// In a pixel's count of dropped samples: its first sample saw the background.
#define PIXEL_IS_BACKGROUND 0x80000000u

/// The steps of traversal that the layer `cost` shows as white.
#define HOTTEST_COST 96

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

/// A rectangle of the image, from its top left. A buffer holds one in rows.
typedef RECORD {
    uint x;
    uint y;
    uint width;
    uint height;
}
Window;
CHECK_SIZE(Window, 16);

/// What a path needs to know of the view.
typedef RECORD {
    Window region;
    uint image_width;
    uint image_height;
    uint seed;
    uint bounces;
    uint layer;
    uint sampling;
    uint transparent_background;
    uint unused;
}
View;
CHECK_SIZE(View, 48);

/// The paths in flight at once: some samples of a rectangle of whole tiles, which may reach past the region. Path i is
/// sample i / pixels of the pixel numbered i % pixels.
typedef RECORD {
    uint x;
    uint y;
    uint width;
    uint height;
    uint first_sample;
    uint samples;
    uint shift_x;  ///< a work-item's pixel in the image is its global id plus this
    uint shift_y;
}
Wave;
CHECK_SIZE(Wave, 32);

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
    uint delay_result;  ///< so that the compiler keeps that kernel's loop
}
Totals;
CHECK_SIZE(Totals, 16);

typedef RECORD {
    Window region;
    Window film;
    uint shift_x;  ///< as a Wave's
    uint shift_y;
    uint samples;
    uint layer;
    uint tone_map;
    uint auto_exposure;
    float exposure;  ///< a factor
    uint unused;
}
Display;
CHECK_SIZE(Display, 64);

/// What a pixel's sum is divided by.
SHARED_FUNCTION float kept_samples(uint samples, uint dropped) {
    const uint kept = samples - (dropped & ~PIXEL_IS_BACKGROUND);
    return (float)(kept > 0 ? kept : 1);
}

typedef RECORD {
    float4 value;
    float4 position;
    uint slot;  ///< NONE for the background
    uint instance;
    uint material;
    uint unused;
}
Pick;
CHECK_SIZE(Pick, 48);

END_RECORDS
