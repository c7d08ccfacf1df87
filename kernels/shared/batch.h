#pragma once

// What each view of a batch has of its own: a camera, and possibly a world.

#include "shared/frame.h"
#include "shared/lights.h"

BEGIN_RECORDS

/// The fields after the camera replace those of the View that have the same names.
typedef RECORD {
    Camera camera;
    float2 camera_cone;
    float2 image_shift;
    float near_distance;
    uint unused[3];
}
BatchView;
CHECK_SIZE(BatchView, 96);

/// A variation of the scene, with the same meshes. The scene's arrays hold the elements of all the worlds in a row, and
/// each `first_` says where this world's begin. Worlds that agree in an array share their elements.
typedef RECORD {
    Lighting lighting;
    uint root;  ///< the node at which rays enter the BVH
    uint first_instance;
    uint first_material;
    uint first_light_node;
    uint first_light_rank;
    uint first_light_cluster;
    uint first_point_light;
    uint first_distant_light;
}
World;
CHECK_SIZE(World, 144);

END_RECORDS
