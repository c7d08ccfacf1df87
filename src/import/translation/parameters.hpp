#pragma once

#include <map>
#include <set>

#include "import/reader.hpp"

/// What the readers of Mitsuba's and pbrt's scene files share.
namespace rayscope::import::translation {

/// A line of the scene's own file, or of one that it includes.
struct FileLocation {
    std::shared_ptr<const std::string> included_file;
    size_t line = 0;

    template <class... Args>
    [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
        fail_with(fmt::format(format, std::forward<Args>(args)...));
    }

    [[noreturn]] void fail_with(const std::string& cause) const;

    /// Calls `action`, and gives this place to any Error that it throws.
    void in_errors(const std::function<void()>& action) const;
};

struct Parameter {
    std::string name;
    std::string type;
    std::vector<double> numbers;
    std::vector<std::string> texts;
    FileLocation place;
    mutable bool is_used = false;

    /// Each fails unless the value has that form.
    std::span<const double> exactly(size_t count) const;
    const std::string& text() const;
};

/// The parameters of a shape, a material or the like. They remember which of them were asked for.
class Parameters {
public:
    /// It replaces any that has the same name.
    void add(Parameter parameter);

    const Parameter* find(const std::string& name) const;

    float number(const std::string& name, float absent) const;
    int integer(const std::string& name, int absent, int min, int max) const;
    bool flag(const std::string& name, bool absent) const;
    std::string text(const std::string& name, const std::string& absent = "") const;
    vec3 vector(const std::string& name, vec3 absent) const;

    /// Marks those that do not change the picture, or whose effect is covered by another warning.
    void ignore(std::initializer_list<const char*> names) const;
    void ignore_all() const;

    /// Warns of each that nobody has asked for. `owner` is such as `the material "hair"`.
    void warn_of_unused(Scene& scene, std::string_view owner) const;

private:
    std::map<std::string, Parameter> parameters_;
};

/// Follows the files that include each other, and refuses cycles and too many of them.
class Includes {
public:
    explicit Includes(const Source& source);

    /// Calls `read` with the text of the file, and a place in it.
    void read(const std::string& reference, const FileLocation& place, Scene& scene,
              const std::function<void(std::string_view, const FileLocation&)>& read);

private:
    const Source& source_;
    std::vector<std::filesystem::path> open_;
    uint64_t count_ = 0, repeated_bytes_ = 0;
    std::set<std::filesystem::path> seen_;
};

/// Reads a file, and unpacks it if its name ends in .gz.
std::string read_unpacked(const std::filesystem::path& path);

/// Unpacks one stream of zlib or gzip, which may be followed by other bytes.
std::string inflated(std::string_view bytes);

}  // namespace rayscope::import::translation
