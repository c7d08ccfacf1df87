#pragma once

#include "import/load.hpp"

namespace rayscope {

/// A scene file that need not be on the disk. The paths in it start at the folder of `path`.
struct SceneText {
    std::filesystem::path path;
    std::string bytes;
};

/// What a scene was loaded from.
struct SceneSource {
    std::optional<std::filesystem::path> file;  ///< nothing stands for the default scene
    LoadOptions options;                        ///< these matter only for a model file
    std::optional<SceneText> text;              ///< replaces the file, once objects have been added or removed
};

/// Writes a TOML scene file, `target`, that loads as `edited`.
///
/// `edited` must have been loaded from `source`, and may be in any pose. These edits are saved: materials (except their
/// textures), the transforms of instances, lights, area lights, cameras, the environment, the fog and the settings. If
/// the source is a TOML file, its layout and comments are kept.
///
/// Saving loads both the source and the result, so it takes twice as long as opening. Later edits of the same scene may
/// be saved with either file as the source. If an Error is thrown, `target` is left as it was.
void save_scene(const std::filesystem::path& target, const SceneSource& source, const Scene& edited);

}  // namespace rayscope
