#include <fmt/format.h>

#include "app/reports/reports.hpp"

namespace rayscope {
namespace {

StillTotals totals_of(const JobResult& result) {
    StillTotals totals;
    for (const DeviceWork& work : result.devices) totals += work.totals;
    return totals;
}

std::string devices_of(const JobResult& result) {
    if (result.devices.size() == 1) return result.devices[0].device.name;
    const double all = std::max<uint64_t>(totals_of(result).samples, 1);
    std::vector<std::string> names;
    names.reserve(result.devices.size());
    for (const DeviceWork& work : result.devices) {
        names.push_back(fmt::format("{} ({:.0f}%)", work.device.name, 100 * work.totals.samples / all));
    }
    return fmt::to_string(fmt::join(names, " and "));
}

std::vector<std::string> videos_of(const RenderJob& job) {
    std::vector<std::string> names(job.names.videos.size());
    std::ranges::transform(job.names.videos, names.begin(),
                           [&](const auto& video) { return with_model_name(video, job.names.model).string(); });
    return names;
}

}  // namespace

std::string text_of_job(const RenderJob& job, const JobResult& result) {
    if (result.written.empty()) return "stopped early, before a frame was finished\n";
    const auto &first = result.written.front(), &last = result.written.back();
    const bool is_one = result.written.size() == 1;
    std::string files, samples = samples_per_pixel(job.samples);
    for (const Target& target : job.targets(first.file.frame))
        files += (files.empty() ? "" : ", ") + target.path.string();
    if (!is_one)
        files = fmt::format("{} {}, {} to {}", result.written.size(), job.cameras.empty() ? "frames" : "views",
                            first.file.path.string(), job.targets(last.file.frame).back().path.string());
    if (!job.names.videos.empty() && !result.was_stopped)
        files = fmt::format("{} frames as {}", result.written.size(), fmt::join(videos_of(job), ", "));
    if (job.time_limit || job.noise_level > 0) {
        samples = samples_per_pixel(static_cast<int>(last.samples));
        if (job.noise_level > 0) samples = fmt::format("up to {} and {:.1f} on average", samples, last.mean_samples);
        if (!is_one) samples += " in the last";
    } else if (std::cmp_less(last.samples, job.samples)) {
        samples = is_one ? fmt::format("{} of {}", last.samples, samples)
                         : fmt::format("{} but {} in the last", samples, last.samples);
    }
    const ivec2 size = job.view.rendered_region().size;
    return fmt::format("{}wrote {}: {}x{}, {}, in {:.2f} s on {}, after {:.2f} s of loading and {:.2f} s of building\n",
                       result.was_stopped ? "stopped early and " : "", files, size.x, size.y, samples, result.seconds,
                       devices_of(result), result.load_seconds, result.build_seconds);
}

Json json_of_job(const RenderJob& job, const JobResult& result) {
    const ivec2 size = job.view.rendered_region().size;
    const StillTotals totals = totals_of(result);
    Json json = json_of_run(result.devices[0].device, result.devices[0].strategy);
    json.update({{"output", (job.frames.empty() ? job.targets()[0].path : job.names.patterns[0]).string()},
                 {"size", {size.x, size.y}},
                 {"spp", result.written.empty() ? 0 : result.written.back().samples},
                 {"mean_spp", result.written.empty() ? 0 : result.written.back().mean_samples},
                 {"time_limit", json_or_null(job.time_limit)},
                 {"noise", job.noise_level > 0 ? Json(job.noise_level) : Json()},
                 {"guiding", job.view.trace.guiding},
                 {"first_sample", job.view.first_sample},
                 {"bounces", job.view.trace.bounces},
                 {"denoise", job.view.denoises},
                 {"denoiser", job.view.denoises ? Json(name_of(job.view.denoiser)) : Json()},
                 {"upscale", job.view.upscales},
                 {"load_seconds", result.load_seconds},
                 {"build_seconds", result.build_seconds},
                 {"seconds", result.seconds},
                 {"rays", totals.rays},
                 {"dropped_samples", totals.dropped_samples},
                 {"resumed_samples", result.resumed_samples},
                 {"stopped_early", result.was_stopped}});
    for (const DeviceWork& work : result.devices) {
        Json share = json_of_run(work.device, work.strategy);
        share.update({{"samples", work.totals.samples}, {"failed", work.has_failed}});
        json["devices"].push_back(share);
    }
    json["files"] = Json::array();
    for (const auto& [file, samples, mean_samples, is_finished] : result.written) {
        for (const Target& target : job.targets(file.frame)) {
            // The frames of a finished video have been deleted.
            if (!job.names.videos.empty() && !exists(target.path)) continue;
            json["files"].push_back({{"output", target.path.string()},
                                     {"frame", json_or_null(file.frame)},
                                     {"time", json_or_null(file.seconds)},
                                     {"spp", samples},
                                     {"mean_spp", mean_samples}});
        }
    }
    if (!job.names.videos.empty() && !result.was_stopped) {
        json["videos"] = videos_of(job);
        if (json["files"].empty()) json["output"] = json["videos"][0];
    }
    if (job.view.renders(Layer::instance)) json["instances"] = job.instance_names;
    if (job.view.renders(Layer::material)) json["materials"] = job.material_names;
    return json;
}

void report_job(const RenderJob& job, const JobResult& result, const Output& output) {
    output.write(text_of_job(job, result), json_of_job(job, result));
}

}  // namespace rayscope
