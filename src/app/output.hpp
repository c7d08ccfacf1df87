#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <optional>

#include "app/arguments.hpp"
#include "app/file_claims.hpp"
#include "measure/report/report.hpp"
#include "render/strategy.hpp"

namespace rayscope {

using Json = nlohmann::ordered_json;

/// Keys may be added under one version. It rises only if one goes or changes its meaning.
inline constexpr int schema_version = 1;

/// A command's result: as text on standard output, and as JSON where `--json` asks for it.
class Output {
public:
    void declare(Arguments& arguments);

    /// With `--csv` and `--html` too.
    void declare_for_report(Arguments& arguments);

    /// Throws what `write` would, before the work is done. The command adds its other files to the result.
    FileClaims check() const;

    const std::optional<std::filesystem::path>& json_file() const { return json_file_; }

    /// Adds `schema`. A file called - goes to standard output, and takes the text's place. Files come first, as the
    /// reader of standard output may be gone.
    void write(const std::string& text, const Json& json) const;
    void write(const Report& report, const Json& json) const;

private:
    std::optional<std::filesystem::path> json_file_, csv_file_, html_file_;
};

/// Bytes that are no UTF-8, as a file's name may hold, are replaced.
std::string text_of(const Json& json, int indent = 2);

template <class Value>
Json json_or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

Json json_of(const Device& device);
Json json_of(const Strategy& strategy);

/// `device` and `strategy`.
Json json_of_run(const Device& device, const Strategy& strategy);

/// "axis=value ...", of the axes that need no window.
std::string describe(const Strategy& strategy);

}  // namespace rayscope
