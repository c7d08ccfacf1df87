#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "core/error.hpp"
#include "scene/scene.hpp"

namespace rayscope::import {

/// A file to be read. Its reader gives causes alone, in errors and warnings, and read_named adds the file.
struct Source {
    std::filesystem::path path;
    std::string bytes;
};

/// A fault at one line of the file being read.
class LineError : public Error {
public:
    template <class... Args>
    LineError(size_t line, fmt::format_string<Args...> format, Args&&... args)
        : Error(format, std::forward<Args>(args)...), line_(line) {}

    size_t line() const { return line_; }

private:
    size_t line_;
};

/// Calls `read`, and puts "FILE: " or "FILE:LINE: " before its error.
void naming_errors(const std::filesystem::path& path, const std::function<void()>& read);

/// Calls `read` and finishes its scene, naming `path` in the error or in each warning.
Scene read_named(const std::filesystem::path& path, const std::function<Scene()>& read);

/// Puts `path` first in Scene::files, and leaves each file there once.
void list_own_file(const std::filesystem::path& path, Scene& scene);

/// For InstanceLabel::node_name.
uint32_t add_node_name(Scene& scene, std::string name);

}  // namespace rayscope::import
