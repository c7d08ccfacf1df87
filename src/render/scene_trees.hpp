#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <set>

#include "render/device_builder.hpp"

namespace rayscope {

struct SceneTree {
    DeviceBvh bvh;
    std::vector<glm::uvec4> children;  ///< of each node, if the scene is editable

    /// The trees of these groups have since been rebuilt on the device. Their nodes follow the `original_nodes`.
    std::set<uint32_t> rebuilt_groups;
    uint32_t original_nodes = 0;

    /// The number of the pose that the boxes fit. Once the tree is stored, only the frames' thread uses this.
    uint64_t pose = 0;
};

/// A scene's BVH from each builder. Any thread may build one, also while the frames' thread moves the scene and renders
/// with another. A tree that was built meanwhile is refitted before it is used.
class SceneTrees {
public:
    /// `pairs` and `instances` are the scene's own buffers.
    SceneTrees(std::shared_ptr<KernelLibrary> library, Memory pairs, Memory instances, std::vector<LeafGroup> groups,
               bool is_editable);

    /// Null if that builder has made none yet.
    std::shared_ptr<SceneTree> latest(Builder builder) const;

    /// Stores the host's tree of the scene as it was uploaded.
    void store(const Bvh& bvh);

    // `frames` is the queue on which the scene moves, or null if it has not begun to.

    /// Builds a whole tree. With `only_if_missing`, it keeps one that exists.
    void build(Builder builder, const Queue* frames, bool only_if_missing);

    /// Replaces the builder's tree by one in which the device has rebuilt the `spoilt` groups and the top level.
    /// `groups` says which leaves move now.
    void rebuild(Builder builder, const Queue& frames, std::span<const LeafGroup> groups, std::set<uint32_t> spoilt);

    /// Is called after the commands that move the scene have been enqueued.
    void count_pose() { ++pose_; }
    uint64_t pose() const { return pose_; }

private:
    DeviceBvhInput snapshot(const Queue* frames, std::span<const LeafGroup> groups) const;
    SceneTree upload(const Bvh& bvh) const;
    SceneTree describe(DeviceBvh bvh) const;
    SceneTree build_on_host(const DeviceBvhInput& input) const;
    void store(Builder builder, SceneTree tree);

    std::shared_ptr<KernelLibrary> library_;
    Memory pairs_, instances_;
    std::vector<LeafGroup> groups_;
    bool is_editable_;
    std::atomic<uint64_t> pose_ = 0;

    mutable std::mutex mutex_;
    std::array<std::shared_ptr<SceneTree>, 2> trees_;
    std::array<std::mutex, 2> building_;
};

}  // namespace rayscope
