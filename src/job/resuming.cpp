// The part of JobRun that takes up a checkpoint, including one that an earlier release wrote.

#include <fmt/format.h>

#include "core/log.hpp"
#include "image/io.hpp"
#include "job/job.hpp"

namespace rayscope {
namespace {

/// Release 0.1.0 kept no list of its finished frames, so they are judged by their contents. An EXR must have the
/// frame's recipe and samples, and any other format must decode to the right size.
bool looks_finished(const std::filesystem::path& file, const Recipe& recipe, const SampleSet& samples, ivec2 size) try {
    if (image_format_of(file) != ImageFormat::exr) {
        const FloatImage image = read_float_image(file);
        return ivec2(image.width, image.height) == size;
    }
    const RenderRecord record = read_record(file);
    return reconciled(record.recipe, record.provenance, recipe) == recipe && record.samples() == samples.size();
} catch (const Error&) {
    return false;
}

}  // namespace

/// Takes up the checkpoint's picture, and skips the frames that were written before it.
void JobRun::resume() {
    const auto found = std::ranges::find(outputs_, checkpoint_.saved_frame(), &OutputFile::frame);
    const OutputFile saved = found == outputs_.end() ? outputs_[0] : *found;
    pose_for(saved);
    const bool moves_camera = take_recorded_camera(saved);
    resumed_recipe_ = recipe_of(saved);
    check_denoising();
    checkpoint_.check_recipe(resumed_recipe_, Checkpoint::Stage::loaded);
    const uint32_t samples = checkpoint_.saved()->samples();
    const std::string name = job_.checkpoint.file->string();
    resumed_ = checkpoint_.resume(wanted_);
    resumed_frame_ = saved.frame;
    if (!checkpoint_.saved()->finished_frames) find_released_frames();

    // The last frame is always written, so that the run has a result.
    const std::optional<int> last = outputs_.back().frame;
    const size_t finished = std::erase_if(outputs_, [&](const OutputFile& output) {
        return output.frame != last && checkpoint_.has_finished(*output.frame, output.path);
    });
    // A frame that was denoised with a history can take no further samples.
    const bool starts_again = job_.view.is_live && !checkpoint_.has_finished(*saved.frame, saved.path);
    if (starts_again || std::ranges::count(outputs_, saved.frame, &OutputFile::frame) == 0) {
        resumed_.clear();
        log::note(fmt::format("resuming from {}, with {} of {} frames finished", name, finished, job_.frames.size()));
    } else {
        log::note(fmt::format("resuming {}from {}, which has {}{} samples per pixel",
                              saved.frame ? fmt::format("frame {} ", *saved.frame) : "", name, samples,
                              job_.samples < max_samples ? fmt::format(" of {}", wanted_.size()) : ""));
    }
    if (job_.noise_level == 0 && resumed_.contains(Layer::picture) && !resumed_[Layer::picture].image.noise.empty()) {
        log::warning(name + ": it was rendered with --noise, so some pixels lack samples, and do not get them now");
    }
    for (const auto& [layer, snapshot] : resumed_) result_.resumed_samples += snapshot.samples.size();
    continue_provenance(moves_camera);
}

/// The checkpoint must have been begun with the same way of denoising, because each way stores something else.
void JobRun::check_denoising() const {
    const RenderRecord& saved = *checkpoint_.saved();
    const bool was_live = saved.recipe.contains("denoise"), was_denoised = was_live || has_features(saved);
    const std::string name = job_.checkpoint.file->string();
    if (was_denoised != job_.view.denoises) {
        throw Error("{}: it was begun {} --denoise; go back to that, or name another checkpoint", name,
                    was_denoised ? "with" : "without");
    }
    if (was_live != job_.view.is_live && !job_.frames.empty()) {
        throw Error("{}: its frames were denoised {}; go back to that, or name another checkpoint", name,
                    was_live ? "with a history, on one device" : "one by one, as on several devices");
    }
}

/// Release 0.1.0 framed a scene differently, so its checkpoint keeps the camera that it records. The command's own
/// camera options still count, and so do the scene's camera path and animation. Returns whether the camera has moved.
bool JobRun::take_recorded_camera(const OutputFile& saved) {
    const RenderRecord& record = *checkpoint_.saved();
    if (!record.provenance.began_in_release() || !job_.adjust_camera) return false;
    const Camera own = job_.view.camera;
    place_as_recorded(scene_.cameras[0], record.recipe, scene_.world_offset);
    job_.adjust_camera(scene_);
    job_.view.camera = scene_.cameras[0];
    pose_for(saved);
    return job_.view.camera != own;
}

void JobRun::continue_provenance(bool moves_camera) {
    const RenderRecord& record = *checkpoint_.saved();
    // Where nothing tells the two revisions apart, the saved samples are as good as new ones.
    const bool is_metered = record.display.auto_exposure || scene_.settings.display.auto_exposure;
    const bool is_earlier = record.provenance.first_revision < current_revision;
    const bool is_as_new = is_earlier && provenance_.corrections.empty() && !moves_camera && !is_metered;
    resumed_provenance_ = provenance_;
    if (is_as_new) return;
    resumed_provenance_.add(record.provenance);
    provenance_.first_revision = resumed_provenance_.first_revision;
    if (!is_earlier || provenance_.corrections.empty()) return;
    log::warning(
        fmt::format("{}: an earlier version of rayscope began this render, and a later correction affects its scene "
                    "({}); the result is a blend of both versions, unless you start again with another checkpoint",
                    job_.checkpoint.file->string(), fmt::join(provenance_.corrections, ", ")));
}

void JobRun::find_released_frames() {
    for (const OutputFile& output : outputs_) {
        if (!is_before_checkpoint(output)) break;
        pose_for(output);
        if (!looks_finished(output.path, recipe_of(output), wanted_, job_.view.rendered_region().size)) continue;
        checkpoint_.note_finished(*output.frame, output.path);
    }
}

}  // namespace rayscope
