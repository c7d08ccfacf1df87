#pragma once

#include "scene/camera.hpp"

/// Ways to move a camera. Screen directions have +X to the right and +Y down.
namespace rayscope::viewer {

/// The same view, with +Y as `up` if the horizon is level, so that turning keeps it level.
Camera levelled(Camera camera);

/// Turns the gaze by `radians` and carries the camera around its target. Both turns stop short of the poles.
void orbit(Camera& camera, vec2 radians);

/// Turns the gaze by `radians` and leaves the camera in its place.
void look(Camera& camera, vec2 radians);

/// What is at the target's distance moves across the screen by `heights` of the view.
void pan(Camera& camera, vec2 heights);

/// Each step closes a fixed share of the way to the target. An orthographic view narrows instead.
void dolly(Camera& camera, float steps);

/// `offset` is along the camera's right, its `up` and its gaze, in world units.
void fly(Camera& camera, vec3 offset);

/// World units a second that suit both the scene and this view of it.
float flying_speed(const Box& bounds, const Camera& camera);

}  // namespace rayscope::viewer
