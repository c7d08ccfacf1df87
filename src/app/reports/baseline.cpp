#include "app/reports/baseline.hpp"

#include "core/error.hpp"
#include "core/files.hpp"

namespace rayscope {

Baseline::Baseline(const std::filesystem::path& file) {
    try {
        then_ = Json::parse(read_file(file));
        if (then_.at("schema").get<int>() > schema_version) throw Error("{}: it needs a newer rayscope", file.string());
        if (!(then_.at("frame_ms").at("median").get<double>() > 0))
            throw Error("{}: its median frame takes no time", file.string());
        compare(then_, 0);
    } catch (const Json::exception& error) {
        throw Error("{}: not a baseline, as `rayscope bench --json` writes one: {}", file.string(), error.what());
    }
}

std::vector<std::string> Baseline::differences(const Json& now) const {
    std::vector<std::string> keys{"device/name", "device/driver", "scene", "triangles", "camera",     "moves",
                                  "size",        "region",        "spp",   "bounces",   "integrator", "denoise"};
    for (const Axis& axis : strategy_axes()) keys.push_back(fmt::format("strategy/{}", axis.name));
    // As it would be read back, so that a name which is no UTF-8 equals itself.
    const Json written = Json::parse(text_of(now));
    std::vector<std::string> lines;
    for (const std::string& key : keys) {
        const Json::json_pointer place("/" + key);
        if (!then_.contains(place) || !written.contains(place) || then_[place] == written[place]) continue;
        lines.push_back(fmt::format("{} was {} and is {}", key, then_[place].dump(), written[place].dump()));
    }
    return lines;
}

Comparison Baseline::compare(const Json& now, double margin) const {
    const Json &a = then_.at("frame_ms"), &b = now.at("frame_ms");
    const double error = std::hypot(a.value("relative_error", 0.0), b.value("relative_error", 0.0));
    const auto stretches = [](const Json& run) {
        return std::clamp<size_t>(run.value("frames", median_stretches), 2, median_stretches);
    };
    return judge(std::log(b.at("median").get<double>() / a.at("median").get<double>()), error,
                 std::min(stretches(then_), stretches(now)) - 1, {.margin = margin});
}

}  // namespace rayscope
