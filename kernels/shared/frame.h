#pragma once

// The constants that the passes of a frame give to their kernels, and the results that the host reads back.

#include "shared/types.h"

// A wave numbers its pixels tile by tile, so that the camera rays of one warp stay close together.
#define TILE_WIDTH 8
#define TILE_HEIGHT 4

/// This many rays vote on which solids the camera is inside.
#define CAMERA_MEDIA_RAYS 7

/// Automatic exposure divides the picture into this many cells across and down.
#define METER_SIDE 32

/// Automatic exposure shows a white surface in the picture's typical light with this value.
#define TYPICAL_WHITE 0.8f

/// A bit of a pixel's count of dropped samples. It is set if the pixel's first sample saw the background.
#define PIXEL_IS_BACKGROUND 0x80000000u

/// The layer `cost` shows this many traversal steps as white.
#define HOTTEST_COST 96

BEGIN_RECORDS

// These are in the order of the host's enums Layer, Sampling, PixelFilter and ToneMap.
enum { LAYER_PICTURE, LAYER_ALBEDO, LAYER_NORMAL, LAYER_DEPTH, LAYER_COST, LAYER_SAMPLES, SAMPLED_LAYERS };
enum {
    LAYER_Z = SAMPLED_LAYERS,
    LAYER_POSITION,
    LAYER_SURFACE_NORMAL,
    LAYER_UV,
    LAYER_INSTANCE,
    LAYER_MATERIAL,
    LAYER_FLOW
};
enum { SAMPLING_MIS, SAMPLING_LIGHTS, SAMPLING_BSDF };
enum { FILTER_BOX, FILTER_GAUSSIAN, FILTER_TENT };
enum { TONE_NEUTRAL, TONE_AGX, TONE_ACES, TONE_NONE };

/// The axes have length 1. An extent is half of the image's width or height, measured at distance 1 for a perspective
/// camera and in world units for an orthographic one.
typedef RECORD {
    float4 position_aperture;
    float4 right_extent;
    float4 up_extent;
    float4 forward_focus;  ///< w is the focus distance, or 0 for an orthographic camera
}
Camera;
CHECK_SIZE(Camera, 64);

/// A rectangle of pixels, measured from the image's top left corner.
typedef struct {
    uint x;
    uint y;
    uint width;
    uint height;
} Rect;
CHECK_SIZE(Rect, 16);

/// The settings that all paths of a frame share.
typedef struct {
    Rect region;  ///< the pixels to render
    uint image_width;
    uint image_height;
    uint seed;
    uint max_depth;  ///< the largest number of scattering events on a path
    uint layers;     ///< bit i is set if layer i is rendered
    uint sampling;
    uint transparent_background;
    uint through_pixel_centers;  ///< if set, camera rays go from a pinhole through the centre of each pixel
    float2 camera_cone;          ///< the width and the spread of a camera ray's cone
    float2 image_shift;          ///< of the image's centre from the axis, to the right and up, in half-extents
    float near_distance;         ///< along the camera's axis, at which camera rays start
    uint culled_materials;       ///< camera rays pass the back of a material that has one of these flags
    uint stratifies_tiles;       ///< if set, neighbouring pixels are stratified together
    uint is_batch;               ///< if set, each view has its own camera in a BatchView
    uint transparent_glass;
    uint pixel_filter;
} View;
CHECK_SIZE(View, 88);

/// The paths that are in flight together: some samples of a rectangle of whole tiles, which may extend past the region.
/// If the rectangle has n pixels, path i belongs to the pixel numbered i % n in the slice i / n. The slices are the
/// samples of the first view, then those of the second, and so on.
typedef struct {
    Rect tiles;
    uint first_sample;
    uint samples;
    uint shift_x;  ///< a work-item's pixel in the image is its global id plus this shift
    uint shift_y;
    uint is_sparse;  ///< if set, the rectangle is not in the image, but stands for the list `active_tiles`, row by row
    uint views;      ///< 1, except in a batch
} Wave;
CHECK_SIZE(Wave, 40);

/// What is known of the noise in the brightness of one pixel. kernels/entry/adaptive.cl explains the batches.
typedef struct {
    float count;         ///< of the samples
    float mean;          ///< of those in the finished batches
    float next_sample;   ///< the index after that of its last sample
    float sum_variance;  ///< the variance of the sum of the finished batches
    float deviation;     ///< the sum of the open batch's differences from `mean`
} PixelNoise;
CHECK_SIZE(PixelNoise, 20);

/// The length of the batch that holds this sample. There are four batches between two powers of two.
SHARED_FUNCTION uint noise_batch_length(uint sample) {
    uint length = 2;
    while (8 * length <= sample) length *= 2;
    return length;
}

/// What is known of the picture as a whole before the noise of its pixels is judged.
typedef struct {
    float floor;    ///< added to a pixel's brightness when its error is made relative
    float outlier;  ///< the brightness of the rare samples that cause most of a typical pixel's noise
} NoiseScale;

typedef struct {
    float error;      ///< relative to its brightness
    uint is_running;  ///< whether it took the latest sample, or still has too few to be judged
} TileNoise;

/// Counts since the renderer was made.
typedef RECORD {
    ulong rays;
    uint dropped_samples;
    uint unused;
}
Totals;
CHECK_SIZE(Totals, 16);

/// Says where one layer is in the film's buffers, and what its pixels hold.
typedef struct {
    Rect bounds;  ///< the pixels that the buffers hold, row by row
    uint plane;   ///< the buffers hold one such rectangle for each view of each layer, and this is the layer's first
    uint samples;
    float denoised_weight;  ///< how much of the denoised picture is blended in, from 0 to 1
    uint unused;
} FilmLayer;
CHECK_SIZE(FilmLayer, 32);

/// How a layer becomes 8-bit colour.
typedef struct {
    Rect region;
    uint shift_x;  ///< as in a Wave
    uint shift_y;
    uint layer;
    uint tone_map;
    uint auto_exposure;
    float exposure;        ///< a factor
    float open_air_light;  ///< these two are as in the host's SceneLight
    uint has_lamps;
    float held_light;  ///< if above 0, it replaces the typical light
} Display;
CHECK_SIZE(Display, 52);

/// The buffers of samples and of the film have one plane for each rendered layer, in the order of the layers. `layers`
/// is View::layers.
SHARED_FUNCTION uint layer_plane(uint layers, uint layer) {
    return popcount(layers & ((1u << layer) - 1));
}

SHARED_FUNCTION uint dropped_count(uint dropped) {
    return dropped & ~PIXEL_IS_BACKGROUND;
}

/// The mean of a pixel's samples, without those that were dropped because they were not finite or not needed.
SHARED_FUNCTION float4 pixel_mean(float4 sum, uint samples, uint dropped) {
    const uint kept = samples - dropped_count(dropped);
    return sum / (float)(kept > 0 ? kept : 1);
}

/// What is seen through the centre of one pixel.
typedef RECORD {
    float4 value;  ///< the pixel of the layer that is shown
    float4 position;
    uint triangle;  ///< NONE for the background
    uint instance;
    uint material;
    uint unused;
}
Pick;
CHECK_SIZE(Pick, 48);

END_RECORDS
