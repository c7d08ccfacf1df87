#pragma once

#include "shared/frame.h"

BEGIN_RECORDS

/// The features of the surface that a pixel's latest sample saw. They tell the denoiser which pixels may share light.
/// For a surface behind a flat mirror or pane, they describe where that surface appears to be.
typedef RECORD {
    float depth;             ///< along the camera's axis
    uint geometric_normal;   ///< from pack_direction
    uint shading_normal_xy;  ///< three signed 16-bit fractions, which the filter unpacks faster than pack_direction's
    uint shading_normal_z_and_kind;  ///< the high half is VisibleSurface::kind
}
PixelFeatures;
CHECK_SIZE(PixelFeatures, 16);

/// A camera and the size of its image, which together map points to pixels.
typedef RECORD {
    Camera camera;
    uint width;  ///< 0 if there is no image
    uint height;
    float2 image_shift;  ///< as in a View
}
Projection;
CHECK_SIZE(Projection, 80);

/// The constants of one step of the denoiser, in which it takes one sample per pixel.
typedef RECORD {
    Projection current;
    Projection previous;
    uint static_steps;   ///< the number of steps since the camera or the scene last changed
    uint scene_changed;  ///< whether the scene changed since the previous step
    uint picture_age;    ///< the number of steps that the previous picture is an average of
    uint unused;
}
DenoiserStep;
CHECK_SIZE(DenoiserStep, 176);

END_RECORDS
