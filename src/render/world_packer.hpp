#pragma once

#include "render/pass.hpp"

namespace rayscope {

/// Gives the views of a batch their own worlds. The worlds share the scene's meshes and their trees. Each has its own
/// instances, top-level tree, materials and lights, as far as those differ. The host makes them on all its cores, while
/// the device renders the previous batch.
class WorldPacker {
public:
    /// It is valid until the scene or its tree changes. `scene` must be editable.
    WorldPacker(const Scene& source, DeviceScene& scene, FrameState& frame);

    /// Enqueues the upload, and fills DeviceScene::arrays_of_worlds.
    void send(const Scene& source, const Worlds& worlds);

private:
    std::vector<Placement> placements_in(const Worlds& world) const;
    bool have_same_lights(const Worlds& a, const Worlds& b) const;
    void send_poses(const Worlds& worlds);
    void send_nodes();
    void send_materials(const Worlds& worlds);
    void send_lights(const Scene& source, const Worlds& worlds);

    template <class Element>
    uint32_t append(SceneArray<Element>& array, std::span<const Element> elements);

    template <class Element>
    void send(SceneArray<Element>& array);

    DeviceScene& scene_;
    FrameState& frame_;
    SceneArrays arrays_;                    ///< of all the worlds
    LargeVector<gpu::Material> materials_;  ///< the scene's own
    Emitters emitters_;
    std::vector<uint32_t> emitting_instances_;
    std::vector<Box> group_bounds_;
};

/// At most how much device memory one of these worlds takes.
size_t bytes_per_world(const DeviceScene& scene, const Worlds& worlds);

}  // namespace rayscope
