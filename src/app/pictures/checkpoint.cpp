#include "app/pictures/checkpoint.hpp"

#include <utility>

#include "app/values.hpp"
#include "core/log.hpp"

namespace rayscope {
namespace {

constexpr double default_interval_seconds = 60;

}  // namespace

void CheckpointOptions::declare(Arguments& arguments) {
    arguments.option("--checkpoint", "FILE", "Save the work here at intervals, and resume from it", [this](auto& text) {
        if (text.empty()) throw Error("expected a file's name");
        file = text;
    });
    arguments.option("--checkpoint-interval", "SECONDS", fmt::format("Default: {}", default_interval_seconds),
                     [this](auto& text) { interval_seconds = parse_number(text, 0, 1e6); });
}

Checkpoint::Checkpoint(CheckpointOptions options, Recipe sequence)
    : options_(std::move(options)), sequence_(std::move(sequence)) {
    if (!options_.file || !exists(*options_.file)) return;
    try {
        saved_ = read_record(*options_.file);
    } catch (const Error& error) {
        throw Error("{}; name another file as the checkpoint", error.what());
    }
    if (const auto frame = saved_->recipe.extract("frame")) saved_frame_ = std::atoi(frame.mapped().c_str());
}

std::map<Layer, Tally> Checkpoint::resume(Recipe recipe, const SampleSet& wanted) {
    if (!saved_) return {};
    const std::string name = options_.file->string();
    recipe.insert(sequence_.begin(), sequence_.end());
    if (const std::string other = difference(saved_->recipe, recipe); !other.empty()) {
        throw Error("{}: the checkpoint was rendered with {}; go back to that, or name another checkpoint", name,
                    other);
    }
    for (const auto& [layer, tally] : saved_->layers) {
        if (tally.samples.without(wanted).empty()) continue;
        throw Error(
            "{}: the checkpoint has the samples {}, and this render only {}; raise --spp, or name another checkpoint",
            name, tally.samples.text(), wanted.text());
    }
    log::note(fmt::format("resuming {}from {}, which has {} of {} samples a pixel",
                          saved_frame_ ? fmt::format("frame {} ", *saved_frame_) : "", name, saved_->samples(),
                          wanted.size()));
    return std::move(saved_->layers);
}

bool Checkpoint::is_due() const {
    return options_.file &&
           since_saving_.milliseconds() >= 1000 * options_.interval_seconds.value_or(default_interval_seconds);
}

void Checkpoint::save(const Picture& picture, std::optional<int> frame) {
    if (!options_.file) return;
    Picture record = picture;
    record.recipe.insert(sequence_.begin(), sequence_.end());
    if (frame) record.recipe["frame"] = std::to_string(*frame);
    try {
        write_record(*options_.file, std::move(record), Purpose::part);
    } catch (const Error& error) {
        log::warning(error.what());
    }
    since_saving_ = {};
}

}  // namespace rayscope
