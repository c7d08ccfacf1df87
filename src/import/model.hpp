#pragma once

#include "import/load.hpp"
#include "import/source.hpp"

namespace rayscope::import {

/// Throws a UsageError if the options choose what this kind of file does not have.
void check_options_apply(const std::filesystem::path& path, const LoadOptions& options);

/// A finished scene of just what the model file holds. The extension picks the reader.
Scene load_model(const std::filesystem::path& path, const LoadOptions& options);

Scene read_gltf(const Source& source, const LoadOptions& options);
Scene read_obj(const Source& source, const LoadOptions& options);
Scene read_ply(const Source& source, const LoadOptions& options);
Scene read_stl(const Source& source, const LoadOptions& options);

/// FBX, COLLADA or 3MF.
Scene read_with_assimp(const Source& source, const LoadOptions& options);

}  // namespace rayscope::import
