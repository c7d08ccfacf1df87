#include <glm/gtx/euler_angles.hpp>
#include <glm/gtx/transform.hpp>

#include "import/transforms.hpp"
#include "viewer/overlay/editor/editor.hpp"
#include "viewer/overlay/editor/fields.hpp"

namespace rayscope::viewer {
namespace {

/// A matrix that mirrors is shown with a negative scale along X.
vec3 scale_of(const mat3& matrix) {
    return {std::copysign(glm::length(matrix[0]), glm::determinant(matrix)), glm::length(matrix[1]),
            glm::length(matrix[2])};
}

vec3 degrees_of(const mat3& matrix) {
    const vec3 scale = scale_of(matrix);
    vec3 radians(0);
    glm::extractEulerAngleZYX(mat4(mat3(matrix[0] / scale.x, matrix[1] / scale.y, matrix[2] / scale.z)), radians.z,
                              radians.y, radians.x);
    return glm::round(glm::degrees(radians) * 1e3f) / 1e3f + 0.0f;
}

/// Each field applies only its own change to the matrix. Rebuilding the matrix from the fields would lose any shear.
bool edit_linear_part(mat3& matrix, vec3& degrees) {
    vec3 scale = scale_of(matrix);
    const vec3 degrees_before = degrees, scale_before = scale;
    const bool turns = edit_vector("Rotation", degrees, 0.5f);
    if (turns) matrix = import::rotation_of(degrees) * glm::transpose(import::rotation_of(degrees_before)) * matrix;
    const bool scales =
        edit_vector("Scale", scale, 0.005f * max_component(glm::abs(scale))) && scale.x * scale.y * scale.z != 0;
    for (int axis = 0; scales && axis < 3; ++axis) matrix[axis] *= scale[axis] / scale_before[axis];
    return turns || scales;
}

}  // namespace

void TransformFields::show_instance(Document& document, uint32_t instance) {
    const mat4& transform = document.scene().instances[instance].transform;
    mat3 matrix(transform);
    if (matrix != last_matrix_) degrees_ = degrees_of(matrix);
    vec3 position = transform[3];
    const bool moves = edit_position("Position", position, document.scene().world_offset, drag_step(document));
    if (edit_linear_part(matrix, degrees_) || moves)
        document.set_transform(instance, glm::translate(position) * mat4(matrix));
    last_matrix_ = transform;
}

void TransformFields::show_group(Document& document, const Selection& selection, const Box& bounds) {
    const mat4& leader = document.scene().instances[instances_of(document.scene(), selection)[0]].transform;
    if (std::exchange(group_, selection.items) != selection.items) group_start_ = leader;
    const auto relative = [&] { return mat3(glm::dmat3(leader) * glm::inverse(glm::dmat3(group_start_))); };
    const mat3 before = relative();
    mat3 matrix = before;
    if (matrix != last_matrix_) degrees_ = degrees_of(matrix);
    const vec3 foot(bounds.center().x, bounds.min.y, bounds.center().z);
    vec3 position = foot;
    const bool moves = edit_position("Position", position, document.scene().world_offset, drag_step(document));
    tooltip("The middle of the bottom of the box around it.");
    if (const bool reshapes = edit_linear_part(matrix, degrees_); reshapes || moves) {
        const mat4 linear_change = reshapes ? mat4(matrix * glm::inverse(before)) : mat4(1);
        document.arrange(Move(document.scene(), document.bounds(), selection)
                             .by(glm::translate(position) * linear_change * glm::translate(-foot)));
    }
    last_matrix_ = relative();
}

void TransformFields::show(Document& document, const Selection& selection, const Box& bounds) {
    const std::vector<uint32_t> instances = instances_of(document.scene(), selection);
    instances.size() == 1 ? show_instance(document, instances[0]) : show_group(document, selection, bounds);
}

}  // namespace rayscope::viewer
