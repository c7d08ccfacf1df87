#pragma once

#include "import/save/draft.hpp"
#include "import/toml/scene_file.hpp"

/// Each writes into `root`, the draft of the scene file `opened`, one kind of the changes that made `edited` of it. The
/// two scenes have the same instances.
namespace rayscope::import {

void write_materials(const SceneFile& opened, const Scene& edited, const std::filesystem::path& target, Draft& root);
void write_instances(const SceneFile& opened, const Scene& edited, Draft& root);
void write_lights_and_cameras(const SceneFile& opened, const Scene& edited, Draft& root);

/// The keys `model`, `scene` and `animation`.
void write_model_choice(const LoadedModel& model, const std::filesystem::path& target, Draft& table);

}  // namespace rayscope::import
