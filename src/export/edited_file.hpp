#pragma once

#include "export/save.hpp"
#include "export/toml_document.hpp"
#include "import/toml/scene_file.hpp"

namespace rayscope::exporting {

/// The tables of a scene's file, with the scene's edits written into them. save.cpp explains how.
struct EditedFile {
    EditedFile(const SceneSource& source, const Scene& edited, std::filesystem::path new_path);

    /// Finds or creates the table that sets the values of one of the edited scene's materials.
    TomlValue& material_table(const Scene& edited, uint32_t material);

    SceneText text() const;

    std::filesystem::path path;
    import::SceneFile opened;
    TomlValue root;
};

}  // namespace rayscope::exporting
