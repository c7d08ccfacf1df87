#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "app/command.hpp"
#include "compute/context.hpp"
#include "core/stopwatch.hpp"
#include "image/image.hpp"
#include "measure/report/report.hpp"
#include "render/strategy.hpp"

namespace rayscope {

/// Collects the files that one command reads and writes. Before any work is done, it refuses an output that cannot be
/// written or that would replace another of the command's files.
class FileClaims {
public:
    /// `role`, such as "--json", names the file in messages. It must outlive this object.
    void read(std::string_view role, std::span<const std::filesystem::path> files);
    void write(std::string_view role, const std::filesystem::path& file);

    /// For a file whose folders may be missing. `create_folders` makes them, once the command is known to go ahead.
    void write_with_folders(std::string_view role, const std::filesystem::path& file);
    void create_folders() const;

private:
    struct Claim {
        std::string_view role;
        bool writes;
    };

    void add(const std::filesystem::path& file, Claim claim);

    std::map<std::filesystem::path, Claim> claims_;
    std::set<std::filesystem::path> folders_;  ///< that write_with_folders has checked
};

using Json = nlohmann::ordered_json;

/// Keys may be added without changing the version. It rises only if a key is removed or changes its meaning.
inline constexpr int schema_version = 1;

/// A command's result: as text on standard output, and as JSON where `--json` asks for it.
class Output {
public:
    void declare(Arguments& arguments);

    /// Also declares `--csv` and `--html`.
    void declare_for_report(Arguments& arguments);

    /// Throws the errors that `write` would, before the work is done. The command adds its other files to the result.
    FileClaims check() const;

    bool creates_folders = false;  ///< if so, its files are claimed as by FileClaims::write_with_folders

    const std::optional<std::filesystem::path>& json_file() const { return json_file_; }

    bool shows_pictures() const { return html_file_.has_value(); }

    /// Adds the key `schema` to the JSON. A file called - goes to standard output instead of the text. Files are
    /// written first, because the reader of standard output may have gone.
    void write(const std::string& text, const Json& json) const;

    /// Prints a part of the text ahead of the result, unless a file goes to standard output.
    void print_text(const std::string& text) const;

    void write(const Report& report, const Json& json) const;

private:
    std::optional<std::filesystem::path> json_file_, csv_file_, html_file_;
};

/// Bytes that are not valid UTF-8, which a file's name may contain, are replaced.
std::string text_of(const Json& json, int indent = 2);

template <class Value>
Json json_or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

Picture picture_of(std::string title, const ByteImage& image);

/// The device's name and driver, as a report gives them.
std::string describe(const Device& device);

Json json_of(const Device& device);
Json json_of(const Strategy& strategy);

/// The keys `device` and `strategy`.
Json json_of_run(const Device& device, const Strategy& strategy);

/// Such as "64 samples per pixel".
std::string samples_per_pixel(uint32_t count);

/// Lists every axis, as "axis=value ...".
std::string describe(const Strategy& strategy);

/// A progress bar on standard error, if that is a terminal. It is erased when this object is destroyed.
class ProgressBar {
public:
    /// With `prints_lines`, it prints a line such as "Rendering: 42%" for each step instead, on any stream.
    explicit ProgressBar(std::string label, bool prints_lines = false);
    ~ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    void show(double fraction);

private:
    std::string label_;
    bool prints_lines_, is_terminal_;
    int printed_percent_ = -1;
    Stopwatch clock_;
};

/// Runs `build`. On a terminal, a line says meanwhile that the scene is being built, and how far the compiler has got.
void with_build_progress(const Context& context, const std::function<void()>& build);

}  // namespace rayscope
