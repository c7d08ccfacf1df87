#pragma once

#include "accel/refit_plan.hpp"
#include "render/device_scene.hpp"
#include "render/staging.hpp"

namespace rayscope {

inline constexpr std::string_view upload_stage = "scene upload";

/// Moves a DeviceScene's instances and vertices, and mends the BVH's boxes on the device. The tree keeps its shape.
class Refitter {
public:
    Refitter(const Context& context, DeviceScene& scene, Queue& queue, Staging& staging, Movers movers);

    /// These too are followed from now on.
    void add_movers(const std::vector<uint32_t>& instances);

    void follow(const Scene& source);
    bool moves_emitters() const { return moves_emitters_; }

    /// The next `follow` first keeps where everything is now, for the denoiser. Without one, nothing has moved.
    void end_frame() { has_moved_ = false; }
    bool has_moved() const { return has_moved_; }

private:
    /// Neighbouring pieces.
    struct Run {
        PieceStart begin, end;
    };

    void plan();
    void keep_old_places();
    void send_pieces(const Scene& source);
    void send_instances(const Scene& source);

    const Context& context_;
    DeviceScene& scene_;
    Queue& queue_;
    Staging& staging_;
    Movers movers_;
    std::vector<uint32_t> pieces_, placements_;  ///< that move
    std::vector<Run> runs_;
    std::vector<uint32_t> level_ends_;
    Memory plan_;
    bool moves_emitters_ = false, has_moved_ = false;
};

}  // namespace rayscope
