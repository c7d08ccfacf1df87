#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace rayscope::import {

/// Turns the references in a scene's files into paths. Every file that a scene refers to must be found through this
/// class, because it enforces `--confine`. One object serves all files of one scene, on one thread.
class FileFinder {
public:
    /// Allows references to any file.
    FileFinder() = default;

    /// Allows only references to files in or below the folder of `scene_file`. Throws an Error if that file is itself a
    /// symbolic link that leaves the folder.
    static FileFinder confined_to_folder_of(const std::filesystem::path& scene_file);

    /// A finder for another thread.
    FileFinder with_same_confinement() const {
        FileFinder other;
        other.given_folder_ = given_folder_;
        other.real_folder_ = real_folder_;
        return other;
    }

    /// Resolves a path that is relative to the folder of `file`. The file may come from another system, so the
    /// reference may have backslashes or the wrong case. Throws an Error if the reference is not allowed.
    std::filesystem::path follow(const std::filesystem::path& file, const std::string& reference);

    /// Like `follow`, but for a model file, which may refer to a folder that existed only on its author's machine. So
    /// this also tries the end of the path, and a "textures" folder. If no file is found, returns the path as it was
    /// written, or throws an Error if one of the places to try was not allowed.
    std::filesystem::path search(const std::filesystem::path& model, const std::string& reference);

private:
    bool allows(const std::filesystem::path& path) const;

    /// Returns the path with its case corrected, or nothing if it is not allowed.
    std::optional<std::filesystem::path> locate(const std::filesystem::path& folder,
                                                const std::filesystem::path& reference);

    /// Returns the name of the entry of `folder` that is called `name`, ignoring case if there is no exact match.
    std::optional<std::filesystem::path> entry_named(const std::filesystem::path& folder,
                                                     const std::filesystem::path& name);

    std::filesystem::path given_folder_;                ///< the confining folder, as the user spelt it
    std::optional<std::filesystem::path> real_folder_;  ///< the same, absolute and without symbolic links

    /// For each folder that has been listed, the names of its entries by their lower-case forms. Listing a folder again
    /// for each reference would take quadratic time.
    std::map<std::string, std::map<std::string, std::string>> listings_;
};

}  // namespace rayscope::import
