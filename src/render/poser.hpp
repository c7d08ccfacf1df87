#pragma once

#include "render/list_kernels.hpp"
#include "render/pass.hpp"
#include "shared/motion.h"

namespace rayscope {

/// The label of the commands that send a scene's changes to the device.
inline constexpr std::string_view scene_upload_stage = "scene upload";

/// Moves a DeviceScene's vertices, leaves and instances. The host sends only matrices and morph weights, and the
/// kernels of kernels/entry/pose.cl do the rest.
class Poser {
public:
    Poser(const Scene& source, DeviceScene& scene, FrameState& frame);

    static std::span<const KernelName> kernels();

    /// From now on these instances are followed too. Returns whether any is new.
    bool add_movers(const Scene& source, const std::vector<uint32_t>& instances);

    /// The positions of the source's deforming geometry need not be up to date.
    void follow(const Scene& source);

    bool moves_anything() const { return !parts_.empty() || !placements_.empty(); }
    bool moves_emitters() const { return moves_emitters_; }

private:
    struct MovingPart {
        uint32_t index = 0;  ///< among the stored parts
        std::optional<size_t> deformation;
        gpu::PosedPart record{};
        std::vector<gpu::Morph> targets;  ///< without their weights
    };

    /// A range of neighbouring stored parts that move.
    struct Run {
        PartOffset begin, end;
    };

    void list_movers(const Scene& source);
    void upload_rigs(const Scene& source);
    void keep_previous_pose();
    void take_transform(const Scene& source, uint32_t part);
    void pose_emitter(const Scene& source, const MovingPart& part);
    void pose_parts(const Scene& source);
    void place_instances(const Scene& source);

    template <class Items>
    void send(Memory& buffer, const Items& items);

    DeviceScene& scene_;
    FrameState& frame_;
    ListKernels kernels_;

    std::vector<MovingPart> parts_;
    std::vector<Run> runs_;
    std::vector<uint32_t> placements_;
    uint32_t vertex_count_ = 0;
    bool moves_emitters_ = false;

    Memory first_items_, rest_vertices_, influences_, offsets_, instance_indices_;
    Memory part_records_, morphs_, part_transforms_, instance_transforms_;  ///< these are sent for each pose
};

}  // namespace rayscope
