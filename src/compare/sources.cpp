// Makes one text of a kernel's source and the files that it includes. A driver would look for them in the current
// folder, and its cache might not notice that one has changed.

#include <fmt/format.h>

#include <iomanip>
#include <sstream>

#include "compare/sections.hpp"
#include "core/files.hpp"
#include "import/text.hpp"

namespace rayscope::compare {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_source_bytes = 16 << 20;

/// What follows `#` and the word, or nothing if the line is not that directive.
std::optional<std::string_view> directive(std::string_view line, std::string_view word) {
    line = import::trimmed(line);
    if (!line.starts_with('#')) return std::nullopt;
    line = import::trimmed(line.substr(1));
    return line.starts_with(word) ? std::optional(import::trimmed(line.substr(word.size()))) : std::nullopt;
}

class Includer {
public:
    Includer(Reading& reading, const std::string& options) : reading_(reading) {
        std::istringstream words(options);
        for (std::string word; words >> std::quoted(word);) {
            if (!word.starts_with("-I")) continue;
            if (word.erase(0, 2).empty()) words >> std::quoted(word);
            folders_.emplace_back(word);
        }
    }

    void append(const fs::path& file, const std::string& contents, size_t first_line) {
        const auto number_next_line = [&](size_t number) {
            text += fmt::format("#line {} {:?}\n", number, file.string());
        };
        const bool is_once = contents.find("#pragma once") != contents.npos;
        if (is_once) text += fmt::format("#ifndef RAYSCOPE_{0}\n#define RAYSCOPE_{0}\n", digest(contents));
        open_.push_back(file);
        number_next_line(first_line);
        std::istringstream lines(contents);
        size_t number = first_line;
        for (std::string line; std::getline(lines, line); ++number) {
            if (text.size() > max_source_bytes)
                throw Error("the source is longer than the limit of {} MiB", max_source_bytes >> 20);
            const auto rest = directive(line, "include");
            if (rest && rest->find_first_of("\"<") == 0) {
                include(std::string(rest->substr(1, rest->find_first_of("\">", 1) - 1)), file.parent_path());
                number_next_line(number + 1);
            } else {
                text += directive(line, "pragma once") ? "\n" : line + "\n";
            }
        }
        open_.pop_back();
        if (is_once) text += "#endif\n";
    }

    std::string text;

private:
    /// The line may be in a branch that is not compiled, so a missing file is left to the compiler to report.
    void include(const std::string& name, const fs::path& own_folder) {
        std::vector folders = folders_;
        folders.insert(folders.begin(), own_folder);
        for (const fs::path& folder : folders) {
            const fs::path file = (folder / name).lexically_normal();
            if (std::error_code ignored; !is_regular_file(reading_.path.parent_path() / file, ignored)) continue;
            if (std::ranges::count(open_, file) == 0) append(file, read_source_file(file, reading_), 1);
            return;
        }
        text += fmt::format("#error cannot find the file {:?}\n", name);
    }

    Reading& reading_;
    std::vector<fs::path> folders_, open_;
};

}  // namespace

std::string read_source_file(const fs::path& name, Reading& reading) {
    const fs::path path = reading.use_file(name);
    const std::string bytes = read_file(path);
    std::string text;
    import::with_file_in_errors(path, [&] { text = import::utf8_text(bytes); });
    return text;
}

std::string with_includes(const ProgramSource& source, size_t first_line, Reading& reading) {
    Includer includer(reading, source.options);
    includer.append(source.name, source.text, first_line);
    return std::move(includer.text);
}

}  // namespace rayscope::compare
