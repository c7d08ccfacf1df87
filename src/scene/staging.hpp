#pragma once

#include "scene/scene.hpp"

/// What a studio puts around a model: its light, a floor and a turntable.
namespace rayscope {

/// The radiance that comes from a direction. The camera is expected to look from about +Z.
float studio_radiance(Studio studio, vec3 direction);

/// The radiance of the environment's backdrop, if that is plain.
std::optional<vec3> plain_backdrop(const Backdrop& backdrop, const std::optional<Studio>& studio, float intensity);

/// Gives the area light's instance its transform and its material.
void place_area_light(const AreaLight& light, Scene& scene);

/// A square that catches the shadows of a scene.
struct Ground {
    vec3 center{0};
    float size = 1;
    Material material;
};

Ground ground_for(const Scene& scene);

/// The height of the scene's first shadow catcher, if it has one.
std::optional<float> ground_height(const Scene& scene);

/// Turns everything but the staging about the vertical through its centre.
class Turntable {
public:
    explicit Turntable(const Scene& scene);

    /// In ascending order.
    const std::vector<uint32_t>& instances() const { return instances_; }

    /// One whole turn goes anticlockwise, as seen from above.
    void turn(double turns, Scene& scene) const;

private:
    glm::dvec3 center_;
    std::vector<uint32_t> instances_;
    std::vector<mat4> at_rest_;
};

}  // namespace rayscope
