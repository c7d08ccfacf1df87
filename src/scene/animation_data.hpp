#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/math.hpp"
#include "scene/rig.hpp"
#include "scene/world_offset.hpp"

namespace rayscope {

/// The cubic Hermite curve that runs from `from` to `to` as `t` runs from 0 to 1, with the given slopes at its ends.
template <class Value, class Real>
Value hermite(Value from, Value from_slope, Value to, Value to_slope, Real t) {
    const Real rest = 1 - t;
    return from + (to - from) * (t * t * (3 - 2 * t)) + (from_slope * rest - to_slope * t) * (t * rest);
}

enum class Interpolation { step, linear, cubic_spline };

/// Values over time, as glTF's animation samplers define them. The curve is constant before its first key and after its
/// last.
struct Curve {
    using Numbers = std::shared_ptr<const std::vector<float>>;

    Numbers times;   ///< there is at least one, and they never decrease
    Numbers values;  ///< each key of a cubic spline has three: the in-tangent, the value and the out-tangent
    Interpolation interpolation = Interpolation::linear;

    explicit operator bool() const { return times != nullptr; }
    size_t values_per_key() const { return interpolation == Interpolation::cubic_spline ? 3 : 1; }
};

glm::dvec3 vector_at(const Curve& curve, float seconds, Precision precision);

/// Returns a quaternion (x, y, z, w) that is not normalised. Linear keys are joined by spherical interpolation along
/// the shorter arc.
vec4 rotation_at(const Curve& curve, float seconds);

/// Evaluates a curve whose values have any number of components, such as morph weights.
std::vector<float> numbers_at(const Curve& curve, float seconds);

/// Sets the animated values of a material, a light or a camera for a time, and keeps them valid. It is null if there
/// are none.
template <class Item>
using Animator = std::shared_ptr<const std::function<void(Item&, float seconds)>>;

/// A node's transform relative to its parent.
struct NodeTransform {
    glm::dvec3 translation{0};
    glm::dvec4 rotation{0, 0, 0, 1};  ///< a quaternion (x, y, z, w) of any length
    glm::dvec3 scale{1};

    glm::dmat4 matrix(Precision precision) const;
};

/// A node with curves. Each curve that is present replaces that part of `local`.
struct AnimatedNode {
    uint32_t node = 0;
    NodeTransform local;
    Curve translation, rotation, scale;
    Curve visibility;  ///< where it is 0, the node is scaled to nothing
};

/// A node that has a parent, and that moves because of its own curves or those of an ancestor.
struct NodeLink {
    uint32_t node = 0;
    uint32_t parent = 0;
    std::optional<glm::dmat4> fixed;  ///< its transform relative to the parent, if it has no curves
};

/// An animated instance. Its transform is placement * the node's transform * instance_to_node.
struct MovingInstance {
    uint32_t instance = 0;
    uint32_t node = 0;
    mat4 placement{1};
    std::optional<glm::dmat4> instance_to_node;
    vec3 extent{0};  ///< extent_of its mesh
};

struct Skin {
    std::vector<uint32_t> nodes;
    std::vector<mat4> inverse_binds;
};

/// A geometry whose vertices move.
struct Deformation {
    uint32_t geometry = 0;
    std::shared_ptr<const Rig> rig;
    std::optional<uint32_t> skin;
    std::vector<float> morph_weights;  ///< in the current pose
    Curve morph_curve;
    float limit = 0;  ///< the bound on its coordinates, which keeps its instances within max_coordinate
};

/// The data that the functions of animation.hpp work on. A node is an index into `transforms`, and all copies of a
/// model share its nodes.
struct Animation {
    float duration = 0;
    Precision precision = Precision::floats;
    /// From each node's space to its model's space, less the model's world offset, in the current pose.
    std::vector<glm::dmat4> transforms;
    std::vector<AnimatedNode> nodes;
    std::vector<NodeLink> links;            ///< each parent comes before its children
    std::vector<MovingInstance> instances;  ///< in the order of the scene's instances
    std::vector<Skin> skins;
    std::vector<Deformation> deformations;  ///< in the order of the scene's geometries

    RigPose pose_of(const Deformation& deformation) const;

    /// Returns the position of an instance or a geometry in the lists above, or nothing if it does not move.
    std::optional<size_t> find_instance(uint32_t instance) const;
    std::optional<size_t> find_deformation(uint32_t geometry) const;
};

/// Identifies an instance, light or camera by the object of the scene file that placed it. A model that is opened by
/// itself is object 0.
struct Origin {
    uint32_t object = 0;
    uint32_t copy = 0;   ///< which of the copies that the object's `instances` and `grid` make
    uint32_t index = 0;  ///< which of the model's instances, lights or cameras

    auto operator<=>(const Origin&) const = default;
};

/// Attaches a light or a camera to an animated node. It points along the node's -Z axis.
struct Mount {
    uint32_t node = 0;  ///< index into Animation::transforms
    mat4 placement{1};  ///< from the model's space to world space
    Origin origin;
    float target_distance = 1;  ///< from a camera to its target
    /// The position and directions that the last pose gave it. If it now has others, the user has moved it.
    mat3 posed{0};

    bool operator==(const Mount&) const = default;
};

}  // namespace rayscope
