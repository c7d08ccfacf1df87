#pragma once

#include "scene/scene.hpp"

/// The step that every format shares, after which a scene is valid as load.hpp promises.
namespace rayscope::import {

/// Runs the steps below. Finishing a finished scene changes nothing.
void finish(Scene& scene);

/// The steps before drop_unused, which leave the materials their indices. It also finishes lights and cameras.
void mend(Scene& scene);

/// Refuses indices out of range, drops triangles with unusable corners, and mends the other attributes.
void finish_geometries(Scene& scene);

/// Clamps each number to its range.
void finish_materials(Scene& scene);

/// Leaves only instances that have triangles, and transforms that are affine, invertible and within max_coordinate.
void finish_instances(Scene& scene);

/// Leaves only the meshes, geometries, materials and images that some triangle of some instance uses.
void drop_unused(Scene& scene);

/// Tangents along U of `uv_set`, by the conventions of MikkTSpace (Mikkelsen 2008, "Simulation of Wrinkled Surfaces
/// Revisited"). A vertex whose triangles need different tangents is split.
void generate_tangents(Geometry& geometry, int uv_set);

/// The same for a geometry that moves, whose rig gets them too.
void generate_tangents(Geometry& geometry, int uv_set, Deformation& deformation, const RigPose& pose);

}  // namespace rayscope::import
