#pragma once

#include "import/translation/parameters.hpp"

namespace rayscope::import::translation {

/// A geometry that is made later, together with all the others.
struct Shape {
    std::string key;  ///< shapes with the same key share their geometry, unless it is empty
    std::function<Geometry()> make;
    uint64_t triangles = 0;  ///< if that is known beforehand

    /// Adds a step to the making. `name` goes into the key.
    Shape then(const std::string& name, std::function<void(Geometry&)> step) &&;
};

/// All three have the radius 1, and Z as their axis. The cylinder is open, and runs from 0 to 1. U goes once around,
/// from +X towards +Y. V runs from +Z to -Z on the sphere and from the disc's centre to its rim.
Shape unit_sphere();
Shape unit_disc();
Shape unit_cylinder();

/// From -1 to 1. The square faces +Z.
Shape unit_square();
Shape unit_cube();

/// An OBJ or PLY file, without its materials and colours. Its V is flipped, as in every model.
Shape mesh_file(const Source& scene_file, const Parameter& file, Scene& scene);

void turn_inside_out(Geometry& geometry);
void flip_vs(Geometry& geometry);

/// Both renderers take the side that the normals point to as a triangle's front.
void wind_by_normals(Geometry& geometry);

/// Weights each triangle by its angle at the vertex.
void add_vertex_normals(Geometry& geometry);

void bake_transform(Geometry& geometry, const mat4& transform);

}  // namespace rayscope::import::translation
