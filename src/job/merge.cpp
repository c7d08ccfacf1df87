#include <fmt/format.h>

#include "core/log.hpp"
#include "core/parse.hpp"
#include "job/denoising.hpp"

namespace rayscope {

void PartMerger::add(const std::filesystem::path& file) {
    RenderRecord part = read_record(file);
    if (sources_.empty()) sum_ = {part.scene_name, part.recipe, part.display, part.provenance};
    sum_.recipe = reconciled(std::move(sum_.recipe), sum_.provenance, part.recipe);
    part.recipe = reconciled(std::move(part.recipe), part.provenance, sum_.recipe);
    if (const std::string other = difference(part.recipe, sum_.recipe); !other.empty()) {
        throw Error("{}: does not match {}: it was rendered with {}", file.string(), sources_[0].file.string(), other);
    }
    for (const auto& [layer, snapshot] : part.layers) {
        check_no_overlap(sources_.emplace_back(Source{file, layer, snapshot.samples}));
    }
    if (!without_features_ && !has_features(part)) without_features_ = file;
    add_snapshots(sum_.layers, std::move(part.layers));
    sum_.provenance.add(part.provenance);
}

RenderRecord PartMerger::take() {
    if (const Provenance& provenance = sum_.provenance; provenance.is_inconsistent()) {
        log::warning(
            fmt::format("some samples come from an earlier version of rayscope, and a later correction affects this "
                        "scene ({}); the picture is a blend of both versions",
                        fmt::join(provenance.corrections, ", ")));
    }
    return std::move(sum_);
}

void PartMerger::check_features() const {
    if (!without_features_) return;
    const char* cause = sum_.recipe.contains("denoise")
                            ? "it is denoised already; a part needs --first-sample, even if that is 0"
                            : "it was not rendered with --denoise, so it lacks what the denoiser needs";
    throw Error("{}: {}", without_features_->string(), cause);
}

void PartMerger::check_no_overlap(const Source& added) const {
    for (const Source& source : sources_) {
        const SampleSet both = source.samples.shared_with(added.samples);
        if (&source == &added || source.layer != added.layer || both.empty()) continue;
        throw Error("{}: overlaps {}: both have the samples {}", added.file.string(), source.file.string(),
                    both.text());
    }
}

SampleSet PartMerger::gaps(uint32_t count) const {
    for (const auto& [layer, snapshot] : sum_.layers) count = std::max(count, snapshot.samples.runs().back().end);
    SampleSet missing;
    for (const std::string& name : split(sum_.recipe.at("aov"), ',')) {
        const auto found = sum_.layers.find(parse_name<Layer>(name));
        missing.add(SampleSet(0, count).without(found == sum_.layers.end() ? SampleSet() : found->second.samples));
    }
    return missing;
}

}  // namespace rayscope
