#pragma once

#include "viewer/frame_stream.hpp"
#include "viewer/notices.hpp"
#include "viewer/work/document.hpp"
#include "viewer/work/errands.hpp"
#include "viewer/work/file_watch.hpp"

namespace rayscope::viewer {

using FutureDocument = std::shared_future<std::shared_ptr<Document>>;

/// Starts to read a file, which needs no device yet.
FutureDocument read_document(const ViewerOptions& options, const std::optional<std::filesystem::path>& file);

struct News {
    bool errand_ended = false;
    bool picture = false;
};

/// The open document and its stream of frames, and the slow work that replaces them. Nothing here waits, and whatever
/// fails or is cancelled leaves them as they were.
class Workspace {
public:
    Workspace(const ViewerOptions& options, State& state, Screen& screen, Notices& notices, const OpenDevice& device,
              const FutureDocument& first);

    void open(const std::optional<std::filesystem::path>& file);

    /// Keeps the view and the settings, unless the file has changed them.
    void reload();

    void save(const std::filesystem::path& file);

    /// Whether something else has written the scene's file since it was read or saved.
    bool is_changed_on_disk() const { return source_watch_.is_behind(); }

    /// For when the viewer cannot go on: saves unsaved edits under a new name, and says where.
    void rescue_edits() const;

    void load_environment(const std::filesystem::path& image);
    void switch_device(const Device& device);

    /// A load or a kernel build, but not the first scene's.
    bool can_cancel() const;
    void cancel();

    /// Takes what has finished. Throws if the first scene fails to load.
    News collect();

    /// Sends the edits and enqueues frames. An edit that needs a rebuild waits for the end of its gesture.
    void submit(ivec2 window_size, bool is_mid_gesture);

    /// How long the caller may sleep.
    double idle_seconds() const;

    /// Both are null until the first scene is open.
    Document* document() const { return document_.get(); }
    FrameStream* stream() const { return streams_.empty() ? nullptr : streams_.back().get(); }

    /// The newest stream that has a picture, or null.
    FrameStream* shown_stream() const;

    /// Not while another thread reads the document, or is about to replace it.
    bool is_editable() const { return document_.use_count() == 1 && !errands_.is_running(Errands::Kind::scene); }
    bool is_saving() const { return waiting_save_ || errands_.is_running(Errands::Kind::save); }

    const Presentation& presentation() const { return *presentation_; }
    const std::vector<Device>& devices() const { return devices_; }
    const std::vector<std::string>& warnings() const { return warnings_; }

    /// What is going on, for the user.
    std::string activity() const;

    /// Why the edited kernels do not build; empty if they do.
    const std::string& build_log() const { return build_log_; }

private:
    /// Where and how a renderer is to run.
    struct Destination {
        std::shared_ptr<const Presentation> presentation;
        Strategy strategy;
    };
    enum class Arrival { new_scene, reloaded, rebuilt };

    void build(std::string activity, const std::function<std::shared_ptr<Document>()>& get_document, Arrival arrival,
               const std::optional<Destination>& elsewhere = {});
    void rebuild(std::string activity, const std::optional<Destination>& elsewhere = {});
    void adopt(const std::shared_ptr<Document>& document, Arrival arrival);
    void note_stored(FileWatch::Time since = FileWatch::Time::max());
    void start_stream(const std::shared_ptr<Renderer>& renderer, const Destination& destination);
    void finish_device_switch();
    void resume_save();
    void watch_files();
    void reload_kernels();
    void follow_document(bool is_mid_gesture);
    Errands::Failure reporting();

    const ViewerOptions& options_;
    State& state_;
    Screen& screen_;
    Notices& notices_;
    RenderOptions render_options_;
    std::vector<Device> devices_;
    std::shared_ptr<const Presentation> presentation_;
    std::optional<DeviceStart> next_device_;

    std::shared_ptr<Document> document_;
    std::vector<std::unique_ptr<FrameStream>> streams_;  ///< the last is current; the others are winding down
    std::vector<std::string> warnings_;
    Camera file_camera_;      ///< as the file had it
    Settings file_settings_;  ///< likewise
    std::optional<uint64_t> rebuilt_revision_;
    std::optional<std::filesystem::path> waiting_save_;  ///< asked for while the scene was busy

    FileWatch scene_watch_, kernel_watch_;
    FileWatch source_watch_;  ///< never reports, so it stays behind until the file is read or saved
    Stopwatch since_watching_;
    std::string build_log_;
    std::future<void> trimming_;
    Errands errands_;
};

}  // namespace rayscope::viewer
