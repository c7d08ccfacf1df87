#include "scene/animation_data.hpp"

#include <glm/gtc/quaternion.hpp>

#include "scene/transforms.hpp"

namespace rayscope {
namespace {

template <class Item>
std::optional<size_t> find_sorted(const std::vector<Item>& items, uint32_t value, uint32_t Item::*key) {
    const auto found = std::ranges::lower_bound(items, value, {}, key);
    if (found == items.end() || *found.*key != value) return std::nullopt;
    return found - items.begin();
}

}  // namespace

mat4 NodePlace::matrix() const {
    const glm::quat quaternion(rotation.w, rotation.x, rotation.y, rotation.z);
    return compose(translation, glm::mat3_cast(glm::normalize(quaternion)), scale);
}

std::vector<mat4> Skin::joints(std::span<const mat4> transforms) const {
    std::vector<mat4> matrices(nodes.size());
    for (size_t i = 0; i < nodes.size(); ++i) matrices[i] = transforms[nodes[i]] * inverse_binds[i];
    return matrices;
}

RigPose Animation::pose_of(const Deformation& deformation) const {
    RigPose pose{deformation.morph_weights};
    if (deformation.skin) pose.joints = skins[*deformation.skin].joints(transforms);
    return pose;
}

std::optional<size_t> Animation::find_instance(uint32_t instance) const {
    return find_sorted(instances, instance, &MovingInstance::instance);
}

std::optional<size_t> Animation::find_deformation(uint32_t geometry) const {
    return find_sorted(deformations, geometry, &Deformation::geometry);
}

}  // namespace rayscope
