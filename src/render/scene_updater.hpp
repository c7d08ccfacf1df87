#pragma once

#include "render/poser.hpp"
#include "render/refitter.hpp"

namespace rayscope {

/// Brings a DeviceScene up to date with its scene. It works between two frames, and does not wait for the device.
class SceneUpdater {
public:
    /// The commands go on the frame's queue.
    SceneUpdater(const Scene& source, DeviceScene& scene, FrameState& frame);

    /// Whether the kernels and the BVH that were built still suit the scene's materials and lights.
    bool can_follow(const Scene& source) const;

    /// Afterwards, the refitter has to fit the tree that is in use.
    void follow(const Scene& source, const SceneChanges& changes);

    Refitter& refitter() { return refitter_; }

private:
    template <class Element>
    void send(SceneArray<Element>& array);
    void send_environment(const Scene& source);
    void send_lights(const Scene& source);

    DeviceScene& scene_;
    FrameState& frame_;
    Poser poser_;
    Refitter refitter_;
    std::vector<Material> built_materials_;
    std::vector<std::shared_ptr<const Grid>> built_grids_;
};

}  // namespace rayscope
