#pragma once

#include "import/source.hpp"

namespace rayscope::import {

/// The newest version of docs/scene-format.md. What an older version means never changes.
inline constexpr int scene_file_version = 1;

Scene read_scene_file(const Source& source);

}  // namespace rayscope::import
