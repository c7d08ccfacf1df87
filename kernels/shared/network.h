#pragma once

// What the host and the kernels of the denoising network share. training/network.py defines the same network.

#include "shared/types.h"

/// The network works on the picture mirrored out to a multiple of this, and measures the light in blocks of this side.
#define NETWORK_BLOCK 32

/// Its levels have a half, a quarter, an eighth and a sixteenth of the picture's resolution.
#define NETWORK_LEVELS 4
#define NETWORK_CHANNELS 64

/// The first level takes this many inputs for each of the picture's 2 x 2 pixels, and predicts as many outputs.
#define PIXEL_CHANNELS 24

/// A single picture is denoised several times, and the results are averaged. Each run moves the picture further to the
/// right and down by NETWORK_SHIFT pixels, and shows the network its colour channels in another order, so that the runs
/// make partly different errors.
#define NETWORK_RUNS 3
#define NETWORK_SHIFT 11

/// The work-groups of the kernels before and after the convolutions.
#define NETWORK_GROUP_WIDTH 16
#define NETWORK_GROUP_HEIGHT 4

/// On tensor cores, a work-group of CONVOLUTION_GROUP items convolves a tile of this size.
#define CONVOLUTION_WIDTH 32
#define CONVOLUTION_HEIGHT 8
#define CONVOLUTION_GROUP 128

/// Elsewhere, a work-item convolves this many pixels of a row.
#define CONVOLUTION_RUN 4

BEGIN_RECORDS

/// What a pixel's samples saw, through any mirrors and clear glass. The film holds the sums, and the host the means.
typedef RECORD {
    /// xyz is the albedo. w is the square root of the reflected light's brightness. Its mean is hardly moved by a
    /// firefly, and it falls short of the root of the mean by an amount that tells the variance.
    float4 color_root;
    float4 emission_gloss;  ///< xyz is the emitted light, which has no noise; w is as in a VisibleSurface
    float4 normal_depth;    ///< xyz is the normal, to the right, down and towards the camera; w is log2 of the depth
}
FilmFeatures;
CHECK_SIZE(FilmFeatures, 48);

/// Reflected light, and the texture that is divided out of it. Filters give both the same weights.
typedef RECORD {
    float4 light_age;         ///< w is the number of samples in the history
    float4 modulation_depth;  ///< w is as in FilmFeatures; after warping, it says how far off that depth is
}
ModulatedLight;
CHECK_SIZE(ModulatedLight, 32);

/// The constants of one run of the network.
typedef struct {
    uint width;
    uint height;
    uint previous_width;  ///< 0 if there is no history
    uint previous_height;
    uint film_samples;   ///< that the film's sums hold
    float samples;       ///< that they stand for, which is more if the film holds a mean
    float scene_change;  ///< 1 in a frame that follows a change to the scene, and then falling to 0
    uint run;            ///< from 0
} NetworkFrame;

/// One level of the pyramid, for all the views. The next coarser level follows it in the same buffers.
typedef struct {
    uint width;
    uint height;
    uint first_pixel;
    uint has_coarser;
    uint outputs;        ///< the offset in `activations` of what the network predicts for its first pixel
    uint output_groups;  ///< from one pixel's outputs to the next one's
} PyramidLevel;

/// Where a convolution finds its input.
enum { INPUT_PLAIN, INPUT_POOLED, INPUT_PLUS_COARSER };

/// One layer of the network at work. Its images are in the buffer `activations`, as half floats with the channels of
/// each pixel together, and one view after the other. Their offsets count groups of 8 channels.
typedef struct {
    uint width;
    uint height;
    uint source;   ///< one of the INPUT_ values
    uint input;    ///< of twice the size, if it is pooled
    uint coarser;  ///< of half the size
    uint output;
    uint output_groups;
    uint first_weight;  ///< in groups of 16 bytes
    uint first_bias;
    uint is_rectified;
} Convolution;

END_RECORDS
