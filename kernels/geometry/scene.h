#pragma once

#include "math/vector.h"
#include "shared/bvh.h"
#include "shared/lights.h"
#include "shared/surface.h"

// In the order of the host's SceneBuffer.
#define SCENE_BUFFERS(X)                \
    X(FullNode, full_nodes)             \
    X(CompressedNode, compressed_nodes) \
    X(TrianglePair, pairs)              \
    X(Instance, instances)              \
    X(Triangle, triangles)              \
    X(Vertex, vertices)                 \
    X(VertexExtra, vertex_extras)       \
    X(Material, materials)              \
    X(Texture, textures)                \
    X(uint, texels)                     \
    X(LightNode, light_nodes)           \
    X(uint, light_ranks)                \
    X(PointLight, point_lights)         \
    X(DistantLight, distant_lights)     \
    X(float4, environment_map)          \
    X(Interval, environment_cells)      \
    X(float4, albedo_tables)

#define AS_MEMBER(type, name) __global const type* name;
#define AS_PARAMETER(type, name) __global const type *restrict name,
#define AS_VALUE(type, name) name,

typedef struct {
    SCENE_BUFFERS(AS_MEMBER)
    Lighting lighting;
} Scene;

// OpenCL 1.2 takes no pointers inside an argument, so kernels get the members one by one.
#define SCENE_PARAMETERS SCENE_BUFFERS(AS_PARAMETER) const Lighting lighting
#define SCENE_FROM_PARAMETERS \
    { SCENE_BUFFERS(AS_VALUE) lighting }
