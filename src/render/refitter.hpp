#pragma once

#include "render/list_kernels.hpp"
#include "render/pass.hpp"

namespace rayscope {

/// Keeps the boxes of the BVH that is in use around the geometry that moves, and notices when motion has spoilt it.
class Refitter {
public:
    Refitter(const DeviceScene& scene, FrameState& frame);

    /// Must be called when more parts or placements have begun to move.
    void forget_plan() { planned_tree_.reset(); }

    /// Refits the tree, unless it fits the scene's pose already.
    void fit(const std::shared_ptr<SceneTree>& tree);

    /// Adds the commands to the frame that measure the tree, if it has been refitted since the last frame.
    void measure();

    /// Whether the last finished measurement was of this tree, and found that a new one would be much faster.
    bool has_spoilt(const std::shared_ptr<SceneTree>& tree) const {
        return tree == planned_tree_.lock() && !spoilt_roots_.empty();
    }
    std::set<uint32_t> spoilt_groups() const;

private:
    void plan(const std::shared_ptr<SceneTree>& tree);
    void enqueue_costs(const Memory& costs);

    const DeviceScene& scene_;
    FrameState& frame_;
    ListKernels kernels_;

    std::weak_ptr<SceneTree> planned_tree_;
    uint64_t plan_number_ = 0;
    Memory plan_;
    std::vector<uint32_t> level_ends_;  ///< of the RefitPlan

    Memory planned_costs_, costs_;  ///< of each root's tree, as it was when the plan was made and as it is now
    bool is_measured_ = true;
    std::vector<uint32_t> spoilt_roots_;
};

}  // namespace rayscope
