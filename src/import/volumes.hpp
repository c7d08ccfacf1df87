#pragma once

#include "import/reader.hpp"

/// Grids of density and emission, and their files.
namespace rayscope::import {

struct VdbGrids {
    std::shared_ptr<const Grid> density, emission;
    bool emission_is_temperature = false;
};

/// Reads an OpenVDB or a NanoVDB file.
VdbGrids read_vdb_grids(const Source& source);

/// Adds the material, which must have grids, and a box around them that has it. Returns the index of that mesh.
uint32_t add_volume_mesh(Scene& scene, Material material);

}  // namespace rayscope::import
