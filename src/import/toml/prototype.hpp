#pragma once

#include "scene/scene.hpp"

namespace rayscope::import {

/// What is left to place of a shape or model whose meshes, materials and nodes are in the scene.
struct Prototype {
    std::vector<Instance> instances;
    std::vector<InstanceLabel> labels;
    std::vector<MovingInstance> moving;
    std::vector<Light> lights;
    std::vector<Camera> cameras;
};

/// Where the copies of an object go. A grid's are not stored, since they may turn out to be too many.
struct Placements {
    std::vector<mat4> cell;
    glm::uvec3 count{1};
    vec3 step{0};

    size_t size() const { return cell.size() * count.x * count.y * count.z; }
    mat4 operator[](size_t copy) const;
};

/// Moves into the scene what all copies of a finished model share.
Prototype adopt(Scene model, Scene& scene);

void place_instances(const Prototype& prototype, const Placements& placements, uint32_t object, Scene& scene);

/// A prototype's light or camera in one copy of an object.
Light placed(Light light, const mat4& placement, Origin origin);
Camera placed(Camera camera, const mat4& placement, Origin origin);

}  // namespace rayscope::import
