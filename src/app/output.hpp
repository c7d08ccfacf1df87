#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <optional>

#include "app/arguments.hpp"
#include "render/strategy.hpp"

namespace rayscope {

using Json = nlohmann::ordered_json;

/// A command's result: as text on standard output, and as JSON where `--json` asks for it.
class Output {
public:
    void declare(Arguments& arguments);

    /// Throws what `write` would, before the work is done.
    void check() const;

    /// Adds `schema`. JSON on standard output takes the text's place.
    void write(const std::string& text, const Json& json) const;

private:
    std::optional<std::filesystem::path> json_file_;
};

Json json_of(const Device& device);

/// `device` and `strategy`.
Json json_of_run(const Device& device, const Strategy& strategy);

/// The device, and "axis=value ...".
std::string describe_run(const Device& device, const Strategy& strategy);

}  // namespace rayscope
