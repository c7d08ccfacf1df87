#pragma once

// The one list of the arrays that a scene has on the device. The kernels' Scene and its parameters (geometry/scene.h)
// and the host's arrays and their upload (render/scene_arrays.hpp) are all made from it.

#include "shared/batch.h"
#include "shared/bvh.h"
#include "shared/geometry.h"
#include "shared/lights.h"
#include "shared/materials.h"

/// Calls X(type of an element, name, what messages call the array) for each array.
#define FOR_EACH_SCENE_ARRAY(X)                                      \
    X(FullNode, full_nodes, "the BVH")                               \
    X(CompressedNode, compressed_nodes, "the compressed BVH")        \
    X(TrianglePair, pairs, "the BVH's leaves")                       \
    X(Instance, instances, "the instances")                          \
    X(Triangle, triangles, "the triangles")                          \
    X(Vertex, vertices, "the vertices")                              \
    X(VertexExtra, vertex_extras, "the vertex colours")              \
    X(Material, materials, "the materials")                          \
    X(Medium, media, "the media")                                    \
    X(Volume, volumes, "the volumes")                                \
    X(VolumeCell, volume_cells, "the volumes' cells")                \
    X(Voxel, voxels, "the volumes' voxels")                          \
    X(Texture, textures, "the texture list")                         \
    X(uint, texels, "the textures")                                  \
    X(LightNode, light_nodes, "the light BVH")                       \
    X(uint, light_ranks, "the light BVH's ranks")                    \
    X(LightCluster, light_clusters, "the light BVH's clusters")      \
    X(PointLight, point_lights, "the point lights")                  \
    X(DistantLight, distant_lights, "the distant lights")            \
    X(float4, environment_map, "the environment")                    \
    X(Interval, environment_cells, "the environment's distribution") \
    X(float4, albedo_tables, "the albedo tables")                    \
    X(World, worlds, "the worlds")
