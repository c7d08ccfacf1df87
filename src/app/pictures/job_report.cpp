#include "app/pictures/job_report.hpp"

#include <fmt/format.h>

#include "core/log.hpp"

namespace rayscope {
namespace {

StillTotals totals_of(const Crew& crew) {
    StillTotals totals;
    for (const Crew::Member& member : crew.members()) totals += member.totals;
    return totals;
}

std::string devices_of(const Crew& crew) {
    if (crew.members().size() == 1) return crew.members()[0].device.name;
    const double all = std::max<uint64_t>(totals_of(crew).samples, 1);
    std::vector<std::string> names;
    for (const Crew::Member& member : crew.members()) {
        names.push_back(fmt::format("{} ({:.0f}%)", member.device.name, 100 * member.totals.samples / all));
    }
    return fmt::to_string(fmt::join(names, " and "));
}

std::string text_of_job(const PictureJob& job, const JobResult& result, const Crew& crew) {
    if (result.written.empty()) return "stopped early, before a frame was finished\n";
    const auto &first = result.written.front(), &last = result.written.back();
    const bool is_one = result.written.size() == 1;
    std::string files = first.shot.file.string(), samples = fmt::format("{} samples a pixel", job.samples);
    if (!is_one) files = fmt::format("{} frames, {} to {}", result.written.size(), files, last.shot.file.string());
    if (std::cmp_less(last.samples, job.samples)) {
        samples = is_one ? fmt::format("{} of {}", last.samples, samples)
                         : fmt::format("{} but {} in the last", samples, last.samples);
    }
    const ivec2 size = job.view.rendered_region().size;
    return fmt::format("{}wrote {}: {}x{}, {}, in {:.2f} s on {}\n", result.was_stopped ? "stopped early and " : "",
                       files, size.x, size.y, samples, result.seconds, devices_of(crew));
}

Json json_of_job(const PictureJob& job, const JobResult& result, const Crew& crew) {
    const ivec2 size = job.view.rendered_region().size;
    const StillTotals totals = totals_of(crew);
    Json json = json_of_run(crew.members()[0].device, crew.members()[0].strategy);
    json.update({{"output", job.file.string()},
                 {"size", {size.x, size.y}},
                 {"spp", result.written.empty() ? 0 : result.written.back().samples},
                 {"first_sample", job.view.first_sample},
                 {"bounces", job.view.trace.bounces},
                 {"denoise", job.view.denoises},
                 {"seconds", result.seconds},
                 {"rays", totals.rays},
                 {"dropped_samples", totals.dropped_samples},
                 {"resumed_samples", result.resumed_samples},
                 {"stopped_early", result.was_stopped}});
    for (const Crew::Member& member : crew.members()) {
        Json share = json_of_run(member.device, member.strategy);
        share.update({{"samples", member.totals.samples}, {"failed", member.has_failed}});
        json["devices"].push_back(share);
    }
    json["files"] = Json::array();
    for (const auto& [shot, samples] : result.written) {
        json["files"].push_back({{"output", shot.file.string()},
                                 {"frame", json_or_null(shot.frame)},
                                 {"time", json_or_null(shot.seconds)},
                                 {"spp", samples}});
    }
    return json;
}

}  // namespace

void report_job(const PictureJob& job, const JobResult& result, const Crew& crew, const Output& output) {
    if (const uint64_t dropped = totals_of(crew).dropped_samples; dropped > 0) {
        log::warning(fmt::format("{} samples were not finite, and were left out", dropped));
    }
    output.write(text_of_job(job, result, crew), json_of_job(job, result, crew));
}

}  // namespace rayscope
