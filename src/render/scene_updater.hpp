#pragma once

#include "render/refitter.hpp"
#include "render/scene_changes.hpp"
#include "shared/frame.h"

namespace rayscope {

/// Brings a DeviceScene up to date with its scene, between two frames and without waiting for the device.
class SceneUpdater {
public:
    SceneUpdater(const Context& context, const Scene& source, DeviceScene& scene, Queue& queue, Staging& staging,
                 const Movers& movers);

    /// Whether the kernels and the BVH suit the scene's materials and lights.
    bool can_follow(const Scene& source) const;

    void follow(const Scene& source, const SceneChanges& changes);

    Refitter& refitter() { return refitter_; }

    /// The scene's instance for a hit.
    uint32_t instance_of(const gpu::Pick& pick) const;

private:
    template <class Item>
    void replace(SceneBuffer which, const std::vector<Item>& items);
    void send_lights(const Scene& source);

    const Context& context_;
    DeviceScene& scene_;
    Staging& staging_;
    Refitter refitter_;
    std::vector<Material> built_materials_;
};

}  // namespace rayscope
