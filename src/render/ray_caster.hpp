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

/// All -1 for a miss.
struct FoundHit {
    float t;
    float u, v;      ///< the weights of the triangle's second and third corner
    float triangle;  ///< in the scene's numbering
};

struct CastResult {
    std::vector<FoundHit> hits;
    std::vector<double> repeat_ms;  ///< the device's time, from rays in memory to hits in memory
};

/// What the traversal does for a ray, on average.
struct RayWork {
    double nodes = 0;
    double pairs = 0;       ///< of triangles
    double node_turns = 0;  ///< its share of its warp's passes through the code for a node
    double pair_turns = 0;
};

/// Finds the nearest hits of given rays with the renderer's traversal. Every triangle is opaque.
class RayCaster {
public:
    RayCaster(const Context& context, Scene scene, const RenderOptions& options = {});

    /// `coherent` picks the traversal of camera rays, and otherwise it is that of bounces. An untimed run comes first.
    CastResult cast(std::span<const GivenRay> rays, const Strategy& strategy, bool coherent, int repeats = 0);

    /// Of rays that go one by one, whatever `lanes` says.
    RayWork count_work(std::span<const GivenRay> rays, const Strategy& strategy, bool coherent);

private:
    CastResult run(std::span<const GivenRay> rays, const Strategy& strategy, const Defines& variant, bool coherent,
                   int repeats);

    Context context_;
    DeviceScene scene_;
    Memory sources_;
};

}  // namespace rayscope
