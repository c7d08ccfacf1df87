#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "scene/scene.hpp"

/// Loading scenes. Every scene that loads is valid, as `validate` defines that. A file that cannot be loaded gives an
/// Error that names the file and the cause.
namespace rayscope {

/// As LoadOptions::animation, this keeps a model in its default pose, unless one of its animations has this name.
inline constexpr std::string_view no_animation = "none";

struct LoadOptions {
    std::optional<std::string> gltf_scene;  ///< an index or a name; by default, the scene that the file names
    /// An index or a name. By default all animations play, or only the first if two of them conflict.
    std::optional<std::string> animation;
    /// The name or the index of one of a glTF file's material variants. By default, none is applied.
    std::optional<std::string> variant;
    /// Refuses any reference to a file outside the folder of the file that is opened, also through symbolic links.
    bool confine = false;

    auto operator<=>(const LoadOptions&) const = default;
};

/// Loads a TOML scene or a model file. A model gets automatic exposure. It also gets the sky, unless it has both a
/// camera and lights of its own; a material that emits more than 1 counts as a light. A Mitsuba or pbrt file gets
/// neither.
Scene load_scene(const std::filesystem::path& path, const LoadOptions& options = {});

/// The extensions of the files that load_scene reads, with their dots.
std::vector<std::string> scene_extensions();

/// Loads scenes/default.toml, which is embedded in the program.
Scene load_default_scene();

/// `text` is "environment", "blur" or "R,G,B".
Backdrop parse_backdrop(std::string_view text);

/// `description` is "sky", a studio's name, "R,G,B" or the path of an image. If pixels of the image had to be repaired,
/// that is added to `warnings`.
Environment load_environment(std::string_view description, std::vector<std::string>& warnings);

/// The path of one of rayscope's own programs, from within the library or any of them.
std::filesystem::path installed_program(std::string_view name);

// FBX and COLLADA files are read by the assimp library, which can crash or hang on a damaged file. It therefore
// runs in a child process. A program must make one of the two calls below before it can load these formats.

/// Lets this program be its own child process. Call it first in `main`, with the arguments of `main`. In a process that
/// was started to read a file, it does that and never returns.
void enable_assimp_reader(int argc, char** argv);

/// For a host whose `main` is not ours, such as a Python interpreter: names the program to start. That must be a
/// program of this version that calls enable_assimp_reader, as `rayscope` does.
void set_assimp_reader(const std::filesystem::path& program);

}  // namespace rayscope
