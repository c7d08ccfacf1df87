#pragma once

#include "scene/scene.hpp"

/// Adds instances to a scene that is already post-processed. They come last, and belong to `no_object`.
namespace rayscope {

/// Puts a shadow catcher under the scene, unless it has one.
void add_ground(Scene& scene);

/// Makes the instance of each area light.
void add_area_light_surfaces(Scene& scene);

}  // namespace rayscope
