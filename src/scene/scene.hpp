#pragma once

#include <array>
#include <string>
#include <vector>

#include "image/image.hpp"
#include "scene/camera_path.hpp"
#include "scene/lights.hpp"
#include "scene/material.hpp"
#include "scene/settings.hpp"

namespace rayscope {

/// Traversal multiplies coordinates by large reciprocals, and this keeps the products finite.
inline constexpr float max_coordinate = 1e12f;

/// Indexed triangles, anticlockwise seen from the front. Each attribute is empty or as long as `positions`.
struct Geometry {
    std::vector<uvec3> triangles;
    std::vector<vec3> positions;
    std::vector<vec3> normals;   ///< a missing or zero normal stands for the face's
    std::vector<vec4> tangents;  ///< the bitangent is w * cross(normal, tangent), as in glTF
    std::array<std::vector<vec2>, 2> uvs;
    std::vector<vec4> colors;  ///< linear; multiplies base colour and opacity
};

struct Part {
    uint32_t geometry = 0;
    uint32_t material = 0;
};

/// What is placed as a whole.
struct Mesh {
    std::string name;
    std::vector<Part> parts;
};

struct Instance {
    uint32_t mesh = 0;
    mat4 transform{1};  ///< affine and invertible; it may mirror
};

/// Right-handed, with +Y up. Triangles are numbered through the instances, their parts and their geometry, in order.
struct Scene {
    std::vector<Geometry> geometries;
    std::vector<Mesh> meshes;
    std::vector<Instance> instances;
    std::vector<Material> materials;
    std::vector<ByteImage> images;
    std::vector<Light> lights;
    Environment environment;
    std::vector<Camera> cameras;  ///< the first is the default
    CameraPath path;
    Settings settings;
    std::vector<std::string> warnings;  ///< what was left out or mended while loading
};

uint64_t triangle_count(const Scene& scene, const Mesh& mesh);

/// With instances counted.
uint64_t triangle_count(const Scene& scene);

/// Of the triangles' corners. Exact, but for meshes with so many instances that their boxes stand in for them.
Box bounds_of(const Scene& scene);

}  // namespace rayscope
