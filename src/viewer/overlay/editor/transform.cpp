#include <glm/gtx/euler_angles.hpp>

#include "viewer/overlay/editor/fields.hpp"
#include "viewer/overlay/editor/tabs.hpp"

namespace rayscope::viewer {
namespace {

/// About X, then Y, then Z, as in scene files.
mat3 rotation_by(vec3 degrees) {
    const vec3 radians = glm::radians(degrees);
    return glm::eulerAngleZYX(radians.z, radians.y, radians.x);
}

/// A mirror counts as one in X.
vec3 scale_of(const mat3& map) {
    return {std::copysign(glm::length(map[0]), glm::determinant(map)), glm::length(map[1]), glm::length(map[2])};
}

vec3 degrees_of(const mat3& map) {
    const vec3 scale = scale_of(map);
    vec3 radians(0);
    glm::extractEulerAngleZYX(mat4(mat3(map[0] / scale.x, map[1] / scale.y, map[2] / scale.z)), radians.z, radians.y,
                              radians.x);
    return glm::round(glm::degrees(radians) * 1e3f) / 1e3f + 0.0f;
}

}  // namespace

// Each field changes the matrix by its own difference, which keeps a shear.
void TransformFields::show(Document& document, uint32_t instance) {
    const mat4& transform = document.scene().instances[instance].transform;
    mat3 map(transform);
    if (map != turned_) degrees_ = degrees_of(map);
    vec3 position = transform[3], scale = scale_of(map);
    const vec3 degrees_before = degrees_, scale_before = scale;

    bool changes = edit_vector("Position", position, step_in(document));
    if (edit_vector("Rotation", degrees_, 0.5f)) {
        map = rotation_by(degrees_) * glm::transpose(rotation_by(degrees_before)) * map;
        changes = true;
    }
    if (edit_vector("Scale", scale, 0.005f * max_component(glm::abs(scale))) && scale.x * scale.y * scale.z != 0) {
        for (int axis = 0; axis < 3; ++axis) map[axis] *= scale[axis] / scale_before[axis];
        changes = true;
    }
    if (changes) {
        mat4 next(map);
        next[3] = vec4(position, 1);
        document.set_transform(instance, next);
    }
    turned_ = transform;
}

}  // namespace rayscope::viewer
