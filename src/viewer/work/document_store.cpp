#include "viewer/work/document_store.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/files.hpp"
#include "core/log.hpp"

namespace rayscope::viewer {

void DocumentStore::attach(std::shared_ptr<Document> document) {
    if (const auto file = std::exchange(waiting_save_, std::nullopt)) {
        notices_.fail(file->string() + " was not saved: its scene has been replaced");
    }
    document_ = std::move(document);
    stored_camera_ = document_->scene().cameras[0];
    stored_settings_ = document_->scene().settings;
    watch_files(document_->read_at());
}

void DocumentStore::watch_files(FileWatch::Time since) {
    std::vector<std::filesystem::path> files = document_->scene().files;
    if (document_->source()) files.push_back(*document_->source());
    watch_ = FileWatch(std::move(files), since);
}

bool DocumentStore::is_changed_on_disk() const {
    return document_->source() && watch_.has_changed_since_start(*document_->source());
}

bool DocumentStore::must_wait() const {
    return tasks_.is_running(BackgroundTasks::Kind::load) || tasks_.is_running(BackgroundTasks::Kind::save);
}

void DocumentStore::save(const std::filesystem::path& file) {
    if (must_wait()) {
        waiting_save_ = file;
        return notices_.note(file.string() + " will be saved when the scene is ready");
    }
    document_->prepare_to_save(state_.camera, state_.settings_over(document_->scene().settings));
    state_.camera_index = 0;

    const auto work = [this, file, source = scene_source(), snapshot = document_->snapshot(),
                       revision = document_->revision(),
                       document = document_](TaskStatus&) -> BackgroundTasks::Completion {
        const Scene scene = snapshot->assemble();
        options_.save(file, source, scene);
        return [=, this, camera = scene.cameras[0], settings = scene.settings] {
            notices_.note("saved " + file.string());
            if (document != document_) return;
            document_->note_saved(file, revision);
            stored_camera_ = camera;
            stored_settings_ = settings;
            watch_files(FileWatch::Time::max());
        };
    };
    tasks_.start(BackgroundTasks::Kind::save, "Saving " + file.filename().string(), work,
                 [this](const std::exception& error) { notices_.fail(error.what()); });
}

void DocumentStore::resume_waiting_save() {
    if (!waiting_save_ || must_wait()) return;
    const std::filesystem::path file = *std::exchange(waiting_save_, std::nullopt);
    if (file != document_->source() || !is_changed_on_disk()) return save(file);
    notices_.fail(file.string() + " was not saved: it has changed on disk");
}

void DocumentStore::rescue_edits() const {
    if (!document_ || !document_->has_unsaved_edits()) return;
    const std::string stem = document_->source().value_or("scene").replace_extension().string();
    try {
        const auto file = first_unused([&](int number) { return fmt::format("{}-recovered-{}.toml", stem, number); });
        options_.save(file, scene_source(), document_->scene());
        log::note("the unsaved edits are in " + file.string());
    } catch (const std::exception& error) {
        log::error(fmt::format("the unsaved edits are lost: {}", error.what()));
    }
}

}  // namespace rayscope::viewer
