#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>

#include "render/interface.hpp"
#include "scene/scene.hpp"

/// Which revision of the renderer made a picture's samples, and whether that matters for its scene.
namespace rayscope {

/// Release 0.1.0, whose files name no revision.
inline constexpr int released_revision = 1;

/// The revision rises when a correction changes the picture that some scene converges to. A change that affects only
/// the noise leaves it as it is.
inline constexpr int current_revision = 2;

/// The names of features, such as "thin glass", that release 0.1.0 rendered differently.
using Corrections = std::set<std::string>;

struct Provenance {
    std::set<int> revisions{current_revision};  ///< those that made the samples

    /// The revision that began the picture, or the sequence of which it is a frame.
    int first_revision = current_revision;

    /// Those that affect the scene. Release 0.1.0 recorded none, because it could not know.
    Corrections corrections;

    static Provenance of_release() { return {{released_revision}, released_revision, {}}; }

    /// Such a picture keeps release 0.1.0's camera and its method of automatic exposure.
    bool began_in_release() const { return first_revision == released_revision; }

    /// Takes in the provenance of further samples of the same picture.
    void add(const Provenance& more);

    /// Whether the samples come from revisions that disagree about the scene.
    bool is_inconsistent() const { return revisions.size() > 1 && !corrections.empty(); }
};

/// The corrections that affect a loaded scene. If in doubt, it names a correction.
Corrections corrections_in_scene(const Scene& scene, const View& view);

/// The corrections to the reading of one of a scene's files, which the loaded scene does not show.
Corrections corrections_in_file(const std::filesystem::path& file, std::string_view bytes);

}  // namespace rayscope
