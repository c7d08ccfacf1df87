#pragma once

#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "image/image.hpp"
#include "import/file_finder.hpp"
#include "import/load.hpp"
#include "scene/scene.hpp"

/// What the readers of all formats share: errors and warnings, references to other files, and their entry points.
namespace rayscope::import {

/// A file to be read. A reader's errors and warnings give only the cause, and read_and_postprocess adds the file's
/// name.
struct Source {
    std::filesystem::path path;
    std::string bytes;
    /// Shared by all files of one scene. A Source for a file that another refers to must get that one's finder.
    std::shared_ptr<FileFinder> finder = std::make_shared<FileFinder>();
};

/// An error in one line of the file that is being read.
class LineError : public Error {
public:
    template <class... Args>
    LineError(size_t line, fmt::format_string<Args...> format, Args&&... args)
        : Error(format, std::forward<Args>(args)...), line_(line) {}

    size_t line() const { return line_; }

private:
    size_t line_;
};

/// Calls `read`. If that throws, puts "FILE: " or "FILE:LINE: " before the message.
void with_file_in_errors(const std::filesystem::path& path, const std::function<void()>& read);

/// Calls `read` and post-processes its scene. Puts `path` before the error, or before each warning.
Scene read_and_postprocess(const std::filesystem::path& path, const std::function<Scene()>& read);

/// Puts `path` first in Scene::files, and removes duplicates from that list.
void list_own_file(const std::filesystem::path& path, Scene& scene);

/// Stores the name in the scene, and returns the value for InstanceLabel::node_name.
uint32_t add_node_name(Scene& scene, std::string name);

void add_warning(Scene& scene, std::string message);

/// Adds a warning, unless the scene already has the same one.
template <class... Args>
void warn(Scene& scene, fmt::format_string<Args...> format, Args&&... args) {
    add_warning(scene, fmt::format(format, std::forward<Args>(args)...));
}

/// The path of a file that a scene file refers to. See FileFinder::follow.
inline std::filesystem::path follow_reference(const Source& file, const std::string& reference) {
    return file.finder->follow(file.path, reference);
}

/// The path of a file that a model or its material library refers to. See FileFinder::search.
inline std::filesystem::path find_referenced(const Source& model, const std::string& reference) {
    return model.finder->search(model.path, reference);
}

static_assert(std::endian::native == std::endian::little);

/// Reads a little-endian value from bytes at any alignment.
template <class Value>
Value read_as(const char* bytes) {
    Value value;
    std::memcpy(&value, bytes, sizeof(Value));
    return value;
}

/// Throws a UsageError if the options choose a scene, an animation or a variant, and this kind of file has none.
void check_options_apply(const std::filesystem::path& path, const LoadOptions& options);

/// Whether this kind of file has its own light and settings, as Mitsuba's and pbrt's do.
bool is_whole_scene(const std::filesystem::path& path);

/// Loads a valid scene that holds only what is in the model file. The extension chooses the reader.
Scene load_model(const std::filesystem::path& path, const LoadOptions& options,
                 const std::shared_ptr<FileFinder>& finder);

// The reader of each format. To add a format, declare its reader here and add it to `readers` in reader.cpp.

Scene read_gltf(const Source& source, const LoadOptions& options);
Scene read_obj(const Source& source, const LoadOptions& options);
Scene read_ply(const Source& source, const LoadOptions& options);
Scene read_stl(const Source& source, const LoadOptions& options);
Scene read_3mf(const Source& source, const LoadOptions& options);

Scene read_vdb(const Source& source, const LoadOptions& options);
Scene read_mitsuba(const Source& source, const LoadOptions& options);
Scene read_pbrt(const Source& source, const LoadOptions& options);

/// Reads FBX or COLLADA.
Scene read_with_assimp(const Source& source, const LoadOptions& options);

/// Reads an equirectangular map, and repairs pixels that are negative or not finite. Any repair is added to `warnings`.
FloatImage read_environment_map(const std::filesystem::path& path, std::vector<std::string>& warnings);

}  // namespace rayscope::import
