#pragma once

#include <span>

#include "scene/scene.hpp"

/// The built-in shapes, centred on the origin, with normals and UVs. Flat ones face +Y. Round ones turn about Y in
/// `detail` segments, with U = 0.5 facing +Z.
namespace rayscope::import {

Geometry make_quad(vec2 size);

/// `bevel` is the radius of the edges, at most half the smallest side.
Geometry make_box(vec3 size, float bevel, int detail);

Geometry make_sphere(float radius, int detail);
Geometry make_disc(float radius, int detail);

/// With both ends closed. A `top_radius` of 0 makes a cone.
Geometry make_cylinder(float radius, float top_radius, float height, int detail);

Geometry make_torus(float radius, float tube_radius, int detail);

struct ProfilePoint {
    vec2 place;          ///< radius and height
    float rounding = 0;  ///< how far along each side the corner is rounded off; at most to the side's middle
};

/// A turned outline, whose successive points differ. It faces away from the axis where the outline rises.
Geometry make_lathe(std::span<const ProfilePoint> profile, int detail);

}  // namespace rayscope::import
