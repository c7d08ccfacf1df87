#include "app/output.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/files.hpp"

namespace rayscope {
namespace {

/// Keys may be added under one version. It rises only if one goes or changes its meaning.
constexpr int schema_version = 1;

void print(const std::string& text) {
    fmt::print("{}", text);
    if (std::fflush(stdout) != 0) throw Error("cannot write to standard output");
}

}  // namespace

void Output::declare(Arguments& arguments) {
    arguments.option("--json", "FILE", "The result as JSON; - is standard output",
                     [this](auto& text) { json_file_ = text; });
}

void Output::check() const {
    if (json_file_ && json_file_ != "-") check_writable(*json_file_);
}

void Output::write(const std::string& text, const Json& json) const {
    if (json_file_ != "-") print(text);
    if (!json_file_) return;
    Json all{{"schema", schema_version}};
    all.update(json);
    const std::string bytes = all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
    json_file_ == "-" ? print(bytes) : write_file(*json_file_, bytes);
}

Json json_of(const Device& device) {
    return {{"index", device.index},
            {"name", device.name},
            {"type", device.is_gpu   ? "gpu"
                     : device.is_cpu ? "cpu"
                                     : "other"},
            {"platform", device.platform},
            {"version", device.version},
            {"driver", device.driver},
            {"compute_units", device.compute_units},
            {"memory_bytes", device.global_memory}};
}

Json json_of_run(const Device& device, const Strategy& strategy) {
    Json axes = Json::object();
    for (const Axis& axis : strategy_axes()) {
        if (!axis.needs_window) axes[std::string(axis.name)] = axis.value_in(strategy);
    }
    return {{"device", json_of(device)}, {"strategy", axes}};
}

std::string describe_run(const Device& device, const Strategy& strategy) {
    std::string text = device.name + ",";
    for (const Axis& axis : strategy_axes()) {
        if (!axis.needs_window) text += fmt::format(" {}={}", axis.name, axis.value_in(strategy));
    }
    return text;
}

}  // namespace rayscope
