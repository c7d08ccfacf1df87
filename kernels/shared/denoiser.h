#pragma once

#include "shared/frame.h"

BEGIN_RECORDS

/// The surface that a pixel's last sample saw. Behind a flat mirror or pane, it is where that surface appears to be.
typedef RECORD {
    float depth;       ///< along the camera's axis
    uint face_normal;  ///< octahedral, as is the next
    uint normal;
    uint kind_age;  ///< low half: surfaces of different kinds share no light; high half: 8 * the samples in its history
}
Guide;
CHECK_SIZE(Guide, 16);

/// A camera and its image.
typedef RECORD {
    Camera camera;
    uint width;  ///< 0 for no image
    uint height;
    uint unused[2];
}
Shot;
CHECK_SIZE(Shot, 80);

/// What the denoiser knows of one sample a pixel.
typedef RECORD {
    Shot now;
    Shot before;
    uint steps_at_rest;  ///< since the camera or the scene changed
    uint scene_changed;
    uint picture_age;  ///< the steps that the picture before stands for
    uint unused;
}
DenoiserStep;
CHECK_SIZE(DenoiserStep, 176);

END_RECORDS
