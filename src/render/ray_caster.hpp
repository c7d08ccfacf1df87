#pragma once

#include <span>
#include <vector>

#include "compute/queue.hpp"
#include "render/device_scene.hpp"

namespace rayscope {

struct GivenRay {
    vec3 origin;
    float t_min = 0;
    vec3 direction;
    float t_max = infinity;
};

/// All the fields are -1 for a miss.
struct FoundHit {
    float t;
    float u, v;      ///< the barycentric coordinates of the triangle's second and third vertex
    float triangle;  ///< in the scene's numbering
};

struct CastResult {
    std::vector<FoundHit> hits;
    std::vector<double> repeat_ms;  ///< the device's time for each timed run, without the transfers
};

/// What the traversal does for a ray, on average.
struct RayWork {
    double nodes = 0;
    double pairs = 0;       ///< of triangles
    double node_steps = 0;  ///< how often a warp ran the code for a node, divided by the number of rays
    double pair_steps = 0;  ///< the same for a pair
};

/// Finds the nearest hits of given rays with the renderer's traversal. Every triangle is opaque.
class RayCaster {
public:
    RayCaster(const Context& context, Scene scene, const RenderOptions& options = {}, Builder builder = Builder::host);

    /// `coherent` selects the traversal of camera rays instead of that of bounce rays. One untimed run comes before the
    /// `repeats` timed ones.
    CastResult cast(std::span<const GivenRay> rays, const Strategy& strategy, bool coherent, int repeats = 0);

    /// The rays are traced one by one, even if the strategy has packets.
    RayWork count_work(std::span<const GivenRay> rays, const Strategy& strategy, bool coherent);

    double bvh_seconds() const { return scene_.bvh_seconds; }

private:
    CastResult run(std::span<const GivenRay> rays, const Strategy& strategy, const KernelVariant& variant,
                   bool coherent, int repeats);

    Context context_;
    DeviceScene scene_;
    Memory sources_;
};

}  // namespace rayscope
