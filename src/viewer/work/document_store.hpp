#pragma once

#include "viewer/background.hpp"
#include "viewer/state.hpp"
#include "viewer/viewer.hpp"
#include "viewer/work/file_watch.hpp"

namespace rayscope::viewer {

/// Saves the open document, and knows whether its files on disk are still the ones that were read or saved.
class DocumentStore {
public:
    DocumentStore(const ViewerOptions& options, State& state, Notices& notices, BackgroundTasks& tasks)
        : options_(options), state_(state), notices_(notices), tasks_(tasks) {}

    /// Turns to a newly loaded document. A save that was still waiting for the previous one is given up.
    void attach(std::shared_ptr<Document> document);

    /// Saves a snapshot in the background. The save waits while another save or a load is running, because those may be
    /// using the same file.
    void save(const std::filesystem::path& file);

    /// Starts the save that has been waiting, if there is one and its turn has come.
    void resume_waiting_save();

    SceneSource scene_source() const { return document_->scene_source(options_.load_options(document_->source())); }

    bool is_saving() const { return waiting_save_ || tasks_.is_running(BackgroundTasks::Kind::save); }

    /// For when the viewer cannot go on: saves any unsaved edits under a new name at once, and logs that name.
    void rescue_edits() const;

    /// Returns true once for each change to any file that the scene was read from.
    bool poll_for_changes() { return watch_.poll(); }

    /// Whether another program has written the scene's own file since it was read or saved.
    bool is_changed_on_disk() const;

    /// The first camera and the settings as the file has them.
    const Camera& stored_camera() const { return stored_camera_; }
    const Settings& stored_settings() const { return stored_settings_; }

private:
    bool must_wait() const;
    void watch_files(FileWatch::Time since);

    const ViewerOptions& options_;
    State& state_;
    Notices& notices_;
    BackgroundTasks& tasks_;

    std::shared_ptr<Document> document_;
    FileWatch watch_;
    Camera stored_camera_;
    Settings stored_settings_;
    std::optional<std::filesystem::path> waiting_save_;
};

}  // namespace rayscope::viewer
