#include "app/baseline.hpp"

#include "app/reports/reports.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "core/parse.hpp"

namespace rayscope {
namespace {

Comparison compare_medians(const Json& then, const Json& now, const Criteria& criteria) {
    const Json &a = then.at("frame_ms"), &b = now.at("frame_ms");
    const double error = std::hypot(a.value("relative_error", 0.0), b.value("relative_error", 0.0));
    const auto batches = [](const Json& run) {
        return std::clamp<size_t>(run.value("frames", median_batches), 2, median_batches);
    };
    return compare_log_ratio(std::log(b.at("median").get<double>() / a.at("median").get<double>()), error,
                             std::min(batches(then), batches(now)) - 1, criteria);
}

/// As it would be read back from a file, so that a name which is not valid UTF-8 equals itself.
Json as_written(const Json& json) {
    return Json::parse(text_of(json));
}

}  // namespace

void Baseline::declare(Arguments& arguments) {
    arguments.option("--baseline", "FILE",
                     "The JSON of an earlier run; if this run is slower by more than --margin, exit with status 3",
                     [this](auto& text) { file_ = text; });
    arguments.option("--margin", "PERCENT", "A slowdown smaller than this is not a regression. Default: 5",
                     [this](auto& text) { margin_ = parse_number(text, 0, 99) / 100; });
}

void Baseline::read(std::string_view command, const std::string& list) try {
    if (!file_) return;
    list_ = list;
    then_ = Json::parse(read_file(*file_));
    if (then_.at("schema").get<int>() > schema_version) throw Error("{}: it needs a newer rayscope", file_->string());
    for (const Json& entry : list.empty() ? Json::array({then_}) : then_.at(list)) {
        if (!(entry.at("frame_ms").at("median").get<double>() > 0))
            throw Error("{}: its median frame takes no time", file_->string());
        compare_medians(entry, entry, {});
    }
    // The first release had only the filter, and did not name it.
    if (then_.value("denoise", false)) then_.emplace("denoiser", name_of(Denoiser::filter));
} catch (const Json::exception& error) {
    throw Error("{}: not a baseline, as `rayscope {} --json` writes one: {}", file_->string(), command, error.what());
}

std::vector<std::string> Baseline::differences(const Json& now) const {
    std::vector<std::string> keys{"device/name", "device/driver", "scene",   "triangles", "camera",     "moves",
                                  "size",        "region",        "spp",     "bounces",   "integrator", "denoise",
                                  "denoiser",    "upscale",       "guiding", "experiment"};
    for (const Axis& axis : strategy_axes()) keys.push_back(fmt::format("strategy/{}", axis.name));
    const Json written = as_written(now);
    std::vector<std::string> lines;
    for (const std::string& key : keys) {
        const Json::json_pointer pointer("/" + key);
        if (!then_.contains(pointer) || !written.contains(pointer) || then_[pointer] == written[pointer]) continue;
        lines.push_back(fmt::format("{} was {} and is {}", key, then_[pointer].dump(), written[pointer].dump()));
    }
    return lines;
}

bool Baseline::compare(const Json& then, Json& now, const std::string& subject, const Criteria& criteria,
                       Report& report) const {
    const Comparison comparison = compare_medians(then, now, criteria);
    const bool has_regressed = comparison.verdict == Verdict::slower;
    report.findings.push_back(fmt::format("{} takes {} times as long as the baseline's: {}, by a margin of {:g}%.",
                                          subject, describe(comparison),
                                          has_regressed ? "a regression" : name_of(comparison.verdict), 100 * margin_));
    now["baseline"] = json_of(comparison);
    return has_regressed;
}

ExitStatus Baseline::judge(Report& report, Json& now) const {
    if (!file_) return ExitStatus::success;
    std::vector<std::string> lines = differences(now);
    const Criteria criteria{.margin = margin_};
    bool has_regressed = false;
    if (list_.empty()) {
        has_regressed = compare(then_, now, "A frame", criteria, report);
    } else {
        const Json& earlier = then_[list_];
        for (Json& entry : now[list_]) {
            const Json name = as_written(entry["name"]);
            const auto same =
                std::ranges::find_if(earlier, [&](const Json& old) { return old.value("name", Json()) == name; });
            if (same == earlier.end()) {
                lines.push_back(fmt::format("it lacks {}", name.dump()));
            } else {
                has_regressed |= compare(*same, entry, "A frame of " + name.dump(),
                                         criteria.shared_among(now[list_].size()), report);
            }
        }
    }
    for (const std::string& line : lines)
        log::warning(fmt::format("{} differs from this run: {}", file_->string(), line));
    now["baseline"]["differences"] = lines;
    return has_regressed ? ExitStatus::regression : ExitStatus::success;
}

}  // namespace rayscope
